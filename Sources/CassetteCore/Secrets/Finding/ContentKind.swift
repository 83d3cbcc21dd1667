/// What a body is for, which decides how much of it may be taken for a secret.
enum ContentKind {
    case data
    /// Only a literal in it can be a secret.
    case page
    /// A script or a style. Only a literal in it can be a secret, and none is hidden on doubt.
    case code
    /// An image, a font, a PDF, an archive or the like. Nothing in it is hidden on doubt.
    case asset

    /// The bytes that start zip, gzip, bzip2, xz, Zstandard and 7z files.
    static let archiveMarks: [Bytes] = [
        [0x50, 0x4B, 3, 4], [0x1F, 0x8B, 8], [0x42, 0x5A, 0x68, 0x39], [0xFD, 0x37, 0x7A, 0x58],
        [0x28, 0xB5, 0x2F, 0xFD],
        [0x37, 0x7A, 0xBC, 0xAF],
    ].map { Bytes($0) }

    /// Those that start PDF, PNG, JPEG, GIF and WOFF files.
    private static let assetMarks: [Bytes] = [
        "%PDF-", Bytes([0x89, 0x50, 0x4E, 0x47]), Bytes([0xFF, 0xD8, 0xFF]), "GIF8", "wOF",
    ]

    init<Message: HTTPMessage>(of message: Message, url: HTTPURL) {
        let type = message.headers.mediaType ?? ""
        if case .json = message.body.storage, type.hasSuffix("json"), !url.path.hasSuffix(".map") {
            self = .data
        } else if ContentWords.assetFamilies.contains(where: type.hasPrefix) || ContentWords.assetTypes.ends(type) {
            self = .asset
        } else if ContentWords.codeTypes.ends(type) || Message.side == .response && Self.hasCodeExtension(url) {
            // Some APIs label their JSON as a script.
            self = !url.path.hasSuffix(".map") && JSONValue(container: message.body.bytes) != nil ? .data : .code
        } else if type.includes("html") {
            self = .page
        } else {
            let isAsset =
                !type.hasSuffix("json") && message.headers["Content-Encoding"] == nil
                && Self.hasMark(message.body.bytes)
            self = isAsset ? .asset : .data
        }
    }

    /// Whether a value in it may be hidden on doubt, or as personal data.
    var allowsGuesses: Bool { self == .data || self == .page }

    static func hasMark(_ bytes: Bytes) -> Bool {
        (archiveMarks + assetMarks).contains { bytes.hasPrefix($0) }
    }

    private static func hasCodeExtension(_ url: HTTPURL) -> Bool {
        guard let dot = url.path.lastIndex(of: .dot) else { return false }
        return ContentWords.codeExtensions.contains(url.path.slice(from: dot + 1).string)
    }
}
