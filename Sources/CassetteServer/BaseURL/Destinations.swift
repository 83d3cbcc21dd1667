import CassetteCore

/// Remembers where the responses of a run have pointed, and who chose each place.
final class Destinations: Sendable {
    private struct State {
        var origins: [String: OtherOrigin] = [:]
        /// The client's OAuth callbacks. A login may take several requests before it redirects to one.
        var callbacks: Set<String> = []
        /// The URLs that the API has put into the query of a redirect. The client only carries them to the next stop.
        var chosenByAPI: Set<String> = []
    }

    private static let callbackParameter: Bytes = "redirect_uri="
    /// These headers say where a request comes from, and not where it wants to go.
    private static let sourceHeaders: [String] = ["Referer", "Origin"]

    private let state: Locked<State> = Locked(State())

    /// The other origins that a response has named. The base URL forwards to these and to no others.
    var origins: [OtherOrigin] { state.withLock { Array($0.origins.values) } }

    func origin(of url: HTTPURL) -> OtherOrigin? {
        state.withLock { $0.origins[url.origin] }
    }

    func add(_ origin: OtherOrigin) {
        state.withLock { $0.origins[origin.url.origin] = origin }
    }

    /// Takes note of the `redirect_uri` in a request's query (RFC 6749, section 4.1.1).
    func noteCallback(in path: Bytes) {
        guard let start = path.find(Self.callbackParameter) else { return }
        let places = Self.places(in: path.slice(from: start, to: path.find(.ampersand, from: start)))
        state.withLock { $0.callbacks.formUnion(places) }
    }

    /// Takes note of a redirect, and returns whether it leads to a URL that the client supplied.
    func noteRedirect(to location: Bytes, answering request: RequestHead, body: Bytes) -> Bool {
        let headers = request.headers.all.filter { !Self.sourceHeaders.contains(where: $0.isNamed) }
        let supplied = Set(([request.target, body] + headers.map(\.valueBytes)).flatMap(Self.places))
        let query = location.find(.questionMark).map { location.slice(from: $0) } ?? Bytes()
        let carried = Set(Self.places(in: query))
        return state.withLock { state in
            let clientsOwn = supplied.union(state.callbacks).subtracting(state.chosenByAPI)
            state.chosenByAPI.formUnion(carried.subtracting(clientsOwn))
            guard let url = HTTPURL(location) else { return false }
            return clientsOwn.contains(Self.place(of: url))
        }
    }

    /// Returns each URL in a text as its origin and path, since a redirect adds a query of its own.
    private static func places(in escaped: Bytes) -> [String] {
        guard !TextLink.all(in: escaped).isEmpty else { return [] }
        let text = escaped.unescaped
        return TextLink.all(in: text).compactMap { link in
            let end = text.skip(from: link.range.upperBound) { !$0.isSpace && !$0.isOne(of: "?#&\"'<>\\") }
            return HTTPURL(text.slice(link.range.lowerBound..<end)).map(place)
        }
    }

    private static func place(of url: HTTPURL) -> String {
        Bytes(url.base).percentDecoded().string
    }
}
