/// The parts of a language model's chat message. The model chooses each time which of them it fills.
enum ModelOutput {
    /// The exact keys of OpenAI's chat format, and of those that copy it.
    private static let parts: [String] = ["content", "tool_calls", "refusal", "reasoning", "reasoning_content"]

    /// The keys that the new messages leave null or out only because the model has answered with other parts.
    static func unusedKeys(old: [JSONValue], new: [JSONValue]) -> Set<Bytes> {
        guard old.allSatisfy(isFromModel), new.allSatisfy(isFromModel) else { return [] }
        let before = filledParts(of: old)
        let after = filledParts(of: new)
        guard !after.isEmpty else { return [] }
        let oldKeys = old.allKeys
        let newKeys = new.allKeys
        // With a new field, the part may have moved there.
        guard newKeys.subtracting(oldKeys).isSubset(of: ["tool_calls"]) else { return [] }
        let nulled = before.subtracting(after).filter { part in new.allSatisfy { $0[part]?.kind == .null } }
        // A part's details, such as `reasoning_details`, go with it.
        let details = oldKeys.subtracting(newKeys).filter { key in nulled.contains { key.hasPrefix("\($0)_") } }
        let hasTextForCalls = !newKeys.contains("tool_calls") && after.subtracting(before).contains("content")
        return details.union(nulled.map { Bytes($0) }).union(hasTextForCalls ? ["tool_calls"] : [])
    }

    private static func isFromModel(_ object: JSONValue) -> Bool { object["role"]?.string == "assistant" }

    private static func filledParts(of messages: [JSONValue]) -> Set<String> {
        Set(parts).filter { part in messages.compactMap { $0[part] }.contains(where: isFilled) }
    }

    private static func isFilled(_ part: JSONValue) -> Bool {
        let emptySpellings: [Bytes] = ["null", "\"\"", "[]", "{}"]
        return !emptySpellings.contains(part.raw)
    }
}
