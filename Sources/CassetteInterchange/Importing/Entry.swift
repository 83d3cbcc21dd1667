import CassetteCore

/// One exchange as another tool wrote it down, before anything in it is believed.
struct Entry {
    struct Message {
        var headers: Headers = Headers()
        var body: Bytes = Bytes()
        /// Whether the file says that there was a body, whatever it holds of it.
        var hadBody: Bool = false
        /// Whether the tool turned the body into UTF-8, whatever charset it came in.
        var isTranscoded: Bool = false
        /// Where the file can be read in two ways.
        var warnings: [String] = []
    }

    let place: Place
    var method: String
    var url: Bytes
    var request: Message = Message()
    /// 0 if no response came.
    var status: Int = 0
    var response: Message = Message()
    var error: TransportError?
    var milliseconds: Int?
    /// When the request was sent, in a format whose entries may be out of order.
    var started: Date?
    var note: String?
    var warnings: [String] = []
    /// Set for an entry that `cassette export` wrote.
    var extras: HARExtras?
}

/// What one file of another tool holds.
struct Archive {
    /// As the summary names it.
    let format: String
    var entries: [Entry]
    var rules: Rules = Rules()
    var marks: SecretMarks?
    var warnings: [String] = []

    /// The indices of the entries in the order of sending. One with no time stays behind the one before it.
    var order: [Int] {
        var latest = Date.distantPast
        let times = entries.map { entry in
            latest = entry.started ?? latest
            return latest
        }
        return entries.indices.sorted { (times[$0], $0) < (times[$1], $1) }
    }
}
