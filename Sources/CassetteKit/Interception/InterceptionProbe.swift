#if canImport(FoundationNetworking)
    import CassetteCore

    /// Proves with requests of its own that a plain URLSession is caught, and that its uploads can be read.
    enum InterceptionProbe {
        /// It is never released, because Foundation can crash if a session goes while its tasks are ending.
        private static let sessions: Locked<[URLSession]> = Locked([])

        /// It does not wait, because Foundation makes a task's protocol inside `resume()`.
        static func run(on configuration: URLSessionConfiguration) throws {
            let internals = try FoundationInternals.shared.get()
            // The probe's requests stay off the network even if our protocol does not take them.
            configuration.protocolClasses = [NetworkStandIn.self] + configuration.otherProtocolClasses
            let session = URLSession(configuration: configuration)
            sessions.withLock { $0.append(session) }
            // Nothing can listen on port 0.
            guard let http = URL(string: "http://127.0.0.1:0/"), let socket = URL(string: "ws://127.0.0.1:0/") else {
                throw Interception.unsupported("the probe's URL is not valid")
            }

            let upload = session.uploadTask(with: URLRequest(url: http), from: Data("probe".utf8))
            guard internals.session(of: upload) === session, case .bytes("probe")? = internals.body(of: upload) else {
                throw Interception.unsupported("the body of a probe request could not be read")
            }
            for task in [session.dataTask(with: http), upload, session.webSocketTask(with: socket)] {
                let wasCaught = Locked(false)
                SessionRegistry.$probe.withValue(wasCaught) { task.resume() }
                guard wasCaught.withLock({ $0 }) else {
                    throw Interception.unsupported("a probe request by \(type(of: task)) was not caught")
                }
            }
        }
    }
#endif
