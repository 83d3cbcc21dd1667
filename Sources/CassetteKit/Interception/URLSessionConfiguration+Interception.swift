extension URLSessionConfiguration {
    /// A configuration whose requests always go to the network.
    static var uncaught: URLSessionConfiguration {
        let configuration = URLSessionConfiguration.ephemeral
        configuration.protocolClasses = configuration.otherProtocolClasses + [NoInterception.self]
        return configuration
    }

    /// The protocol classes that are not ours.
    var otherProtocolClasses: [AnyClass] { (protocolClasses ?? []).filter { !($0 is Interceptor.Type) } }

    /// The configuration to make an app's session from on Apple platforms, where a task does not reveal its session.
    ///
    /// It is a copy with a protocol class of its own, so that its requests use its own cookies and headers.
    var caught: URLSessionConfiguration {
        // A background session has an identifier. It loads in another process, where no protocol of ours exists.
        guard identifier == nil, let copy = copy() as? URLSessionConfiguration else { return self }
        let classes = protocolClasses ?? []
        guard !classes.contains(where: { $0 == NoInterception.self }) else { return self }
        // A class from `configure` or `install` stays. One from another session's configuration would bring that
        // session's cookies.
        let chosen = classes.compactMap { $0 as? Interceptor.Type }.first { !SessionRegistry.isAmbient($0) }
        copy.protocolClasses = [chosen ?? SessionRegistry.newClass(for: copy, owner: .ambient)] + otherProtocolClasses
        return copy
    }

    /// Gives the requests of every session that is later made from this configuration to `owner`.
    func bind(to owner: SessionRegistry.Owner) {
        protocolClasses = [SessionRegistry.newClass(for: self, owner: owner)] + otherProtocolClasses
        // A cache could answer from an earlier test.
        urlCache = nil
    }
}

/// Marks a configuration that must never be caught, as that of our own way to the live API.
final class NoInterception: URLProtocol {
    override class func canInit(with request: URLRequest) -> Bool { false }
}
