/// Who had the value of a request header first.
package enum HeaderOrigin {
    /// It is a constant of the client, or the API handed it out.
    case fixed
    /// The client makes up a new one for each request.
    case madeUp
    /// It is random, and the cassette has no other value of that header to tell by.
    case seenOnce
}

/// Tells the random header values that the client makes up from those that are constants, by how they repeat.
struct HeaderValues {
    private struct Uses {
        var count: Int = 0
        var routes: Set<Route> = []
        var successfulReads: Int = 0
    }

    /// For each header that ever has a random value, by its name in lower case, the uses of each of its values.
    private var uses: [String: [String: Uses]] = [:]

    /// The headers that some response names in `Vary`.
    private var varied: Set<String> = []

    init(_ interactions: [Interaction]) {
        var names: Set<String> = []
        var judged: Set<Header> = []
        var previous = Headers()
        for interaction in interactions where interaction.request.headers != previous {
            previous = interaction.request.headers
            for header in previous.all where judged.insert(header).inserted {
                if Self.isRandom(header) { names.insert(header.name.lowercased()) }
            }
        }
        for interaction in interactions where !names.isEmpty {
            varied.formUnion(interaction.response?.headers.list("Vary") ?? [])
            let isSuccessfulRead = interaction.request.hasSafeMethod && interaction.response?.status == 200
            for header in interaction.request.headers.all {
                let name = header.name.lowercased()
                guard names.contains(name) else { continue }
                uses[name, default: [:]][header.value, default: Uses()].count += 1
                if isSuccessfulRead { uses[name]?[header.value]?.successfulReads += 1 }
                uses[name]?[header.value]?.routes.insert(Route(of: interaction.request))
            }
        }
    }

    /// A quick test. A value that fails it is fixed, unless a protocol says otherwise.
    static func mayBeRandom(_ value: String) -> Bool {
        value.utf8.count >= Words.shortestDistinctive && !Placeholder.occurs(in: Bytes(value))
    }

    func origin(of header: Header) -> HeaderOrigin {
        guard let values = uses[header.name.lowercased()], let own = values[header.value] else { return .fixed }
        // One of many random values may look regular by chance, but then it still has their length.
        let isRandom =
            Self.isRandom(header)
            || values.count > 1 && values.keys.allSatisfy { $0.utf8.count == header.value.utf8.count }
        // A read that has succeeded is not retried, so a value that comes again there is a setting.
        guard isRandom, own.successfulReads < 2, !varied.contains(header.name.lowercased()) else { return .fixed }
        if values.count == 1 { return own.count == 1 ? .seenOnce : .fixed }
        // A value that comes again on its own route belongs to a retry. On another route it is a setting.
        return own.routes.count == 1 ? .madeUp : .fixed
    }

    private static func isRandom(_ header: Header) -> Bool {
        guard mayBeRandom(header.value), !header.isNamed("Content-Type"), !header.isNamed("Accept") else {
            return false
        }
        let value = Bytes(header.value)
        // A plain number is an id or a time, and a name such as `X-Api-Version` may have a date.
        return GeneratedPart.values(in: value).contains { part in
            !part.allSatisfy(\.isDigit) && Timestamp.whole(part) == nil
        }
    }
}
