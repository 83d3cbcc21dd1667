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
        let refusals = live.mapInParallel { $0.response?.refusal(replacing: ordinaryAnswer, to: $0.request) }
        let warnings = warnings(for: refusals, in: live, oldIndices: oldIndices)
        guard warnings.isEmpty, oldIndices.allSatisfy({ $0 == nil }) else { return warnings }
        return warningsOfUniformPages(in: live)
    }

    private static func warnings(for refusals: [String?], in live: [Interaction], oldIndices: [Int?]) -> [RunWarning] {
        guard let first = refusals.firstIndex(where: { $0 != nil }) else { return [] }
        var warnings: [RunWarning] = []
        // A refusal that the client has overcome, by a retry or a login, is a part of the flow.
        var answeredLater: Set<String> = []
        for index in live.indices[first...].reversed() where live[index].response != nil {
            let title = live[index].request.title
            guard let refusal = refusals[index] else {
                answeredLater.insert(title)
                continue
            }
            if oldIndices[index] == nil, !answeredLater.contains(title) {
                warnings.append(.recordedOutage(title: title, answer: refusal))
            }
        }
        return warnings.reversed()
    }

    /// An API under maintenance may answer every route with one web page, and with the status 200.
    private static func warningsOfUniformPages(in live: [Interaction]) -> [RunWarning] {
        guard live.contains(where: isWebPage) else { return [] }
        let byOrigin = Dictionary(grouping: live, by: \.request.url.origin)
        return byOrigin.sorted { $0.key < $1.key }.compactMap { origin, interactions in
            guard interactions.allSatisfy(isWebPage) else { return nil }
            let routes = Set(interactions.map { $0.route.general(.ids) })
            let pages = Set(interactions.map { GeneratedPart.masking($0.response?.body.bytes ?? "") })
            guard routes.count > 1, pages.count == 1, pages != [""] else { return nil }
            return .recordedOutage(title: "every request to \(origin)", answer: "the same web page")
        }
    }

    private static func isWebPage(_ interaction: Interaction) -> Bool {
        interaction.response?.headers.mediaType == "text/html"
    }
}
