import CassetteCore

/// A place in the file being imported. Lines are counted only for an error, as that takes a pass over the text.
enum Place: Sendable {
    case offset(Int)
    /// Lines and columns count from 1.
    case line(Int, column: Int)
}

/// What is wrong with the file being imported, and where.
struct ImportError: Error {
    let message: String
    let place: Place

    init(_ message: String, at place: Place) {
        self.message = message
        self.place = place
    }

    func located(in path: String, text: Bytes) -> CassetteError {
        switch place {
        case .offset(let offset):
            CassetteError(.badInput, message, at: FilePosition(path: path, text: text, offset: offset))
        case .line(let line, let column):
            CassetteError(.badInput, message, at: FilePosition(path: path, line: line, column: column))
        }
    }
}
