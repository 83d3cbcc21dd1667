import CassetteCore
import CassetteDrift
import CassetteEngine

/// An API remembers the run that was recorded, and each refresh since. What it answers because of those is no drift.
extension Refresher {
    /// Says how an earlier run explains a live answer, if it does.
    func leftover(behind live: Interaction, at index: Int) -> RefreshReason.Leftover? {
        let recording = file.cassette.interactions[index]
        guard let recorded = recording.response, let response = live.response, !recording.hasFailed else { return nil }
        guard !recording.isRead else {
            // An API that queues its writes reports a duplicate in the job.
            let failsAsDuplicate = response.mentionsDuplicate(unlike: recorded) && JobStage(response).hasFailed
            return failsAsDuplicate ? .duplicateInJob : nil
        }
        let request = recording.request
        let isConflict = response.status == 409 || response.status == 412 && request.headers["If-None-Match"] == "*"
        let isRefusedAsDuplicate =
            response.mentionsDuplicate(unlike: recorded) && (live.hasFailed || response.namesError)
        if isConflict || isRefusedAsDuplicate { return .duplicate }
        if request.method == "PUT", recorded.status == 201, response.status == 200 || response.status == 204 {
            return .existsAlready
        }
        let isOwnRecord = flow.uses(at: index).contains(where: \.origin.isMade)
        if request.method == "DELETE", response.status == 404, !isOwnRecord, !hasPut(before: index) {
            return .goneAlready
        }
        return nil
    }

    /// Whether an earlier PUT went where the request at `index` goes.
    func hasPut(before index: Int) -> Bool {
        let request = file.cassette.interactions[index].request
        let put = Route(of: HTTPRequest(method: "PUT", url: request.url))
        return file.cassette.interactions[..<index].contains { earlier in
            earlier.request.method == put.method && Route(of: earlier.request) == put
                && earlier.request.url.origin == request.url.origin
        }
    }
}

extension HTTPResponse {
    /// An error says what it is at its start, so no more of a body is searched.
    private static let errorTextLength: Int = 4096

    private var errorText: String {
        let bytes = body.bytes
        let status = [grpcError?.description, headers["grpc-message"], trailers["grpc-message"]].compactMap { $0 }
        let start = bytes.slice(0..<min(bytes.count, Self.errorTextLength))
        return (status + [start.string]).joined(separator: " ")
    }

    /// Whether the body speaks of a failure, as GraphQL's does under the status 200.
    var namesError: Bool { DriftWords.failures.occurs(in: errorText) }

    fileprivate func mentionsDuplicate(unlike recorded: HTTPResponse) -> Bool {
        guard status != recorded.status || body != recorded.body || trailers != recorded.trailers else { return false }
        return speaksOfDuplicate && !recorded.speaksOfDuplicate
    }

    /// A word inside a longer name, such as `unique_id`, only names a field, unless that name is the error's code.
    private var speaksOfDuplicate: Bool {
        let text = errorText
        if RefreshWords.duplicatePhrases.occurs(in: text) { return true }
        let names = text.split { !$0.isLetter && !$0.isNumber && $0 != "_" && $0 != "-" }
        if names.contains(where: { RefreshWords.duplicateWords.contains(String($0)) }) { return true }
        guard RefreshWords.duplicateWords.occurs(in: text) else { return false }
        var isInCode = false
        forEachFieldValue { leaf in
            guard RefreshWords.errorCodeNames.ends(leaf.field.name ?? ""), !leaf.value.contains(where: \.isSpace)
            else { return }
            if RefreshWords.duplicateWords.occurs(in: leaf.value.string) { isInCode = true }
        }
        return isInCode
    }
}
