import CassetteCore
import CassetteServer

/// Cuts the data of a gRPC call into messages, and undoes their compression so that they can be read and redacted.
final class GRPCReader {
    /// The coding that is undone. It is nil if there is none, or if this build does not know it.
    private let coding: String?
    private let limit: Int
    private var pending: [UInt8] = []

    /// - Parameter headers: They lose `grpc-encoding` if the messages come out without it.
    init(undoingCodingOf headers: inout Headers, limit: Int) {
        self.limit = limit
        coding = headers["grpc-encoding"].flatMap { BodyDecoder(codings: [$0]) == nil ? nil : $0 }
        guard coding != nil else { return }
        headers = headers.removing("grpc-encoding", "Content-Length")
    }

    var isBetweenMessages: Bool { pending.isEmpty }

    /// The messages that these bytes complete, each with its prefix.
    func read(_ bytes: Bytes) throws(HTTPError) -> [Bytes] {
        pending.append(bytes)
        var messages: [Bytes] = []
        var start = 0
        defer { pending.removeFirst(start) }
        while let size = GRPC.frameSize(in: pending, at: start) {
            guard size - GRPC.prefixSize <= limit else { throw tooLarge }
            guard start + size <= pending.count else { break }
            messages.append(try decoded(Bytes(Array(pending[start..<start + size]))))
            start += size
        }
        return messages
    }

    private var tooLarge: HTTPError {
        HTTPError(413, "a gRPC message is larger than the limit of \(byteCount(limit)); raise --max-body")
    }

    private func decoded(_ frame: Bytes) throws(HTTPError) -> Bytes {
        guard frame[0] == 1, let coding else { return frame }
        let message: Bytes?
        do {
            message = try BodyDecoder.decode(whole: frame.slice(from: GRPC.prefixSize), codings: [coding], limit: limit)
        } catch {
            throw tooLarge
        }
        guard let message else { throw HTTPError(400, "a gRPC message is not the \(coding) that grpc-encoding says") }
        return GRPC.frame(message)
    }
}
