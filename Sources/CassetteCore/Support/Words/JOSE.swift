/// How the tokens of JOSE look: JWTs, which are signed, and JWEs, which are encrypted.
enum JOSE {
    /// The base64 of a JSON object starts with one of these, by whether a quote, a space or a line end follows its brace.
    static let starts: [Bytes] = ["eyJ", "eyA", "ewo", "ew0"]

    static func startsObject(in text: Bytes, at offset: Int) -> Bool {
        starts.contains { text.hasPrefix($0, at: offset) }
    }
}
