/// What a media type or a file's extension says about whether a body is data, in which a value may be hidden on doubt.
///
/// An entry excuses a body from that. A missing entry costs a hidden value, which the summary of the recording names.
enum ContentWords {
    /// How the types of scripts and styles end.
    static let codeTypes: WordList = .excusing(["javascript", "ecmascript", "typescript", "css", "scss"])

    static let codeExtensions: WordList = .excusing(["js", "mjs", "cjs", "css", "map"])

    /// How the types of images, fonts and other media start.
    static let assetFamilies: [String] = [
        "image/", "font/", "audio/", "video/", "application/font", "application/x-font",
    ]

    /// How the types of documents and archives end.
    static let assetTypes: WordList = .excusing([
        "pdf", "zip", "gzip", "bzip", "tar", "gtar", "wasm", "fontobject", "archive",
    ])
}
