/// A failure that is shown to a person: what was found, where, and what to do.
package struct CassetteError: LocalizedError, CustomStringConvertible, Sendable {
    package enum Kind: Sendable {
        /// The usage was wrong, or a file could not be read.
        case badInput
        /// Recording, verifying or saving was not possible.
        case couldNotRun
    }

    package let kind: Kind
    package let message: String
    package let position: FilePosition?

    package init(_ kind: Kind, _ message: String, at position: FilePosition? = nil) {
        self.kind = kind
        self.message = message
        self.position = position
    }

    package var description: String { position.map { "\($0): \(message)" } ?? message }
    package var errorDescription: String? { description }
}

/// A place in a text file. Lines and columns count from 1.
package struct FilePosition: CustomStringConvertible, Sendable, Equatable {
    package let path: String
    package let line: Int
    package let column: Int

    package init(path: String, line: Int, column: Int) {
        self.path = path
        self.line = line
        self.column = column
    }

    package init(path: String, text: Bytes, offset: Int) {
        var lines = LineCounter(text)
        let line = lines.line(at: min(offset, text.count))
        let before = text.slice(lines.lineStart..<max(lines.lineStart, min(offset, text.count))).droppingByteOrderMark
        self.init(path: path, line: line, column: before.string.unicodeScalars.count + 1)
    }

    package var description: String { "\(path):\(line):\(column)" }
}
