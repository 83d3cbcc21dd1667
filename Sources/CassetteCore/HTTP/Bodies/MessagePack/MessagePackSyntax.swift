/// Writes MessagePack values, and the children of one map or array.
struct MessagePackSyntax: ContainerSyntax {
    let isMap: Bool
    /// The range of the bytes that state the number of children.
    let head: Range<Int>
    let end: Int

    func replacing(_ child: BodyContainer.Child, with value: JSONValue, in text: Bytes) -> Splice? {
        var start = child.range.lowerBound
        if case .container(let inner) = child.node, let syntax = inner.syntax as? MessagePackSyntax {
            start = syntax.head.lowerBound
        } else if case .value(let range, let spelling) = child.node, spelling !== Spelling.unknownBytes {
            start = range.lowerBound
        }
        let needsKey = isMap && start == child.range.lowerBound
        let key = needsKey ? Self.string(Bytes(child.name ?? "")) : ""
        return Splice(start..<child.range.upperBound, with: Bytes(joining: [key, Self.encode(value)]))
    }

    func adding(_ name: String, value: JSONValue, in _: Bytes) -> Splice? {
        isMap ? Splice(end..<end, with: Bytes(joining: [Self.string(Bytes(name)), Self.encode(value)])) : nil
    }

    func stating(count: Int) -> Splice? {
        Splice(head, with: Self.containerHead(count: count, isMap: isMap))
    }

    static func string(_ text: Bytes) -> Bytes {
        let head = text.count < 32 ? Bytes([0xA0 | UInt8(text.count)]) : sized(UInt64(text.count), firstMarker: 0xD9)
        return Bytes(joining: [head, text])
    }

    static func binary(_ bytes: Bytes) -> Bytes {
        Bytes(joining: [sized(UInt64(bytes.count), firstMarker: 0xC4), bytes])
    }

    static func number(_ value: JSONValue, isFloat: Bool = false) -> Bytes {
        if !isFloat, let number = UInt64(value.raw.string) {
            return number < 128 ? Bytes([UInt8(number)]) : sized(number, firstMarker: 0xCC)
        }
        if !isFloat, let number = Int64(value.raw.string) {
            return Bytes(joining: [Bytes([0xD3]), Bytes(bigEndian: UInt64(bitPattern: number), count: 8)])
        }
        return Bytes(joining: [Bytes([0xCB]), Bytes(bigEndian: (value.double ?? 0).bitPattern, count: 8)])
    }

    private static func encode(_ value: JSONValue) -> Bytes {
        switch value.kind {
        case .null: Bytes([0xC0])
        case .boolean: Bytes([value.boolean == true ? 0xC3 : 0xC2])
        case .number: number(value)
        case .string: string(value.content)
        case .array:
            Bytes(joining: [containerHead(count: value.elements.count, isMap: false)] + value.elements.map(encode))
        case .object:
            Bytes(
                joining: [containerHead(count: value.members.count, isMap: true)]
                    + value.members.flatMap { [string($0.key.content), encode($0.value)] })
        }
    }

    private static func containerHead(count: Int, isMap: Bool) -> Bytes {
        guard count >= 16 else { return Bytes([(isMap ? 0x80 : 0x90) | UInt8(count)]) }
        let isLarge = count > 0xFFFF
        let marker: UInt8 = (isMap ? 0xDE : 0xDC) + (isLarge ? 1 : 0)
        return Bytes(joining: [Bytes([marker]), Bytes(bigEndian: UInt64(count), count: isLarge ? 4 : 2)])
    }

    /// Writes a number in 1, 2, 4 or 8 bytes. The markers for those sizes follow each other.
    private static func sized(_ number: UInt64, firstMarker: UInt8) -> Bytes {
        let step: UInt8 = number < 1 << 8 ? 0 : number < 1 << 16 ? 1 : number < 1 << 32 ? 2 : 3
        return Bytes(joining: [Bytes([firstMarker + step]), Bytes(bigEndian: number, count: 1 << Int(step))])
    }
}
