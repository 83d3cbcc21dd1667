extension Interaction {
    /// Whether the request failed, by its status or by that of its gRPC call.
    package var hasFailed: Bool {
        guard let response else { return true }
        return response.status >= 400 || response.grpcError != nil
    }

    /// Whether sending the request again changes nothing. A POST counts only if it parses as a GraphQL query and a
    /// GraphQL server answered it, because other text can parse by chance.
    package var isRead: Bool {
        guard request.looksLikeRead else { return false }
        if request.hasSafeMethod { return true }
        guard let response, let operation = GraphQLOperation(request) else { return false }
        return operation.isAnswered(by: response)
    }
}
