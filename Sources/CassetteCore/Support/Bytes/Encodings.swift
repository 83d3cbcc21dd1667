extension Bytes {
    /// Decodes each `%XX`. A stray `%` stays, as it does in browsers.
    package func percentDecoded(plusIsSpace: Bool = false) -> Bytes {
        guard find(.percent) != nil || plusIsSpace && find(.plus) != nil else { return self }
        var decoded: [UInt8] = []
        var at = 0
        while at < count {
            if let byte = percentEscape(at: at) {
                decoded.append(byte)
                at += 3
            } else {
                decoded.append(plusIsSpace && self[at] == .plus ? .space : self[at])
                at += 1
            }
        }
        return Bytes(decoded)
    }

    func percentEscape(at offset: Int) -> UInt8? {
        guard offset + 2 < count, self[offset] == .percent,
            let high = self[offset + 1].hexValue, let low = self[offset + 2].hexValue
        else { return nil }
        return high << 4 | low
    }

    /// Encodes each byte that `keeping` rejects: by default, all but the unreserved characters of RFC 3986.
    package func percentEncoded(keeping: (UInt8) -> Bool = { $0.isWord || $0.isOne(of: ".~") }) -> Bytes {
        guard skip(from: 0, while: keeping) < count else { return self }
        let digits: Bytes = "0123456789ABCDEF"
        return Bytes(flatMap { keeping($0) ? [$0] : [.percent, digits[Int($0 >> 4)], digits[Int($0 & 15)]] })
    }

    /// Without the characters that would end a cookie's value.
    var cookieEncoded: Bytes { percentEncoded { $0 > .space && $0 != .semicolon } }

    package var base64Encoded: Bytes { Bytes(data.base64EncodedData()) }

    package var base64URLEncoded: Bytes {
        Bytes(base64Encoded.filter { $0 != .equals }.map { $0 == .plus ? .hyphen : $0 == .slash ? .underscore : $0 })
    }

    /// Base64 in the alphabet of another text, and with padding unless that shows that it goes without.
    func base64Encoded(like other: Bytes) -> Bytes {
        let isURLSafe = other.contains { $0.isOne(of: "-_") }
        let isPadded = other.last == .equals || !isURLSafe && other.count.isMultiple(of: 4)
        let bare = isURLSafe ? base64URLEncoded : Bytes(base64Encoded.filter { $0 != .equals })
        let padding = [UInt8](repeating: .equals, count: isPadded ? (4 - bare.count % 4) % 4 : 0)
        return Bytes(joining: [bare, Bytes(padding)])
    }

    /// Reads base64 or base64url, with or without padding and line breaks.
    package var base64Decoded: Bytes? {
        if let data = Data(base64Encoded: data) { return Bytes(data) }
        // Wrapped base64 may be a large body, and this way is many times faster than going byte by byte.
        if find(.lineFeed) != nil {
            return Bytes(joining: ranges(separatedBy: .lineFeed).map { slice(trimming($0)) }).base64Decoded
        }
        var standard = filter { !$0.isSpace }.map { $0 == .hyphen ? .plus : $0 == .underscore ? .slash : $0 }
        while standard.count % 4 != 0 { standard.append(.equals) }
        return Data(base64Encoded: Data(standard)).map { Bytes($0) }
    }
}
