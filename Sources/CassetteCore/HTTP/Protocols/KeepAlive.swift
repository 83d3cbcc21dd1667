/// The events and messages that only keep a connection open.
package enum KeepAlive {
    /// The type of an unnamed event that is empty, or only a word such as `ping`.
    package static let type: String = "ping"

    /// A longer text is not read, since no name of a keep-alive is that long.
    private static let longestText: Int = 16

    package static func isType(_ type: String) -> Bool { DriftWords.keepAlives.contains(type) }

    /// Whether a client sends the message by its own timer, or in answer to such a message.
    package static func isHeartbeat(_ message: Message) -> Bool {
        guard message.isData else { return message.kind == .ping }
        if isType(message.type) { return !message.bytes.isEmpty }
        let text = message.bytes.count <= longestText ? message.bytes.string : ""
        return DriftWords.keepAliveAnswers.contains(message.tag ?? text)
    }

    package static func isText(_ text: Bytes) -> Bool {
        guard text.count <= longestText else { return false }
        let word = text.slice(text.unquoting(text.trimming(0..<text.count)))
        return word.isEmpty || isType(word.string)
    }
}
