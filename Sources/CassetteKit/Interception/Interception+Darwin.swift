#if !canImport(FoundationNetworking)
    extension Interception {
        /// A registered protocol reaches only `URLSession.shared`. Every other session comes from one of two class
        /// methods, which Swift spells as initialisers, so these are given a configuration that holds our protocol.
        static func installHooks() throws {
            guard URLProtocol.registerClass(AmbientInterceptor.self) else {
                throw unsupported("our URLProtocol was not registered")
            }

            try replaceClassMethod("sessionWithConfiguration:") { implementation, selector in
                typealias Method = @convention(c) (AnyClass, Selector, URLSessionConfiguration) -> URLSession
                typealias Block = @convention(block) (AnyClass, URLSessionConfiguration) -> URLSession
                let original = unsafeBitCast(implementation, to: Method.self)
                let replacement: Block = { type, configuration in original(type, selector, configuration.caught) }
                return imp_implementationWithBlock(replacement)
            }

            try replaceClassMethod("sessionWithConfiguration:delegate:delegateQueue:") { implementation, selector in
                typealias Method =
                    @convention(c) (AnyClass, Selector, URLSessionConfiguration, AnyObject?, AnyObject?) -> URLSession
                typealias Block =
                    @convention(block) (AnyClass, URLSessionConfiguration, AnyObject?, AnyObject?) -> URLSession
                let original = unsafeBitCast(implementation, to: Method.self)
                let replacement: Block = { type, configuration, delegate, queue in
                    original(type, selector, configuration.caught, delegate, queue)
                }
                return imp_implementationWithBlock(replacement)
            }
        }

        private static func replaceClassMethod(_ name: String, with wrap: (IMP, Selector) -> IMP) throws {
            let selector = NSSelectorFromString(name)
            guard let method = class_getClassMethod(URLSession.self, selector) else {
                throw unsupported("URLSession has no \(name)")
            }
            method_setImplementation(method, wrap(method_getImplementation(method), selector))
        }
    }
#endif
