import CassetteCore

/// A server renews a cookie when it sees fit, and so not always at the step where the recorded one did. A client keeps
/// the latest value of each name.
extension Refresher {
    func followCookies(of live: Interaction, at index: Int) {
        let recording = file.cassette.interactions[index]
        guard let response = live.response, let recorded = recording.response else { return }
        let url = live.request.url
        let renewed = response.headers.cookies(side: .response)
        let renewedBefore = recorded.headers.cookies(side: .response)
        let sent = live.request.headers.cookies(side: .request)
        guard !renewed.isEmpty || !renewedBefore.isEmpty || !sent.isEmpty else { return }
        let expected = flow.issued(at: index).filter { $0.place.field.part == .cookie }
        let head = HTTPRequest(url: recording.request.url, headers: recording.request.headers)
        let held = LinkableValue.all(in: head, url: head.url) { $0.place.field.part == .cookie }
        state.withLock { state in
            let jar = state.cookies[url.origin, default: [:]].merging(sent) { $1 }.merging(renewed) { $1 }
            state.cookies[url.origin] = jar
            let notRenewed = expected.filter { renewed[$0.cookieName] == nil }
            let newlyRenewed = held.filter { renewed[$0.cookieName] != nil && renewedBefore[$0.cookieName] == nil }
            for cookie in notRenewed + newlyRenewed where cookie.place.inner == nil {
                guard let value = jar[cookie.cookieName], !value.isEmpty else { continue }
                state.liveValues.note(.live(value, issuer: url), of: cookie)
            }
        }
    }
}

extension LinkableValue {
    fileprivate var cookieName: String { place.field.name ?? "" }
}

extension Headers {
    /// The values of the cookies that are sent or set, by their names.
    fileprivate func cookies(side: FieldPath.Side) -> [String: Bytes] {
        var cookies: [String: Bytes] = [:]
        for header in all where header.isNamed(side == .request ? "Cookie" : "Set-Cookie") {
            for cookie in header.fieldValues(side: side) { cookies[cookie.field.name ?? ""] = cookie.value }
        }
        return cookies
    }
}
