import CassetteCore

/// The `cookies` list of a HAR message, which repeats its `Cookie` or `Set-Cookie` headers.
enum HARCookies {
    static func list(in headers: Headers) -> [JSONOutput] {
        let sent = headers.values("Cookie").flatMap(pairs).map {
            JSONOutput.object(["name": .string($0.name), "value": .string($0.value)])
        }
        return sent + headers.values("Set-Cookie").compactMap(cookie)
    }

    private static func cookie(setBy header: String) -> JSONOutput? {
        let all = pairs(in: header)
        guard let first = all.first, !header.trimmed.hasPrefix(";") else { return nil }
        func attribute(_ name: String) -> String? { all.dropFirst().last { $0.name.equalsIgnoringCase(name) }?.value }
        let expires = attribute("Expires").flatMap(HTTPDate.parse).map {
            Date(timeIntervalSince1970: Double($0)).formatted(.iso8601)
        }
        return .object([
            "name": .string(first.name), "value": .string(first.value),
            "path": attribute("Path").map(JSONOutput.string),
            "domain": attribute("Domain").map(JSONOutput.string), "expires": expires.map(JSONOutput.string),
            "httpOnly": attribute("HttpOnly").map { _ in .boolean(true) },
            "secure": attribute("Secure").map { _ in .boolean(true) },
        ])
    }

    private static func pairs(in header: String) -> [(name: String, value: String)] {
        header.split(separator: ";").map { String($0).trimmed }.filter { !$0.isEmpty }.map { pair in
            pair.cut(at: .equals).map { ($0.before.trimmed, $0.after.trimmed) } ?? (pair, "")
        }
    }
}
