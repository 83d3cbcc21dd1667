import CassetteCore

/// A short digest of the declarations of a model: the stored properties and the cases of its types, at any depth.
///
/// With it, replay tells that a saved model is out of date without running any of the model's code again.
package enum TypeFingerprint {
    private static let length: Int = 8
    /// A generic type may hold ever larger versions of itself, so the walk needs an end.
    private static let mostTypes: Int = 2000
    private static let known: Locked<[ObjectIdentifier: String]> = Locked([:])

    package static func of(_ root: Any.Type) -> String {
        if let fingerprint = known.withLock({ $0[ObjectIdentifier(root)] }) { return fingerprint }
        var lines: [String] = []
        var seen: Set<ObjectIdentifier> = []
        var waiting = [root]
        while let type = waiting.popLast(), seen.count < mostTypes {
            guard seen.insert(ObjectIdentifier(type)).inserted else { continue }
            lines.append(String(describing: type))
            for (name, inner) in members(of: type) {
                lines.append("\(name) \(inner.map { String(describing: $0) } ?? "")")
                if let inner { waiting.append(inner) }
            }
        }
        let fingerprint = String(Bytes(lines.joined(separator: "\n")).fingerprint.suffix(length))
        known.withLock { $0[ObjectIdentifier(root)] = fingerprint }
        return fingerprint
    }

    private static func members(of type: Any.Type) -> [(name: String, type: Any.Type?)] {
        let tupleKind = 0x301
        if unsafeBitCast(type, to: UnsafePointer<Int>.self).pointee == tupleKind { return storedProperties(of: type) }
        guard let decodable = (type as? any Decodable.Type).map(DecodableType.init) else { return [] }
        guard case .custom = decodable.form else { return decodable.isBuiltIn ? [] : [("", decodable.innermost.type)] }
        // The insides of the toolchain's own types change with the toolchain.
        let fullName = String(reflecting: type)
        if fullName.hasPrefix("Swift.") || fullName.hasPrefix("Foundation") { return [] }
        guard let cases = EnumCases(of: type) else { return storedProperties(of: type) }
        let names = cases.names + EnumCases.rawValues(of: type).map(\.string)
        return names.map { ($0, nil) } + cases.payloadTypes.map { ("", $0) }
    }

    private static func storedProperties(of type: Any.Type) -> [(name: String, type: Any.Type?)] {
        (0..<storedPropertyCount(type)).map { index in
            var details = PropertyDetails()
            let propertyType = storedProperty(type, index, &details)
            defer { details.free?(details.name) }
            return (details.name.map { String(cString: $0) } ?? "", propertyType)
        }
    }
}

/// The layout of the runtime's `FieldReflectionMetadata`.
private struct PropertyDetails {
    var name: UnsafePointer<CChar>?
    var free: (@convention(c) (UnsafePointer<CChar>?) -> Void)?
    var isStrong: Bool = false
    var isVariable: Bool = false
}

// `Mirror` needs a value. These are the functions of the runtime that it uses, and they take a type.
@_silgen_name("swift_reflectionMirror_recursiveCount")
private func storedPropertyCount(_ type: Any.Type) -> Int

@_silgen_name("swift_reflectionMirror_recursiveChildMetadata")
private func storedProperty(_ type: Any.Type, _ index: Int, _ details: UnsafeMutablePointer<PropertyDetails>)
    -> Any.Type
