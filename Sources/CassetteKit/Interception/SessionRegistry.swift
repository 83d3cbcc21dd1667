import CassetteCore

/// Knows which test each URLSession's requests belong to.
package enum SessionRegistry {
    enum Destination {
        case session(ReplaySession)
        case refused(String)
    }

    /// Where a request goes. The configuration is never changed, and is used only on platforms where a task does not
    /// reveal its own.
    struct Route: @unchecked Sendable {
        let destination: Destination
        var configuration: URLSessionConfiguration?
    }

    private struct Binding: @unchecked Sendable {
        /// With nil, requests go to whichever session is current.
        let session: ReplaySession?
        let configuration: URLSessionConfiguration
    }

    private struct State {
        var live: [ReplaySession] = []
        var bound: [ObjectIdentifier: Binding] = [:]
        /// Classes are never used again, so a URLSession that outlives its test cannot reach another.
        var classCount: Int = 0
        var isInsideTest: (@Sendable () -> Bool)?
    }

    /// The session of the scope that the running task was started in.
    @TaskLocal package static var scoped: ReplaySession?
    private static let state: Locked<State> = Locked(State())

    static let lateRequest: String = "its test has ended. Await the work that sends it before the test returns"

    /// Sets the function that tells whether code runs inside a test. A test with no session of its own is then never
    /// given another test's.
    package static func recognizeTests(by isInsideTest: @escaping @Sendable () -> Bool) {
        state.withLock { $0.isInsideTest = isInsideTest }
    }

    static func add(_ session: ReplaySession) {
        _ = ambientInterception
        state.withLock { $0.live.append(session) }
    }

    static func remove(_ session: ReplaySession) {
        state.withLock { state in
            state.live.removeAll { $0 === session }
            state.bound = state.bound.filter { $0.value.session !== session }
        }
    }

    /// - Parameter session: The session that gets the requests, or nil for a configuration that outlives tests.
    static func bind(_ configuration: URLSessionConfiguration, to session: ReplaySession?) {
        let type = state.withLock { state in
            state.classCount += 1
            let type = Interceptor.boundClass(number: state.classCount)
            if session == nil || state.live.contains(where: { $0 === session }) {
                state.bound[ObjectIdentifier(type)] = Binding(session: session, configuration: configuration)
            }
            return type
        }
        configuration.intercept(with: type)
    }

    static func route(for type: Interceptor.Type) -> Route {
        guard type != AmbientInterceptor.self else { return Route(destination: current) }
        guard let binding = state.withLock({ $0.bound[ObjectIdentifier(type)] }) else {
            return Route(destination: .refused(lateRequest))
        }
        return Route(
            destination: binding.session.map(Destination.session) ?? current, configuration: binding.configuration)
    }

    static var claimsAmbientRequests: Bool { scoped != nil || !candidates.isEmpty }

    /// The session of the running task's scope, or else the only one that is live.
    static var current: Destination {
        if let scoped { return .session(scoped) }
        let candidates = candidates
        guard candidates.count <= 1 else {
            return .refused(
                "\(candidates.count) cassettes are in use, and the caller is outside the tasks of their tests. "
                    + "Give the app replay.urlSession, or run these tests one at a time")
        }
        return candidates.first.map(Destination.session)
            ?? .refused("no cassette is in use here. Call useCassette() first, or give the test the .cassette trait")
    }

    /// The sessions that a request from outside a test's tasks may belong to. If tests run one at a time, a session
    /// that began later belongs to the same test, and replaces the earlier one.
    private static var candidates: [ReplaySession] {
        guard state.withLock({ $0.isInsideTest })?() != true else { return [] }
        let live = state.withLock { $0.live }
        return live.count > 1 ? live.filter { !$0.settings.runsAlone || $0 === live.last } : live
    }

    /// This runs once and is never undone, because Foundation reads these settings with no lock.
    private static let ambientInterception: Void = {
        #if canImport(FoundationNetworking)
            URLSession.shared.configuration.intercept(with: AmbientInterceptor.self)
        #else
            URLProtocol.registerClass(AmbientInterceptor.self)
            URLSessionConfiguration.interceptNewConfigurations()
        #endif
    }()
}

extension URLSessionConfiguration {
    /// The protocol classes that are not ours.
    var otherProtocolClasses: [AnyClass] { (protocolClasses ?? []).filter { !($0 is Interceptor.Type) } }

    func intercept(with type: Interceptor.Type) {
        protocolClasses = [type] + otherProtocolClasses
        // A cache would answer from an earlier test, and its look-up moves the task away from the test's task-local.
        urlCache = nil
    }

    #if !canImport(FoundationNetworking)
        /// Makes `.default` and `.ephemeral` hand out configurations that hold the ambient interceptor.
        fileprivate static func interceptNewConfigurations() {
            typealias Getter = @convention(c) (AnyClass, Selector) -> URLSessionConfiguration
            for selector in ["defaultSessionConfiguration", "ephemeralSessionConfiguration"].map(NSSelectorFromString) {
                guard let method = class_getClassMethod(self, selector) else { continue }
                let original = unsafeBitCast(method_getImplementation(method), to: Getter.self)
                let replacement: @convention(block) (AnyClass) -> URLSessionConfiguration = { type in
                    let configuration = original(type, selector)
                    configuration.protocolClasses = [AmbientInterceptor.self] + configuration.otherProtocolClasses
                    return configuration
                }
                method_setImplementation(method, imp_implementationWithBlock(replacement))
            }
        }
    #endif
}
