/// An absolute http or https URL, kept as it was spelled. Foundation's `URL` re-encodes and rejects too much.
///
/// It never changes. It is a class only so that a copy of a request is cheap.
package final class HTTPURL: Sendable, CustomStringConvertible {
    /// The whole URL, without any fragment.
    package let text: Bytes
    package let isSecure: Bool
    /// The host in lower case. An IPv6 address keeps its brackets.
    package let host: String
    /// The port in the URL, or else the scheme's default port.
    package let port: Int
    let userInfoRange: Range<Int>?
    let pathRange: Range<Int>
    package let queryRange: Range<Int>?

    package convenience init?(_ text: String) {
        self.init(Bytes(text))
    }

    /// Spaces, control characters and bytes that are not UTF-8 are percent-encoded.
    package init?(_ spelled: Bytes) {
        var text = spelled.slice(from: 0, to: spelled.find(UInt8(ascii: "#")))
        if text.skip(from: 0, while: { $0 > 0x20 && $0 < 0x7F }) < text.count {
            let keepsHighBytes = text.isUTF8
            text = text.percentEncoded { $0 > 0x20 && ($0 < 0x7F || $0 > 0x7F && keepsHighBytes) }
        }
        guard text.count > 7 else { return nil }
        let isSecure = text[4] != .colon
        let start = isSecure ? 8 : 7
        let scheme: Bytes = isSecure ? "https://" : "http://"
        guard text.hasPrefix(scheme) || text.slice(from: 0, to: start).string.equalsIgnoringCase(scheme.string) else {
            return nil
        }
        let end = text.skip(from: start) { $0 != .slash && $0 != .questionMark }
        var hostStart = start
        while let sign = text.find(UInt8(ascii: "@"), from: hostStart), sign < end { hostStart = sign + 1 }
        guard let (host, port) = Self.hostAndPort(text.slice(from: hostStart, to: end)) else { return nil }
        let mark = text.find(.questionMark, from: end)

        self.text = text
        self.isSecure = isSecure
        self.host = host
        self.port = port ?? (isSecure ? 443 : 80)
        userInfoRange = hostStart > start ? start..<hostStart - 1 : nil
        pathRange = end..<(mark ?? text.count)
        queryRange = mark.map { $0 + 1..<text.count }
    }

    /// Also reads `ws` and `wss`, as the `http` and `https` of their handshakes.
    package convenience init?(allowingWebSocket text: Bytes) {
        self.init(
            text.hasPrefix("ws://") || text.hasPrefix("wss://") ? Bytes(joining: ["http", text.slice(from: 2)]) : text)
    }

    /// Reads `host` or `host:port`.
    package static func hostAndPort(_ text: Bytes) -> (host: String, port: Int?)? {
        var end = text.skip(from: 0) { $0.isWord || $0 == .dot || $0 >= 0x80 }
        if end == 0, text.first == UInt8(ascii: "[") {
            end = text.skip(from: 1) { $0.hexValue != nil || $0 == .colon || $0 == .dot } + 1
            guard end > 2, text.hasPrefix("]", at: end - 1) else { return nil }
        }
        guard end > 0 else { return nil }
        let spelled = text.slice(from: 0, to: end)
        let isLower = spelled.skip(from: 0) { $0 < 0x41 || $0 > 0x5A && $0 < 0x80 } == end
        let host = isLower ? spelled.string : spelled.string.lowercased()
        guard end < text.count else { return (host, nil) }
        guard text[end] == .colon, text.skip(from: end + 1, while: { $0.isDigit }) == text.count else { return nil }
        guard end + 1 < text.count else { return (host, nil) }
        guard let port = Int(text.slice(from: end + 1).string), port <= 65535 else { return nil }
        return (host, port)
    }

    package var description: String { text.string }
    package var scheme: String { isSecure ? "https" : "http" }
    /// The host, followed by the port unless that is the scheme's default.
    package var authority: String { port == (isSecure ? 443 : 80) ? host : host + ":" + String(port) }
    package var origin: String { scheme + "://" + authority }
    package var userInfo: Bytes? { userInfoRange.map(text.slice) }
    /// The path, which is still percent-encoded and is never empty.
    package var path: Bytes { pathRange.isEmpty ? "/" : text.slice(pathRange) }
    package var query: Bytes? { queryRange.map(text.slice) }

    /// The path and query, as they stand in a request line.
    package var target: Bytes {
        let rest = text.slice(from: pathRange.lowerBound)
        return pathRange.isEmpty ? Bytes(joining: ["/", rest]) : rest
    }

    /// The origin and the path without a final slash, so that a request's target can be appended.
    package var base: String { origin + (path.last == .slash ? path.slice(from: 0, to: path.count - 1) : path).string }

    package var isLoopback: Bool { Self.isLoopback(host: host) }

    package static func isLoopback(host: String) -> Bool {
        if host == "localhost" || host == "[::1]" || host == "127.0.0.1" { return true }
        var address = in_addr()
        return host.hasPrefix("127.") && inet_pton(AF_INET, host, &address) == 1
    }
}

extension HTTPURL: Hashable {
    package static func == (left: HTTPURL, right: HTTPURL) -> Bool {
        left.text == right.text
    }

    package func hash(into hasher: inout Hasher) {
        hasher.combine(text)
    }
}
