import CassetteCore
import CassetteDrift
import CassetteEngine

/// Finds the interactions that hold what the app was given. They differ from it where values are hidden, kept or echoed.
struct DeliveryPairing {
    private let interactions: [Interaction]
    private let byURL: [Bytes: [Int]]
    private var taken: Set<Int> = []

    init(_ interactions: [Interaction]) {
        self.interactions = interactions
        byURL = Dictionary(grouping: interactions.indices) { interactions[$0].request.url.text }
    }

    /// The interactions that a request may be. It looks at no body, so it is cheap enough for each replay.
    func candidates(for delivery: DecodingLog.Delivery) -> [Int] {
        let request = delivery.request
        func isAlike(_ index: Int) -> Bool {
            interactions[index].request.method == request.method
                && interactions[index].response?.status == delivery.response.status
        }
        if let exact = byURL[request.url.text]?.filter(isAlike), !exact.isEmpty { return exact }
        let route = Route(of: request)
        let general = route.general(.versions)
        return interactions.indices.filter { index in
            guard isAlike(index), interactions[index].request.url.origin == request.url.origin else { return false }
            let recorded = Route(of: interactions[index].request)
            return recorded.general(.versions) == general || recorded.isTemplate(of: route)
        }
    }

    /// The interactions with that very body, or else the one that is most like it.
    mutating func take(for delivery: DecodingLog.Delivery) -> [Int] {
        var found = candidates(for: delivery)
        if found.count > 1 {
            let sameRequest = found.filter { interactions[$0].request.body == delivery.request.body }
            if !sameRequest.isEmpty { found = sameRequest }
        }
        if found.count > 1 {
            let equal = found.filter { interactions[$0].response?.body.bytes == delivery.body }
            found = equal.isEmpty ? mostAlike(delivery, among: found) : equal
        }
        taken.formUnion(found)
        return found
    }

    private func mostAlike(_ delivery: DecodingLog.Delivery, among indices: [Int]) -> [Int] {
        let operation = Operation(delivery.request)?.name
        let sameOperation = indices.filter { Operation(interactions[$0].request)?.name == operation }
        let tokens = Self.tokens(of: delivery.response)
        let scores = (sameOperation.isEmpty ? indices : sameOperation).map { index in
            let other = interactions[index].response.map(Self.tokens) ?? []
            return (tokens.symmetricDifference(other).count, taken.contains(index) ? 1 : 0, index)
        }
        return scores.min(by: <).map { [$0.2] } ?? []
    }

    private static func tokens(of response: HTTPResponse) -> Set<Bytes> {
        var tokens: Set<Bytes> = []
        for document in response.documents { document.value.forEachToken { tokens.insert($0.raw) } }
        return tokens
    }
}
