#if canImport(FoundationNetworking)
    import CassetteCore

    /// The libcurl that URLSession has loaded. Its functions are looked up by name, because its headers may not be
    /// installed.
    enum LoadedCurl {
        /// `curl_easy_setopt` and `curl_easy_getinfo` are variadic. Linux passes a word to them as it does to any other
        /// function.
        typealias Access = @convention(c) (OpaquePointer, Int32, Int) -> Int32

        /// The number of `CURLOPT_CAINFO` in `curl.h`, which never changes.
        private static let caFileOption: Int32 = 10065

        static func function<Function>(_ name: String) throws(RequestFailure) -> Function {
            guard let address = dlsym(nil, name) else {
                throw .refused("this program has not loaded libcurl, so record with 'cassette record'")
            }
            return unsafeBitCast(address, to: Function.self)
        }

        /// Has one handle verify its server against the CA, as curl's `--cacert` does.
        static func trust(_ authority: PrivateCA, on easy: OpaquePointer) throws(RequestFailure) {
            let set: Access = try function("curl_easy_setopt")
            let code = authority.path.withCString { set(easy, caFileOption, Int(bitPattern: $0)) }
            guard code == 0 else { throw .refused("this libcurl cannot trust the certificates in \(authority.path)") }
        }
    }
#endif
