import CassetteCore

extension URLSessionConfiguration {
    /// A configuration whose requests always go to the network.
    static var uncaught: URLSessionConfiguration {
        let configuration = URLSessionConfiguration.ephemeral
        // An app's protocol has already seen the request, on its way to us.
        configuration.protocolClasses = configuration.otherProtocolClasses.filter(isLastResort) + [NoInterception.self]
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
        StorageSnapshot.noteStorages(of: copy)
        // A class from `configure` stays. One from another session's configuration would bring that session's cookies.
        let chosen = classes.compactMap { $0 as? Interceptor.Type }.first { !SessionRegistry.isAmbient($0) }
        let interceptor = chosen ?? SessionRegistry.newClass(for: copy, owner: nil)
        copy.protocolClasses = Self.protocolClasses(otherProtocolClasses, with: interceptor)
        return copy
    }

    /// Gives the requests of every session that is later made from this configuration to `owner`.
    func bind(to owner: ReplaySession) {
        let interceptor = SessionRegistry.newClass(for: self, owner: owner)
        protocolClasses = Self.protocolClasses(otherProtocolClasses, with: interceptor)
    }

    /// Puts our protocol where the network would be: after the app's own protocols, and before Foundation's.
    static func protocolClasses(_ others: [AnyClass], with interceptor: AnyClass) -> [AnyClass] {
        var first: [AnyClass] = []
        var last: [AnyClass] = []
        for type in others {
            if isLastResort(type) { last.append(type) } else { first.append(type) }
        }
        return first + [interceptor] + last
    }

    /// Whether the protocol is Foundation's own, or stands in for it. Foundation's classes are known only by name.
    private static func isLastResort(_ type: AnyClass) -> Bool {
        if let known = lastResorts.withLock({ $0[ObjectIdentifier(type)] }) { return known }
        let name = String(reflecting: type)
        let isLast = name.hasPrefix("FoundationNetworking.") || name.hasPrefix("_NSURL") || type is NetworkStandIn.Type
        lastResorts.withLock { $0[ObjectIdentifier(type)] = isLast }
        return isLast
    }

    /// Each request asks about each class, and reading a class's name is slow.
    private static let lastResorts: Locked<[ObjectIdentifier: Bool]> = Locked([:])
}

/// Marks a configuration that must never be caught, as that of our own way to the live API.
final class NoInterception: URLProtocol {
    override class func canInit(with request: URLRequest) -> Bool { false }
}

/// Takes the requests that would reach the network, and never answers them.
final class NetworkStandIn: URLProtocol {
    override class func canInit(with request: URLRequest) -> Bool { true }
    override func startLoading() {}
    override func stopLoading() {}
}
