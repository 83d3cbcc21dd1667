import CassetteCore

extension Node {
    /// The value as JSON. YAML scalars are read as PyYAML reads them, except that a date stays text.
    var asJSON: JSONOutput {
        if let json { return .tokens(json.raw) }
        switch shape {
        case .null: return .null
        case .list: return .array(elements.map(\.asJSON))
        case .map: return .members(members.map { ($0.name, $0.value.asJSON) })
        case .scalar: return literal.map(JSONOutput.verbatim) ?? .text(scalar ?? "")
        }
    }

    private var literal: Bytes? {
        guard case .yaml(let node) = self, node.isBare else { return nil }
        if ["true", "false"].contains(node.text.string.lowercased()) { return Bytes(node.text.string.lowercased()) }
        guard (try? JSONValue(parsing: node.text))?.kind == .number else { return nil }
        // In YAML 1.1, a number with an exponent needs a point and a sign, so `1e5` is text.
        guard let exponent = node.text.firstIndex(where: { $0.isOne(of: "eE") }) else { return node.text }
        return node.text.find(.dot) != nil && node.text[exponent + 1].isOne(of: "+-") ? node.text : nil
    }
}
