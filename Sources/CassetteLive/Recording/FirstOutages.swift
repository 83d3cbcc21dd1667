import CassetteCore
import CassetteDrift
import CassetteEngine

/// Finds the outages among the interactions that are new to a cassette. They have no good recording to lose, so they
/// are stored, and the user is warned.
enum FirstOutages {
    /// What a request is taken to get on a good day, since no recording shows that.
    private static let ordinaryAnswer: HTTPResponse = HTTPResponse(status: 200)

    /// - Parameters:
    ///   - live: The run's interactions in their order, redacted.
    ///   - oldIndices: For each, the recording that it is another version of.
    static func warnings(for live: [Interaction], oldIndices: [Int?]) -> [RunWarning] {
        var warnings: [RunWarning] = []
        // A refusal that the client has overcome, by a retry or a login, is a part of the flow.
        var answeredLater: Set<String> = []
        for (interaction, oldIndex) in zip(live, oldIndices).reversed() {
            guard let response = interaction.response else { continue }
            let refusal = response.refusal(replacing: ordinaryAnswer, to: interaction.request)
            let title = interaction.request.title
            guard let refusal else {
                answeredLater.insert(title)
                continue
            }
            if oldIndex == nil, !answeredLater.contains(title) {
                warnings.append(.recordedOutage(title: title, answer: refusal))
            }
        }
        guard warnings.isEmpty, oldIndices.allSatisfy({ $0 == nil }) else { return warnings.reversed() }
        return warningsOfUniformPages(in: live)
    }

    /// An API under maintenance may answer every route with one web page, and with the status 200.
    private static func warningsOfUniformPages(in live: [Interaction]) -> [RunWarning] {
        let byOrigin = Dictionary(grouping: live, by: \.request.url.origin)
        return byOrigin.sorted { $0.key < $1.key }.compactMap { origin, interactions in
            guard interactions.allSatisfy({ $0.response?.headers.mediaType == "text/html" }) else { return nil }
            let routes = Set(interactions.map { Route(withOperationOf: $0.request).general(.ids) })
            let pages = Set(interactions.map { GeneratedPart.masking($0.response?.body.bytes ?? "") })
            guard routes.count > 1, pages.count == 1, pages != [""] else { return nil }
            return .recordedOutage(title: "every request to \(origin)", answer: "the same web page")
        }
    }
}
