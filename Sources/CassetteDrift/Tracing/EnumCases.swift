import CassetteCore

/// The cases of an enum, read from the metadata that Swift's stable ABI lays out. None of the type's own code runs
/// for it, apart from `rawValue` and `stringValue`.
struct EnumCases {
    private static let enumKind: Int = 0x201
    private static let fieldsOffset: Int = 16
    private static let payloadCountOffset: Int = 20
    private static let emptyCountOffset: Int = 24
    /// The upper bits of the number of cases with a payload hold something else.
    private static let payloadCountMask: UInt32 = 0xFF_FFFF
    private static let firstRecordOffset: Int = 16
    private static let recordSize: Int = 12

    let payloadCount: Int
    let count: Int
    private let type: Any.Type
    private let descriptor: UnsafeRawPointer

    /// Returns nil for any other kind of type, and where pointers are signed.
    init?(of type: Any.Type) {
        #if _ptrauth(_arm64e)
            return nil
        #else
            let metadata = unsafeBitCast(type, to: UnsafeRawPointer.self)
            guard metadata.load(as: Int.self) == Self.enumKind else { return nil }
            self.type = type
            descriptor = metadata.load(fromByteOffset: MemoryLayout<Int>.size, as: UnsafeRawPointer.self)
            payloadCount = Int(
                descriptor.load(fromByteOffset: Self.payloadCountOffset, as: UInt32.self) & Self.payloadCountMask)
            count = payloadCount + Int(descriptor.load(fromByteOffset: Self.emptyCountOffset, as: UInt32.self))
        #endif
    }

    /// They are empty if the module was built without reflection.
    var names: [String] {
        records.compactMap { record in
            Self.target(of: record + 8).map { String(cString: $0.assumingMemoryBound(to: CChar.self)) }
        }
    }

    var payloadTypes: [Any.Type] {
        let genericArguments = unsafeBitCast(type, to: UnsafeRawPointer.self) + 2 * MemoryLayout<Int>.size
        return records.compactMap { record in
            guard let name = Self.target(of: record + 4)?.assumingMemoryBound(to: UInt8.self) else { return nil }
            return _getTypeByMangledNameInContext(
                name, UInt(Self.length(ofMangledName: name)), genericContext: descriptor,
                genericArguments: genericArguments)
        }
    }

    /// Every value of an enum that has no payloads. Such a value is the number of its case and nothing else.
    static func values<Value>(of type: Value.Type) -> [Value] {
        guard let cases = EnumCases(of: type), cases.payloadCount == 0, cases.count <= Int(UInt16.max) else {
            return []
        }
        let size = cases.count <= 1 ? 0 : cases.count <= 256 ? 1 : 2
        guard MemoryLayout<Value>.size == size else { return [] }
        return (0..<cases.count).map { number in
            withUnsafeBytes(of: UInt16(number).littleEndian) { $0.load(as: Value.self) }
        }
    }

    /// The raw values of all the cases as JSON, if they are strings or numbers.
    static func rawValues(of type: Any.Type) -> [Bytes] {
        guard let raw = type as? any RawRepresentable.Type else { return [] }
        return rawValues(ofRaw: raw)
    }

    private static func rawValues<Value: RawRepresentable>(ofRaw type: Value.Type) -> [Bytes] {
        var all: [Value] = []
        if let listed = type as? any CaseIterable.Type { all = listedCases(of: listed).compactMap { $0 as? Value } }
        // An enum for Objective-C is its raw value, and one of a single byte cannot be told from any other.
        if MemoryLayout<Value.RawValue>.size > MemoryLayout<Value>.size { all += values(of: type) }
        let tokens = all.compactMap { value -> Bytes? in
            if let text = value.rawValue as? String { return JSONString.quote(Bytes(text)) }
            guard value.rawValue is any BinaryInteger || value.rawValue is Double else { return nil }
            return Bytes(String(describing: value.rawValue))
        }
        return tokens.distinct(by: \.self)
    }

    private static func listedCases<Value: CaseIterable>(of type: Value.Type) -> [Any] { type.allCases.map { $0 } }

    private var records: [UnsafeRawPointer] {
        guard let fields = Self.target(of: descriptor + Self.fieldsOffset) else { return [] }
        let recordCount = Int(fields.load(fromByteOffset: Self.firstRecordOffset - 4, as: UInt32.self))
        return (0..<recordCount).map { fields + Self.firstRecordOffset + $0 * Self.recordSize }
    }

    /// Follows a pointer that is stored as a distance from its own place.
    private static func target(of pointer: UnsafeRawPointer) -> UnsafeRawPointer? {
        let distance = pointer.load(as: Int32.self)
        return distance == 0 ? nil : pointer + Int(distance)
    }

    /// A mangled name ends with a zero, but may have zeros inside the references that its control bytes start.
    private static func length(ofMangledName name: UnsafePointer<UInt8>) -> Int {
        var length = 0
        while name[length] != 0 {
            switch name[length] {
            case 0x01...0x17: length += 1 + MemoryLayout<Int32>.size
            case 0x18...0x1F: length += 1 + MemoryLayout<Int>.size
            default: length += 1
            }
        }
        return length
    }
}
