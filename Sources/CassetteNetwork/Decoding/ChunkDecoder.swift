import CassetteCore

/// Undoes the chunks of a response as they arrive (RFC 9112, section 7.1).
///
/// libcurl is not left to do this. From 8.5 on it finds the chunks behind another transfer coding only if it may undo
/// that one too, and it then takes a gzip body that is cut short for a whole one.
package struct ChunkDecoder {
    package enum Event: Equatable {
        case data(Bytes)
        case trailer(Bytes)
        /// Nothing more can be read after this.
        case malformed
    }

    private enum Stage: Equatable {
        case size, chunkEnd, trailer, complete
        /// That many bytes of the chunk are still to come.
        case data(Int)
    }

    private var stage: Stage = .size
    private var input: Bytes = Bytes()

    package init() {}

    /// Whether the last chunk and the trailers have come.
    package var isComplete: Bool { stage == .complete }

    package mutating func append(_ bytes: Bytes) {
        input = input.isEmpty ? bytes : Bytes(joining: [input, bytes])
    }

    /// The next event, or nil if more bytes are needed or the body is complete.
    package mutating func next() -> Event? {
        while !input.isEmpty, !isComplete {
            if case .data(let remaining) = stage {
                let piece = input.slice(from: 0, to: min(remaining, input.count))
                input = input.slice(from: piece.count)
                stage = piece.count < remaining ? .data(remaining - piece.count) : .chunkEnd
                return .data(piece)
            }
            guard let end = input.find(.lineFeed) else { return input.count > Limits.requestHead ? .malformed : nil }
            let line = input.slice(from: 0, to: end).trimmed
            input = input.slice(from: end + 1)
            if let event = read(line) { return event }
        }
        return nil
    }

    private mutating func read(_ line: Bytes) -> Event? {
        switch stage {
        case .size:
            let digits = line.slice(from: 0, to: line.skip(from: 0) { $0.hexValue != nil })
            guard let size = Int(digits.string, radix: 16) else { return .malformed }
            stage = size == 0 ? .trailer : .data(size)
        case .chunkEnd:
            guard line.isEmpty else { return .malformed }
            stage = .size
        default:
            guard line.isEmpty else { return .trailer(line) }
            stage = .complete
        }
        return nil
    }
}
