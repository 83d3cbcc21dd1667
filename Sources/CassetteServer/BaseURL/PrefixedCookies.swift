import CassetteCore

/// Cookies whose names start with `__Host-` or `__Secure-` must be `Secure`. A browser sends them to loopback all the
/// same, but URLSession and most libraries do not. So the client also gets a plain copy under another name.
enum PrefixedCookies {
    static let copyMark: String = "cassette-plain."

    static func isPrefixed(_ cookie: String) -> Bool { cookie.hasPrefix("__Secure-") || cookie.hasPrefix("__Host-") }

    /// Gives each copy in a request its own name back, unless the client has sent that cookie too.
    static func restore(in headers: inout Headers) {
        guard headers.contains(where: { $0.isNamed("Cookie") && $0.value.includes(copyMark) }) else { return }
        let sent = OtherOrigin.cookies(in: headers)
        let names = Set(sent.map { $0.prefix { $0 != "=" } })
        let restored = sent.compactMap { cookie -> String? in
            guard cookie.hasPrefix(copyMark) else { return cookie }
            let original = cookie.dropFirst(copyMark.count)
            return names.contains(original.prefix { $0 != "=" }) ? nil : String(original)
        }
        OtherOrigin.setCookies(restored, in: &headers)
    }
}
