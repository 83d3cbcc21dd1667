// On Linux no public API reaches a URLSession that the app has made for itself. But each `resume()` reads
// `protocolClasses` and `urlCache` through the configuration's table of methods, so our overrides are copied into it.
// The subclasses here are never instantiated. Their methods run on Foundation's own objects.

#if canImport(FoundationNetworking)
    import CassetteCore

    extension Interception {
        static func installHooks() throws {
            _ = try FoundationInternals.shared.get()
            try MethodTable.copyOverrides(
                of: InterceptingConfiguration.self, into: URLSessionConfiguration.self,
                unchanged: UnchangedConfiguration.self, count: 6)
            try MethodTable.copyOverrides(
                of: InterceptingWebSocketTask.self, into: URLSessionWebSocketTask.self,
                unchanged: UnchangedWebSocketTask.self, count: 1)
        }
    }

    /// Hides the cache from Foundation for a task that we have claimed. `CacheReader` reads it later.
    ///
    /// Foundation asks for the cache right after it has chosen a protocol, on the same thread. If there is one, it makes
    /// the protocol later on another thread, where the test's task-local is lost.
    enum CacheBypass {
        private static let key: pthread_key_t = {
            var key = pthread_key_t()
            pthread_key_create(&key, nil)
            return key
        }()

        static var isOnForThisThread: Bool {
            get { pthread_getspecific(key) != nil }
            set { pthread_setspecific(key, newValue ? UnsafeRawPointer(bitPattern: 1) : nil) }
        }
    }

    class UnchangedConfiguration: URLSessionConfiguration, @unchecked Sendable {}

    class InterceptingConfiguration: URLSessionConfiguration, @unchecked Sendable {
        override var protocolClasses: [AnyClass]? {
            get {
                // A copy that was made during a cassette has stored the ambient interceptor.
                let own = super.protocolClasses?.filter { $0 != AmbientInterceptor.self }
                guard SessionRegistry.isIntercepting, own?.contains(where: { $0 == NoInterception.self }) != true else {
                    return own
                }
                StorageSnapshot.noteStorages(of: self)
                let bound: AnyClass? = own?.first { $0 is Interceptor.Type }
                let others = (own ?? []).filter { $0 != bound }
                return URLSessionConfiguration.protocolClasses(others, with: bound ?? AmbientInterceptor.self)
            }
            set { super.protocolClasses = newValue }
        }

        override var urlCache: URLCache? {
            get { CacheBypass.isOnForThisThread ? nil : super.urlCache }
            set { super.urlCache = newValue }
        }
    }

    class UnchangedWebSocketTask: URLSessionWebSocketTask, @unchecked Sendable {}

    class InterceptingWebSocketTask: URLSessionWebSocketTask, @unchecked Sendable {
        /// Foundation's own `resume()` cannot be left to ask our protocol. It asks none if libcurl has no WebSockets,
        /// and an earlier `receive` has made it choose one outside the test's task.
        override func resume() {
            guard let internals = try? FoundationInternals.shared.get(), let request = originalRequest,
                let classes = internals.session(of: self)?.configuration.protocolClasses,
                let type = classes.lazy.compactMap({ $0 as? Interceptor.Type }).first, type.canInit(with: request)
            else { return super.resume() }
            nonisolated(unsafe) let loader = type.init(task: self, cachedResponse: nil, client: nil)
            internals.workQueue(of: self).async {
                if self.error == nil { loader.startLoading() }
            }
        }
    }
#endif
