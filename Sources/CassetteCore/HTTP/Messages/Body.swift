/// A message body. If it was read from a cassette, it stays a range of the file until its bytes are needed.
package struct Body: Sendable {
    /// One event of a stream, and the time since the event before it, or since the head.
    package struct Chunk: Equatable, Sendable {
        package var milliseconds: Int
        package var bytes: Bytes
        /// The request that the event followed when it was recorded.
        package var awaited: AwaitedRequest?

        package init(milliseconds: Int, bytes: Bytes) {
            self.milliseconds = milliseconds
            self.bytes = bytes
        }
    }

    enum Storage {
        case bytes(Bytes)
        /// It holds the JSON as the file spells it, and the layout that restores the original white space.
        case json(Bytes, JSONLayout)
        /// It holds a JSON string, or an array of strings to join.
        case text(JSONValue)
        case file(name: String, Bytes)
        case chunks([Chunk])
    }

    let storage: Storage
    /// The protobuf type that a `proto` rule gives the body. It is not stored.
    package private(set) var messageType: ProtoMessageType?

    package init(_ bytes: Bytes = Bytes()) {
        storage = .bytes(bytes)
    }

    package init(chunks: [Chunk]) {
        storage = .chunks(chunks)
    }

    init(storage: Storage) {
        self.storage = storage
    }

    /// The bytes are computed on each use, so keep the result if you need it twice.
    package var bytes: Bytes {
        switch storage {
        case .bytes(let bytes), .file(_, let bytes): bytes
        case .json(let tokens, let layout): layout.render(tokens)
        case .text(let value): value.kind == .string ? value.content : Bytes(joining: value.elements.map(\.content))
        case .chunks(let chunks): Bytes(joining: chunks.map(\.bytes))
        }
    }

    package var chunks: [Chunk]? {
        if case .chunks(let chunks) = storage { chunks } else { nil }
    }

    /// The side file that the body was read from, relative to its cassette.
    package var sideFile: String? {
        if case .file(let name, _) = storage { name } else { nil }
    }

    package var isEmpty: Bool {
        if case .json = storage { false } else { bytes.isEmpty }
    }

    func typed(as type: ProtoMessageType?) -> Body {
        var copy = self
        copy.messageType = type
        return copy
    }

    /// The same body, with its bytes computed once.
    package var loaded: Body {
        switch storage {
        case .json, .text: Body(bytes)
        case .bytes, .file, .chunks: self
        }
    }

    /// The body with splices applied to `bytes`. A stream keeps its events and their times.
    package func applying(_ splices: [Splice]) -> Body {
        guard !splices.isEmpty else { return self }
        guard var chunks else { return Body(bytes.applying(splices)) }
        var pending = splices.sorted { $0.range.lowerBound < $1.range.lowerBound }[...]
        var start = 0
        for position in chunks.indices {
            let whole = 0..<chunks[position].bytes.count
            let inside = pending.prefix { $0.range.lowerBound < start + whole.count }
            chunks[position].bytes = chunks[position].bytes.applying(
                inside.map { splice in
                    // A splice that spans events puts its text in the first, and empties its part of the others.
                    let range = splice.range.shifted(by: -start)
                    return Splice(range.clamped(to: whole), with: range.lowerBound < 0 ? "" : splice.replacement)
                })
            start += whole.count
            pending = pending.drop { $0.range.upperBound <= start && $0.range.lowerBound < start }
        }
        return Body(chunks: chunks)
    }
}

extension Body: Equatable {
    /// Bodies are equal when their bytes are, however they are stored.
    package static func == (left: Body, right: Body) -> Bool {
        left.bytes == right.bytes
    }
}
