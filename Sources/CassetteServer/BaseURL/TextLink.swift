import CassetteCore

/// The start of an http or WebSocket URL inside a text, however JSON, HTML or percent-encoding has escaped it.
struct TextLink {
    /// The scheme in lower case. A scheme-relative URL has none.
    let scheme: Bytes?
    /// The host in lower case.
    let host: String
    private let statedPort: Int?
    /// The place of the scheme. Without a scheme it is empty, and lies before the two slashes.
    private let schemeRange: Range<Int>
    /// The place of the host and the port.
    private let authorityRange: Range<Int>
    /// How this URL spells a slash and a colon.
    private let slash: Bytes
    private let colon: Bytes
    private let text: Bytes

    /// The bytes with which a slash can start, plain or escaped.
    static let slashStarts: [UInt8] = [.slash, .backslash, .percent, .ampersand]
    static let schemes: [Bytes] = ["https", "http", "wss", "ws"]
    /// A host name has at most 253 characters, and a user and a port may stand around it.
    static let authorityLimit: Int = 512

    /// With more hosts than this to look for, it is quicker to read every link.
    static let mostHostStarts: Int = 16

    var range: Range<Int> { schemeRange.lowerBound..<authorityRange.upperBound }

    /// Returns the letters and digits that a host starts with. No spelling of a URL escapes those.
    static func start(ofHost host: String) -> Bytes {
        let name = Bytes(host)
        return name.slice(0..<name.skip(from: 0) { $0.isAlphanumeric })
    }

    /// Finds the links in a text.
    /// - Parameter hostStarts: If given, links whose host starts with none of these may be left out, which is quicker.
    static func all(in text: Bytes, hostStarts: @autoclosure () -> [Bytes]? = nil) -> [TextLink] {
        let candidates = possibleSlashPairs(in: text)
        guard !candidates.isEmpty else { return [] }
        // A user's name may stand before a host.
        let wanted = text.find(UInt8(ascii: "@")) == nil ? hostStarts() : nil
        return candidates.compactMap { TextLink(in: text, slashesAt: $0, hostStarts: wanted) }
    }

    /// Returns the offsets at which two slashes may start, judged by two bytes. Every text body of a replay goes
    /// through this, so the C library does the searching.
    private static func possibleSlashPairs(in text: Bytes) -> [Int] {
        var offsets: [Int] = []
        text.withPointer { bytes, count in
            func search(for first: UInt8, followedBy seconds: StaticString) {
                var offset = 0
                while offset < count - 1, let hit = memchr(bytes + offset, Int32(first), count - 1 - offset) {
                    offset = Int(bitPattern: hit) - Int(bitPattern: bytes) + 1
                    if bytes[offset].isOne(of: seconds) { offsets.append(offset - 1) }
                }
            }
            search(for: .slash, followedBy: "/")
            search(for: .backslash, followedBy: "\\/u")
            search(for: .percent, followedBy: "2")
            search(for: .ampersand, followedBy: "#s")
        }
        return offsets
    }

    private init?(in text: Bytes, slashesAt start: Int, hostStarts: [Bytes]?) {
        guard let first = text.character(at: start), first.byte == .slash,
            let second = text.character(at: first.end), second.byte == .slash,
            second.end - first.end == first.end - start
        else { return nil }
        if let hostStarts, !hostStarts.contains(where: { text.hasPrefixIgnoringCase($0, at: second.end) }) {
            return nil
        }
        guard let authority = Self.authority(in: text, from: second.end) else { return nil }
        self.text = text
        slash = text.slice(start..<first.end)
        (host, statedPort, authorityRange) = authority

        if let colonStart = text.start(ofCharacter: .colon, endingAt: start) {
            guard let name = Self.schemes.first(where: { text.hasPrefixIgnoringCase($0, at: colonStart - $0.count) })
            else { return nil }
            scheme = name
            schemeRange = colonStart - name.count..<colonStart
            colon = text.slice(colonStart..<start)
        } else {
            // Two slashes inside a path start no URL.
            guard start == 0 || !(text[start - 1].isWord || text[start - 1].isOne(of: "/.")) else { return nil }
            scheme = nil
            schemeRange = start..<start
            colon = slash[0] == .percent ? Bytes(joining: [slash.slice(0..<slash.count - 2), "3A"]) : ":"
        }
    }

    /// Whether the link leads to that URL's origin. A WebSocket's origin is that of its handshake.
    /// - Parameter isPageSecure: Whether the text came over TLS, which decides the scheme of a link that has none.
    func leads(to url: HTTPURL, isPageSecure: Bool) -> Bool {
        let isSecure = scheme == "wss" || scheme == "https" || scheme == nil && isPageSecure
        let defaultPort = isSecure ? 443 : 80
        return host == url.host && isSecure == url.isSecure && statedPort ?? defaultPort == url.port
    }

    /// Whether the URL is the name of an XML namespace, which nobody follows and parsers compare.
    var namesNamespace: Bool {
        var start = range.lowerBound
        guard start > 7, text[start - 1].isOne(of: "\"'"), text[start - 2] == .equals else { return false }
        start -= 2
        while start > 0, text[start - 1].isWord || text[start - 1].isOne(of: ":.") { start -= 1 }
        return text.hasPrefix("xmlns", at: start)
    }

    /// Returns where `path` ends in the text, if the link's path starts with those whole segments.
    func end(ofPath path: Bytes) -> Int? {
        var offset = authorityRange.upperBound
        guard !path.isEmpty else { return offset }
        for byte in path {
            if offset < text.count, text[offset] == byte {
                offset += 1
            } else if let character = text.character(at: offset), character.byte == byte {
                offset = character.end
            } else {
                return nil
            }
        }
        guard let next = text.character(at: offset)?.byte else { return offset }
        return next.isSpace || next.isOne(of: "/?#\"'<>\\") ? offset : nil
    }

    /// Replaces the link's origin, and its path up to `end`, in the link's own spelling. A user name stays.
    func splice(through end: Int, isSecure: Bool, authorityAndPath: String) -> Splice {
        var newScheme = ""
        if let scheme { newScheme = (scheme.hasPrefix("ws") ? "ws" : "http") + (isSecure ? "s" : "") }
        let middle = text.slice(schemeRange.upperBound..<authorityRange.lowerBound)
        let rest = Bytes(authorityAndPath).replacingAll(":", with: colon).replacingAll("/", with: slash)
        return Splice(range.lowerBound..<end, with: Bytes(joining: [Bytes(newScheme), middle, rest]))
    }

    private static func authority(in text: Bytes, from start: Int) -> (String, Int?, Range<Int>)? {
        var hostStart = start
        var offset = start
        var decoded: [UInt8] = []
        // This holds where each decoded byte ends in the text.
        var ends: [Int] = []
        while offset - start < authorityLimit, let (byte, end) = text.character(at: offset) {
            let isInBrackets = decoded.first == UInt8(ascii: "[")
            let isBracket = decoded.isEmpty ? byte == UInt8(ascii: "[") : byte == UInt8(ascii: "]") && isInBrackets
            if byte == UInt8(ascii: "@") {
                (decoded, ends, hostStart) = ([], [], end)
            } else if byte.isWord || byte == .dot || byte == .colon || isBracket {
                decoded.append(byte)
                ends.append(end)
            } else {
                break
            }
            offset = end
        }
        // A full stop or a colon at the end belongs to the sentence around the URL.
        while decoded.last == .dot || decoded.last == .colon { decoded.removeLast() }
        guard let (host, port) = HTTPURL.hostAndPort(Bytes(decoded)) else { return nil }
        return (host, port, hostStart..<ends[decoded.count - 1])
    }
}
