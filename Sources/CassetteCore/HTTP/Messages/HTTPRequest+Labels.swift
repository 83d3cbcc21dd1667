extension HTTPRequest {
    /// The headers that describe the body so wrongly that no server could read it, each with what is wrong.
    var wrongLabels: [(name: String, fault: String)] {
        guard headers.contains(where: { $0.mayLabelBodyWrongly }) else { return [] }
        let bytes = body.bytes
        var found: [(name: String, fault: String)] = []
        if let coding = headers.list("Content-Encoding").last, Self.lacksMark(of: coding, bytes) {
            found.append(("content-encoding", "the body is not in that coding"))
        }
        if headers["Content-Encoding"] == nil, let fault = faultOfContentType(bytes) {
            found.append(("content-type", fault))
        }
        for header in headers.all where !header.checksumDigests.isEmpty && !header.holdsChecksum(of: bytes) {
            found.append((header.name.lowercased(), "it is not the checksum of the body"))
        }
        return found
    }

    private func faultOfContentType(_ bytes: Bytes) -> String? {
        guard !bytes.isEmpty else { return nil }
        if headers.mediaType?.hasPrefix("multipart/") == true {
            guard let boundary = headers.contentTypeParameter("boundary") else { return "it names no boundary" }
            return bytes.find("--\(boundary)--") == nil ? "the body does not have that boundary" : nil
        }
        let charset = headers.contentTypeParameter("charset")?.lowercased() ?? ""
        let isWide = charset.hasPrefix("utf-16") || charset.hasPrefix("utf-32")
        return isWide && bytes.isText ? "the body is not in that charset" : nil
    }

    private static func lacksMark(of coding: String, _ bytes: Bytes) -> Bool {
        guard !bytes.isEmpty else { return false }
        switch coding {
        case "gzip", "x-gzip": return !bytes.hasPrefix(Bytes([0x1F, 0x8B]))
        case "zstd": return !bytes.hasPrefix(Bytes([0x28, 0xB5, 0x2F, 0xFD]))
        // These have no mark, but compressed bytes are never JSON.
        case "deflate", "br": return JSONValue(container: bytes) != nil
        default: return false
        }
    }
}

extension Header {
    /// A quick test that rules most requests out.
    fileprivate var mayLabelBodyWrongly: Bool {
        if isNamed("Content-Type") { return value.includes(byte: .semicolon) || value.includes("ultipart") }
        return isNamed("Content-Encoding") || !checksumDigests.isEmpty
    }
}
