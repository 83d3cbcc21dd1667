import CassetteCore
import CassetteEngine

/// The recorded origins that a base URL with no target may stand for.
///
/// The target gets the client's credentials. So an origin that a recording reached only after a redirect or a link had
/// named it is never the target.
struct RecordedTargets {
    /// They are in the order that they first appear.
    let all: [Target]
    /// For each route, the positions in `all` of those that have it. It is nil if a path can match other paths.
    private var positions: [Route: Set<Int>]?

    init(among origins: [Target], in cassettes: CassetteSet) {
        guard origins.count > 1 else {
            all = origins
            return
        }
        let recordings = cassettes.files.map(\.cassette.interactions)
        let chosen = Set(recordings.flatMap(Self.originsChosenByClient))
        all = origins.filter { chosen.contains($0.origin) }
        guard !cassettes.hasWildcardRoutes else { return }

        let positionsByOrigin = Dictionary(uniqueKeysWithValues: zip(all.map(\.origin), all.indices))
        var positions: [Route: Set<Int>] = [:]
        for request in recordings.joined().lazy.map(\.request) {
            guard let position = positionsByOrigin[request.url.origin] else { continue }
            positions[Route(of: request), default: []].insert(position)
        }
        self.positions = positions
    }

    /// Those that may have a recording with the request's method and path.
    func candidates(for request: HTTPRequest) -> [Target] {
        guard let positions else { return all }
        return positions[Route(of: request), default: []].sorted().map { all[$0] }
    }

    private static func originsChosenByClient(in interactions: [Interaction]) -> [String] {
        var chosen: [String] = []
        // The origins that no request has reached and no response has named so far, by their hosts.
        var unknown = Dictionary(grouping: interactions.map(\.request.url).distinct(by: \.origin), by: \.host)
        func forget(host: String, where isKnown: (HTTPURL) -> Bool) {
            unknown[host]?.removeAll(where: isKnown)
            if unknown[host]?.isEmpty == true { unknown[host] = nil }
        }
        for interaction in interactions where !unknown.isEmpty {
            let url = interaction.request.url
            if unknown[url.host, default: []].contains(where: { $0.origin == url.origin }) {
                forget(host: url.host) { $0.origin == url.origin }
                chosen.append(url.origin)
            }
            guard !unknown.isEmpty, let response = interaction.response else { continue }
            for link in links(in: response, towards: unknown.keys) {
                forget(host: link.host) { link.leads(to: $0, isPageSecure: url.isSecure) }
            }
        }
        return chosen
    }

    /// Links to other hosts than these may be left out.
    private static func links(in response: HTTPResponse, towards hosts: some Collection<String>) -> [TextLink] {
        var texts = response.headers.all.map(\.valueBytes) + response.messages.map(\.bytes)
        if response.headers.mayDescribeText { texts.append(response.body.bytes) }
        let hostStarts = hosts.count <= TextLink.mostHostStarts ? hosts.map(TextLink.start) : nil
        return texts.flatMap { TextLink.all(in: $0, hostStarts: hostStarts) }
    }
}
