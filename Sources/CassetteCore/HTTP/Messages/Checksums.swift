extension Header {
    /// Words in the names of headers that carry a digest of the body, and the algorithms that each may mean.
    private static let checksumWords: [(word: Bytes, digests: [Digest])] = [
        ("crc32c", [.crc32c]), ("crc32", [.crc32]), ("crc64", [.crc64nvme]), ("md5", [.md5]), ("sha256", [.sha256]),
        ("sha1", [.sha1]),
        ("x-goog-hash", [.crc32c, .md5]), ("digest", [.sha256, .sha1, .md5, .crc32c]), ("content-hash", [.sha256]),
    ]

    /// The algorithms that the header may hold a digest of the body in. It is empty for any other header.
    package var checksumDigests: [Digest] {
        guard Bytes.borrowing(name, Self.mayHaveChecksumWord) else { return [] }
        let folded = Bytes(name.lowercased())
        // The digest of an encryption key or of an SQS message is not one of the body.
        guard folded.find("key") == nil else { return [] }
        return Self.checksumWords.first { folded.find($0.word) != nil }?.digests ?? []
    }

    /// Every word has a digit, or the `st` of "digest" or the `sh` of "hash". This rules out most headers quickly.
    private static func mayHaveChecksumWord(_ name: Bytes) -> Bool {
        name.withPointer { base, count in
            var at = 1
            while at < count {
                if base[at].isDigit || base[at - 1].isOne(of: "sS") && base[at].isOne(of: "tThH") { return true }
                at += 1
            }
            return false
        }
    }

    /// Whether it is defined as a digest of the body as that is sent. Any other may be one of a commit or of a file.
    var isDigestOfSentBytes: Bool { ResponseHeaders.digestsOfSentBytes.starts(name) && !checksumDigests.isEmpty }

    /// The header with each digest of the old body replaced by that of the new one.
    func updatingChecksum(from before: Bytes, to after: Bytes) -> Header {
        var updated = self
        for digest in checksumDigests {
            let old = Self.spellings(of: digest.of(before))
            guard let index = old.firstIndex(where: value.includes) else { continue }
            updated.value = updated.value.replacing(old[index], with: Self.spellings(of: digest.of(after))[index])
        }
        return updated
    }

    func holdsChecksum(of body: Bytes) -> Bool {
        checksumDigests.contains { digest in Self.spellings(of: digest.of(body)).contains(where: value.includes) }
    }

    /// A digest in base64, in hexadecimal of both cases, and, if it is short, as a decimal number.
    private static func spellings(of digest: Bytes) -> [String] {
        let hexadecimal = digest.map { String(256 + Int($0), radix: 16).dropFirst() }.joined()
        let decimal = digest.count <= 8 ? [String(digest.bigEndianValue)] : []
        return [digest.base64Encoded.string, hexadecimal, hexadecimal.uppercased()] + decimal
    }
}

extension HTTPMessage {
    /// Gives the message another body, and keeps its checksum headers true.
    ///
    /// Each digest of the old body is replaced by that of the new one. A response loses a header that should hold one
    /// and does not, since it cannot be brought up to date.
    package mutating func replaceBody(with new: Body) {
        defer { body = new.typed(as: body.messageType) }
        if headers["X-Amz-Decoded-Content-Length"] != nil, let chunks = AWSChunks(new.bytes) {
            headers["X-Amz-Decoded-Content-Length"] = String(chunks.content.count)
        }
        guard headers.contains(where: { !$0.checksumDigests.isEmpty }) else { return }
        let before = body.bytes
        let after = new.bytes
        guard before != after else { return }
        headers.all = headers.all.compactMap { header in
            let updated = header.updatingChecksum(from: before, to: after)
            return updated != header || !header.isDigestOfSentBytes || Self.side == .request ? updated : nil
        }
    }

    /// Removes the checksum headers that hold no digest of the body.
    package mutating func removeStaleChecksums() {
        let body = body
        headers.all.removeAll { header in header.isDigestOfSentBytes && !header.holdsChecksum(of: body.bytes) }
    }
}

extension Headers {
    package mutating func removeDigestsOfSentBytes() {
        all.removeAll(where: \.isDigestOfSentBytes)
    }
}
