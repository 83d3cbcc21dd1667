import CassetteCore
import CassetteServer

/// Undoes a `Content-Encoding` as the body arrives. Its memory use does not depend on how far the body expands.
package final class BodyDecoder {
    enum Failure: Error {
        case corrupt(coding: String)
        case tooLarge
    }

    private struct Stage {
        let coding: String
        let decompressor: any Decompressor
        let output: ReadBuffer = ReadBuffer(size: 64 << 10)
        var written: Int = 0
    }

    private var stages: [Stage] = []
    private var hasInput: Bool = false

    /// Fails unless every coding can be undone.
    /// - Parameter codings: The names in lower case, in the order that they were applied.
    init?(codings: [String]) {
        guard codings.count <= 4 else { return nil }
        for coding in codings.reversed() where coding != "identity" && !coding.isEmpty {
            let decompressor: (any Decompressor)? =
                switch coding {
                case "gzip", "x-gzip": Inflater(isGzip: true)
                case "deflate": Inflater(isGzip: false)
                case "br": BrotliDecompressor()
                case "zstd": ZstdDecompressor()
                default: nil
                }
            guard let decompressor else { return nil }
            stages.append(Stage(coding: coding, decompressor: decompressor))
        }
    }

    var changesBytes: Bool { !stages.isEmpty }
    /// An empty body is whole under any coding.
    var isComplete: Bool { !hasInput || stages.allSatisfy(\.decompressor.isAtEnd) }

    /// Decodes the next piece of the body, and passes the result to `receive`.
    /// - Parameter limit: The largest size that any one coding may expand to.
    /// - Returns: False as soon as `receive` returns false.
    func decode(_ bytes: Bytes, limit: Int, stage index: Int = 0, to receive: (Bytes) -> Bool) throws(Failure) -> Bool {
        guard !bytes.isEmpty else { return true }
        guard index < stages.count else { return receive(bytes) }
        hasInput = true
        let stage = stages[index]
        var rest = bytes
        while true {
            let step = rest.withPointer {
                stage.decompressor.step(UnsafeBufferPointer(start: $0, count: $1), into: stage.output.memory)
            }
            guard let (read, written) = step, read > 0 || written > 0 || rest.isEmpty else {
                throw .corrupt(coding: stage.coding)
            }
            stages[index].written += written
            guard stages[index].written <= limit else { throw .tooLarge }
            rest = rest.slice(from: read)
            let piece = Bytes([UInt8](stage.output.first(written)))
            guard try decode(piece, limit: limit, stage: index + 1, to: receive) else { return false }
            if rest.isEmpty, written < stage.output.memory.count || stage.decompressor.isAtEnd { return true }
        }
    }
}

extension BodyDecoder {
    private static let available: [String] = ["gzip", "deflate", "br", "zstd", "identity", "x-gzip"].filter {
        BodyDecoder(codings: [$0]) != nil
    }

    /// Removes from an `Accept-Encoding` the codings that this build cannot undo, because such a body could not be
    /// redacted. It returns nil if there is nothing to remove.
    static func narrowing(_ offer: String) -> String? {
        let members = offer.utf8.split(separator: .comma).map { String(decoding: $0, as: UTF8.self).trimmed }
        let kept = members.filter { member in
            available.contains(where: (member.cut(at: .semicolon)?.before.trimmed ?? member).equalsIgnoringCase)
        }
        return kept.count == members.count ? nil : kept.isEmpty ? "identity" : kept.joined(separator: ", ")
    }

    /// Decodes a complete body. It returns nil if a coding is unknown, or the bytes are not a whole compressed stream.
    /// - Throws: If it expands past `limit`.
    package static func decode(whole bytes: Bytes, codings: [String], limit: Int) throws -> Bytes? {
        guard let decoder = BodyDecoder(codings: codings) else { return nil }
        var decoded: [UInt8] = []
        do throws(Failure) {
            _ = try decoder.decode(bytes, limit: limit) {
                decoded.append($0)
                return true
            }
        } catch {
            guard case .tooLarge = error else { return nil }
            throw CassetteError(.badInput, "a body expands past the limit of \(byteCount(limit)) (--max-body)")
        }
        return decoder.isComplete ? Bytes(decoded) : nil
    }
}
