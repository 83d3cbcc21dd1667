import CassetteCore

/// Finds the recorded origins that a base URL with no target may stand for.
///
/// The target gets the client's credentials. So an origin that a recording reached only after a redirect or a link had
/// named it is never the target.
enum RecordedTargets {
    static func among(_ origins: [Target], in cassettes: [Cassette]) -> [Target] {
        guard origins.count > 1 else { return origins }
        let chosen = Set(cassettes.flatMap { originsChosenByClient(in: $0.interactions) })
        return origins.filter { chosen.contains($0.origin) }
    }

    private static func originsChosenByClient(in interactions: [Interaction]) -> [String] {
        var chosen: [String] = []
        // The origins that no request has reached and no response has named so far.
        var unknown = interactions.map(\.request.url).distinct(by: \.origin)
        for interaction in interactions where !unknown.isEmpty {
            let url = interaction.request.url
            if let position = unknown.firstIndex(where: { $0.origin == url.origin }) {
                unknown.remove(at: position)
                chosen.append(url.origin)
            }
            guard !unknown.isEmpty, let response = interaction.response else { continue }
            for link in links(in: response, towards: unknown) {
                unknown.removeAll { link.leads(to: $0, isPageSecure: url.isSecure) }
            }
        }
        return chosen
    }

    /// Links to other hosts than those of `origins` may be left out.
    private static func links(in response: HTTPResponse, towards origins: [HTTPURL]) -> [TextLink] {
        var texts = response.headers.all.map(\.valueBytes) + response.messages.map(\.bytes)
        if response.headers.mayDescribeText { texts.append(response.body.bytes) }
        let hostStarts = origins.map { TextLink.start(ofHost: $0.host) }
        return texts.flatMap { TextLink.all(in: $0, hostStarts: hostStarts) }
    }
}
