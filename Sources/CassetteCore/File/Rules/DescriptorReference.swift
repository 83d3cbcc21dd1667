/// What a `proto` rule names: `FILE`, `FILE#Response` or `FILE#Request,Response`.
struct DescriptorReference: Hashable, Sendable, CustomStringConvertible {
    /// The path as it is written. In a file it is relative to that file's folder.
    private var path: String
    private let requestType: String?
    private let responseType: String?
    /// The absolute path and its content, once it has been read.
    private var loaded: (path: String, schema: ProtoSchema)?

    /// Every cassette of a folder may name the same descriptor set, which is then parsed once.
    private static let schemas: Locked<[Bytes: ProtoSchema]> = Locked([:])

    init(parsing text: String) throws {
        let parts = text.cut(at: UInt8(ascii: "#"))
        let names =
            parts?.after.split(separator: ",", omittingEmptySubsequences: false).map { String($0).trimmed } ?? []
        path = (parts?.before ?? text).trimmed
        guard !path.isEmpty, names.count <= 2 else {
            throw CassetteError(
                .badInput, "proto takes FILE, FILE#Response or FILE#Request,Response, not '\(text.printable)'")
        }
        requestType = names.count == 2 && !names[0].isEmpty ? names[0] : nil
        responseType = names.last.flatMap { $0.isEmpty ? nil : $0 }
    }

    var description: String {
        guard requestType != nil || responseType != nil else { return path }
        return path + "#" + (requestType.map { $0 + "," } ?? "") + (responseType ?? "")
    }

    func loading(from folder: String) throws -> DescriptorReference {
        guard loaded == nil else { return self }
        let whole = Paths.absolute(path.hasPrefix("/") ? path : Paths.join(folder, path))
        let bytes = try Disk.read(whole, limit: Limits.decodedBody)
        guard let schema = Self.schemas.withLock({ $0[bytes] }) ?? ProtoSchema(descriptorSet: bytes) else {
            let advice = "write one with protoc --include_imports --descriptor_set_out=FILE"
            throw CassetteError(.badInput, "\(path.printable) is not a protobuf descriptor set; \(advice)")
        }
        Self.schemas.withLock { $0[bytes] = schema }
        for case let name? in [requestType, responseType] where schema.type(named: name) == nil {
            throw CassetteError(.badInput, "\(path.printable) has no message \(name.printable); give its package too")
        }
        var copy = self
        copy.loaded = (whole, schema)
        return copy
    }

    /// The reference as a file in that folder must write it.
    func relative(to folder: String) -> DescriptorReference {
        var copy = self
        copy.path = loaded.map { Paths.relative($0.path, to: Paths.absolute(folder)) } ?? path
        return copy
    }

    /// The type that the rule names, or else that of the method which ends the URL, or else that in the media type.
    func messageType<Message: HTTPMessage>(of message: Message, url: HTTPURL) -> ProtoMessageType? {
        guard let schema = loaded?.schema else { return nil }
        let method = schema.methods[url.path.string.split(separator: "/").suffix(2).joined(separator: "/")]
        let name = Message.side == .request ? requestType ?? method?.request : responseType ?? method?.response
        let stated =
            message.headers.contentTypeParameter("messageType") ?? message.headers.contentTypeParameter("proto")
        return (name ?? stated ?? message.headers["X-Protobuf-Message"]).flatMap(schema.type)
    }

    private var identity: [String?] { [loaded?.path ?? path, requestType, responseType] }

    static func == (left: DescriptorReference, right: DescriptorReference) -> Bool { left.identity == right.identity }
    func hash(into hasher: inout Hasher) { hasher.combine(identity) }
}

extension Rules {
    /// The rules with the descriptor sets that they name read from disk.
    /// - Parameter folder: The folder that relative paths start from.
    package func loadingDescriptors(from folder: String) throws -> Rules {
        try changingDescriptors { try $0.loading(from: folder) }
    }

    /// The rules as a file in that folder must write them.
    func relative(to folder: String) -> Rules {
        changingDescriptors { $0.relative(to: folder) }
    }

    /// The message with its protobuf type noted in its body, if a `proto` rule gives it one.
    package func typed<Message: HTTPMessage>(_ message: Message, of request: HTTPRequest) -> Message {
        for rule in all where rule.descriptor != nil && rule.applies(to: request) {
            guard let type = rule.descriptor?.messageType(of: message, url: request.url) else { continue }
            var copy = message
            copy.body = message.body.typed(as: type)
            return copy
        }
        return message
    }

    /// The interaction with the protobuf types of both messages. It still counts as unchanged.
    package func typed(_ interaction: Interaction) -> Interaction {
        guard all.contains(where: { $0.descriptor != nil }) else { return interaction }
        var copy = interaction
        copy.request = typed(interaction.request, of: interaction.request)
        copy.response = interaction.response.map { typed($0, of: interaction.request) }
        copy.source = interaction.source
        return copy
    }

    private func changingDescriptors(_ change: (DescriptorReference) throws -> DescriptorReference) rethrows -> Rules {
        guard all.contains(where: { $0.descriptor != nil }) else { return self }
        return Rules(
            try all.map { rule in
                var copy = rule
                copy.descriptor = try rule.descriptor.map(change)
                return copy
            })
    }
}
