/// The bindings of one exchange or one connection, on top of those of the run.
///
/// A short value would be equal to others by chance, so it holds only here. Each connection also counts its JSON-RPC
/// ids by itself. Over HTTP they belong to the run, because a stream may answer the call of another request.
package struct LocalBindings {
    private let isConnection: Bool
    private var own: Bindings = Bindings()

    package static var forExchange: LocalBindings { LocalBindings(isConnection: false) }

    package static var forConnection: LocalBindings { LocalBindings(isConnection: true) }

    package mutating func bind(_ bindings: [Binding], run: inout Bindings) {
        run.limitGrowth()
        for binding in bindings {
            switch binding.scope {
            case .field: own.bind(binding)
            case .jsonRPCID where isConnection: own.bind(binding)
            default: run.bind(binding)
            }
        }
    }

    /// The message in the terms of that side, or nil if it needs no change.
    package func translate<Message: HTTPMessage>(_ message: Message, to side: Binding.Side, url: HTTPURL, run: Bindings)
        -> Message?
    {
        run.translate(message, to: side, url: url, with: own) { !isConnection || $0.scope != .jsonRPCID }
    }
}
