import CassetteCore

/// The parts of a language model's chat message. The model chooses each time which of them it fills.
enum ModelOutput {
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

    /// Grades again the loss of what an answer has only when the model has thought, cited, or hit a cache.
    static func excusingOptionalParts(in changes: [Change], of recorded: HTTPResponse) -> [Change] {
        let losses = changes.indices.filter { index in
            let change = changes[index]
            return change.severity > .values && [.removed, .missing, .nulled].contains(change.kind)
                && (change.field.part == .body || change.field.part == .events)
                && isOptionalPart(change, among: changes)
        }
        guard !losses.isEmpty, recorded.documents.contains(where: { holdsMessage($0.value) }) else { return changes }
        var weighed = changes
        for index in losses { weighed[index].evidence = .otherChatPart }
        return weighed
    }

    private static func isOptionalPart(_ loss: Change, among changes: [Change]) -> Bool {
        guard let name = loss.field.name, loss.field.steps.last == .key(name) else { return false }
        // An API that has sent the part while it was empty does not leave it out for being so.
        if ["0", "[]", "\"\""].contains(loss.old) { return false }
        let object = loss.field.steps.dropLast()
        let arrivals = changes.filter { $0.kind == .added && $0.field.steps.dropLast() == object }.compactMap(
            \.field.name)
        // With a new field beside it, the part may have moved there, unless that field is another part.
        if arrivals.isEmpty { return DriftWords.optionalModelParts.occurs(in: name) }
        return (arrivals + [name]).allSatisfy(DriftWords.alternativeModelParts.contains)
    }

    private static func holdsMessage(_ value: JSONValue) -> Bool {
        let role = value["role"]?.string
        return role == "assistant" || role == "model" || value.childrenByStep.contains { holdsMessage($0.value) }
    }

    private static func isFromModel(_ object: JSONValue) -> Bool { object["role"]?.string == "assistant" }

    private static func filledParts(of messages: [JSONValue]) -> Set<String> {
        Set(DriftWords.chatParts).filter { part in messages.compactMap { $0[part] }.contains(where: isFilled) }
    }

    private static func isFilled(_ part: JSONValue) -> Bool {
        let emptySpellings: [Bytes] = ["null", "\"\"", "[]", "{}"]
        return !emptySpellings.contains(part.raw)
    }
}
