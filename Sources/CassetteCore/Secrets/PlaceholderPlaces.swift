/// The recordings that have placeholders, by route. They show where a live exchange has secrets that no name and no
/// rule gives away, even if it is paired with none of them.
package final class PlaceholderPlaces: Sendable {
    private struct Index {
        var byRoute: [Route: [Interaction]] = [:]
        /// The routes that have a placeholder in their path.
        var templates: [Route] = []
    }

    private let files: [CassetteFile]
    /// It is made when it is first needed, since most runs print no request.
    private let index: Locked<Index?> = Locked(nil)

    /// The limits keep the work for one exchange small in a large cassette.
    private static let recordingsPerRoute: Int = 3
    private static let templateLimit: Int = 100

    package init(_ files: [CassetteFile]) {
        self.files = files
    }

    /// The recordings whose placeholders apply to a request.
    package func recordings(for request: HTTPRequest) -> [Interaction] {
        let route = Route(of: request)
        return index.withLock { known in
            let index = known ?? makeIndex()
            known = index
            let routes = [route] + index.templates.filter { $0.isTemplate(of: route) }
            return routes.flatMap { index.byRoute[$0] ?? [] }
        }
    }

    private func makeIndex() -> Index {
        var index = Index()
        for interaction in files.lazy.flatMap(\.cassette.interactions) {
            let route = Route(of: interaction.request).anonymous
            let count = index.byRoute[route]?.count ?? 0
            guard count < Self.recordingsPerRoute,
                interaction.source.map({ Placeholder.occursPlainOrInBase64(in: $0.raw) }) != false
                    || interaction.response?.containsText(where: Placeholder.occurs) == true
            else { continue }
            index.byRoute[route, default: []].append(interaction)
            if count == 0, Placeholder.occurs(in: route.path), index.templates.count < Self.templateLimit {
                index.templates.append(route)
            }
        }
        return index
    }
}

extension SecretSetBuilder {
    /// Makes secret what stands where a recording of the same route has a placeholder.
    package func adopt(from places: PlaceholderPlaces, for live: Interaction) {
        for old in places.recordings(for: live.request) { adopt(from: old, for: live, isSameRequest: false) }
    }

    /// Learns from an interaction, and from the recordings of its route.
    package func learn(_ interaction: Interaction, hiding places: PlaceholderPlaces) {
        learn(interaction)
        adopt(from: places, for: interaction)
    }
}
