/// JSON to be written, with keys in the order given.
package enum JSONOutput: Sendable {
    case text(Bytes)
    /// Valid JSON whose tokens are kept and whose white space is replaced.
    case tokens(Bytes)
    /// Valid JSON that is copied as it is.
    case verbatim(Bytes)
    case array([JSONOutput])
    /// A member whose value is nil is left out.
    case members([(key: String, value: JSONOutput?)])

    package static let null: JSONOutput = .verbatim("null")

    package static func string(_ text: String) -> JSONOutput { .text(Bytes(text)) }
    package static func strings(_ texts: [String]) -> JSONOutput { .array(texts.map(string)) }
    package static func integer(_ number: Int) -> JSONOutput { .verbatim(Bytes(String(number))) }
    package static func boolean(_ flag: Bool) -> JSONOutput { .verbatim(flag ? "true" : "false") }

    package static func object(_ members: KeyValuePairs<String, JSONOutput?>) -> JSONOutput {
        .members(members.map { ($0.key, $0.value) })
    }

    /// The same value on one line, whatever the layout around it is.
    var onOneLine: JSONOutput { .verbatim(rendered(JSONLayout(isSpaced: true))) }

    package func rendered(_ layout: JSONLayout = .standard) -> Bytes {
        var output: [UInt8] = []
        append(to: &output, layout: layout, depth: 0)
        if layout.hasFinalNewline { output.append(text: layout.newline) }
        return Bytes(output)
    }

    func append(to output: inout [UInt8], layout: JSONLayout, depth: Int) {
        func appendList<Item>(_ items: [Item], _ opener: UInt8, _ appendItem: (Item, inout [UInt8]) -> Void) {
            output.append(opener)
            for (position, item) in items.enumerated() {
                if position > 0 { output.append(text: layout.isSpaced ? ", " : ",") }
                layout.breakLine(depth: depth + 1, in: &output)
                appendItem(item, &output)
            }
            if !items.isEmpty { layout.breakLine(depth: depth, in: &output) }
            output.append(opener + 2)
        }
        switch self {
        case .text(let text):
            output.append(.quote)
            JSONString.appendEscaped(text, to: &output)
            output.append(.quote)
        case .tokens(let json):
            layout.append(json, depth: depth, to: &output)
        case .verbatim(let json):
            output.append(json)
        case .array(let elements):
            appendList(elements, UInt8(ascii: "[")) { $0.append(to: &$1, layout: layout, depth: depth + 1) }
        case .members(let members):
            appendList(members.filter { $0.value != nil }, UInt8(ascii: "{")) { member, output in
                Self.string(member.key).append(to: &output, layout: layout, depth: depth)
                output.append(text: layout.colon)
                member.value?.append(to: &output, layout: layout, depth: depth + 1)
            }
        }
    }
}
