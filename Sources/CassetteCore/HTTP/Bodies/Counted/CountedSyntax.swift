/// What MessagePack and CBOR have in common: each value states its kind, and each container its number of children.
package enum CountedFormat {
    package static let wireTypes: Set<String> = ["string", "binary", "extension"]

    /// Reads values up to the end of the bytes. Several of them are a list.
    static func tree(of source: BodySource, named name: String, read: (_ at: inout Int) -> BodyNode?) -> BodyNode? {
        var values: [BodyNode] = []
        var at = 0
        while at < source.bytes.count {
            guard let value = read(&at) else {
                source.note(problem: "that is not valid \(name), or is deeper than \(Limits.bodyDepth),")
                return nil
            }
            values.append(value)
        }
        return values.count == 1 ? values[0] : .array(values)
    }

    /// A key that is neither text nor a number goes by its bytes in base64.
    static func key(_ node: BodyNode, raw: Bytes, in bytes: Bytes) -> (name: String, form: String?) {
        guard case .value(let range, let spelling) = node, case let text = spelling.decode(bytes.slice(range)),
            text.isUTF8
        else { return (raw.base64Encoded.string, "a key of bytes") }
        return (text.string, spelling.wireType == "string" ? nil : "a key of the type \(spelling.wireType ?? "number")")
    }

    /// The spelling of a number, a boolean or null. A value that is no number takes its place as a string.
    static func literal<Writer: CountedWriter>(_: Writer.Type, decode: @escaping @Sendable (Bytes) -> Bytes) -> Spelling
    {
        Spelling(isLiteral: true, decode: decode) { value, raw in
            guard let number = try? JSONValue(parsing: value), number.kind == .number else {
                return Writer.string(value)
            }
            return Writer.number(number, isFloat: Writer.floatMarkers.contains(raw[0]))
        }
    }
}

/// Writes the values of one such format.
protocol CountedWriter: SendableMetatype {
    static var null: UInt8 { get }
    /// The marker of true follows it.
    static var falseMarker: UInt8 { get }
    static var floatMarkers: ClosedRange<UInt8> { get }

    static func string(_ text: Bytes) -> Bytes
    static func number(_ value: JSONValue, isFloat: Bool) -> Bytes
    static func containerHead(count: Int, isMap: Bool) -> Bytes
}

extension CountedWriter {
    static func encode(_ value: JSONValue) -> Bytes {
        switch value.kind {
        case .null: Bytes([null])
        case .boolean: Bytes([falseMarker + (value.boolean == true ? 1 : 0)])
        case .number: number(value, isFloat: false)
        case .string: string(value.content)
        case .array:
            Bytes(joining: [containerHead(count: value.elements.count, isMap: false)] + value.elements.map(encode))
        case .object:
            Bytes(
                joining: [containerHead(count: value.members.count, isMap: true)]
                    + value.members.flatMap { [string($0.key.content), encode($0.value)] })
        }
    }
}

/// Writes the children of one map or array.
struct CountedSyntax<Writer: CountedWriter>: ContainerSyntax {
    let isMap: Bool
    /// The range of the bytes that state the number of children.
    let head: Range<Int>
    /// The offset after the last child.
    let end: Int
    /// It is false for a container that ends at a marker.
    var statesCount: Bool = true

    func replacing(_ child: BodyContainer.Child, with value: JSONValue, in text: Bytes) -> Splice? {
        var start = child.range.lowerBound
        if case .container(let inner) = child.node, let syntax = inner.syntax as? Self {
            start = syntax.head.lowerBound
        } else if case .value(let range, _) = child.node {
            start = range.lowerBound
        }
        let needsKey = isMap && start == child.range.lowerBound
        let key = needsKey ? Writer.string(Bytes(child.name ?? "")) : ""
        return Splice(start..<child.range.upperBound, with: Bytes(joining: [key, Writer.encode(value)]))
    }

    func adding(_ name: String, value: JSONValue, in _: Bytes) -> Splice? {
        isMap ? Splice(end..<end, with: Bytes(joining: [Writer.string(Bytes(name)), Writer.encode(value)])) : nil
    }

    func stating(count: Int) -> Splice? {
        statesCount ? Splice(head, with: Writer.containerHead(count: count, isMap: isMap)) : nil
    }
}
