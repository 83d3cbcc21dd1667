import CassetteCore

/// One exchange as another tool wrote it, before it is validated.
struct Entry {
    struct Message {
        var headers: Headers = Headers()
        var body: Bytes = Bytes()
        /// Whether the file says that there was a body, even if the file does not hold it.
        var hadBody: Bool = false
        /// Whether the tool turned the body into UTF-8, whatever charset it came in.
        var isTranscoded: Bool = false
        /// Warnings about anything in the message that can be read in two ways.
        var warnings: [String] = []

        /// Warns if the message has no body, and the file has content under a key that may be a body's.
        mutating func warnOfKeys(in fields: Fields, otherThan known: Set<String>) {
            guard body.isEmpty, let key = fields.firstKey(otherThan: known) else { return }
            warnings.append(
                "\"\(key.shortened(to: 60).printable)\" is not a key that we know; if it holds a body, that is lost")
        }
    }

    let place: Place
    var method: String
    var url: Bytes
    var request: Message = Message()
    /// It is nil if no response came.
    var status: Int?
    var response: Message = Message()
    var error: TransportError?
    var milliseconds: Int?
    /// When the request was sent, in a format whose entries may be out of order.
    var started: Date?
    var note: String?
    var warnings: [String] = []
    /// It is set only for an entry that `cassette export` wrote.
    var extras: HARExtras?
}

/// What one file of another tool holds.
struct Archive {
    /// The name of the format, as the summary prints it.
    let format: String
    var entries: [Entry]
    var rules: Rules = Rules()
    var marks: SecretMarks?
    var isOwnExport: Bool = false
    var warnings: [String] = []

    /// The indices of the entries in the order that they were sent. An entry with no time stays after the one before
    /// it.
    var order: [Int] {
        var latest = Date.distantPast
        let times = entries.map { entry in
            latest = entry.started ?? latest
            return latest
        }
        return entries.indices.sorted { (times[$0], $0) < (times[$1], $1) }
    }
}
