import CassetteCore

extension Archive {
    /// Tells the format from the content, and reads the file in it.
    init(_ source: ImportSource, options: Import.Options) throws {
        let (text, path) = (source.text, source.path)
        func notARecording(_ importError: ImportError) -> Import.NotARecording {
            Import.NotARecording(cause: importError.located(in: path, text: text))
        }
        func notARecording(_ message: String) -> Import.NotARecording {
            notARecording(ImportError(message, at: .offset(0)))
        }
        if text.hasPrefix(Bytes([0xFF, 0xFE])) || text.hasPrefix(Bytes([0xFE, 0xFF])) {
            let importError = ImportError("the text is UTF-16; save the file as UTF-8", at: .offset(0))
            let letters = Bytes(text.slice(from: 2).filter { $0 != 0 })
            guard !Self.isMeantAsRecording(letters, path: path) else { throw importError }
            guard let request = options.request else { throw notARecording(importError) }
            guard CurlResponse.start(in: letters) == nil, MediaType.ofFile(path) != "application/json" else {
                throw importError
            }
            self = try BareFixture.read(text, path: path, answering: request, status: options.status ?? 200)
            warnings.append("UTF-16 text is stored as it is, and not scanned for secrets")
            return
        }
        let hasHead = CurlResponse.start(in: text) != nil
        if let request = options.request {
            let root = hasHead ? nil : try? Node(parsing: text)
            guard root?.json?["cassette"] == nil || root?.json?["interactions"] == nil else {
                throw notARecording(Self.ours)
            }
            if hasHead {
                guard options.status == nil else {
                    throw ImportError("the file has a status; leave out --status", at: .offset(0))
                }
                self = try CurlResponse.read(text, answering: request)
            } else if let root, let archive = try? Self.read(root, from: source, options: options),
                !archive.entries.isEmpty
            {
                throw notARecording("this \(archive.format) file names its own requests; leave out --url")
            } else {
                self = try BareFixture.read(text, path: path, answering: request, status: options.status ?? 200)
            }
            return
        }

        guard !hasHead else {
            throw notARecording("this is a response with no request; say what it answers with --url")
        }
        guard !text.droppingByteOrderMark.trimmed.isEmpty else { throw notARecording("the file is empty") }
        let root: Node
        do {
            root = try Node(parsing: text)
        } catch let importError as ImportError {
            guard !Self.isMeantAsRecording(text, path: path) else { throw importError }
            let isData = [".json", ".yaml", ".yml"].contains(where: path.lowercased().hasSuffix)
            throw isData ? notARecording(importError) : notARecording(Self.unknown)
        }
        guard root.json?["cassette"] == nil else { throw notARecording(Self.ours) }
        guard let archive = try Self.read(root, from: source, options: options) else {
            throw notARecording(root.importError(Self.unknown))
        }
        self = archive
    }

    /// Whether a file that cannot be read is a damaged recording, and not something else that lies in the folder.
    private static func isMeantAsRecording(_ text: Bytes, path: String) -> Bool {
        let keys: [Bytes] = [
            "\"interactions\"", "\"entries\"", "\ninteractions:", "http_interactions\"", "http_interactions:",
            "VCR::HTTPInteraction",
        ]
        return path.lowercased().hasSuffix(".har") || text.droppingByteOrderMark.hasPrefix("interactions:")
            || keys.contains { text.find($0) != nil }
    }

    private static let ours: String = "this is a cassette already"
    private static let unknown: String =
        "this is no HAR, DVR, VCR, vcrpy, go-vcr or OkReplay file; to import it as a response's body, give --url"

    /// Reads the tree in whichever format it has, or returns nil if the format is not known.
    private static func read(_ root: Node, from source: ImportSource, options: Import.Options) throws -> Archive? {
        func read(as dialect: VCR.Dialect) throws -> Archive {
            try VCR(dialect: dialect, source: source, options: options).read(root)
        }
        func member(_ key: String, of node: Node?) -> Node? {
            node?.members.first { $0.name.equalsIgnoringCase(key) }?.value
        }
        func has(_ key: String, _ node: Node?) -> Bool { member(key, of: node) != nil }
        if has("entries", member("log", of: root)) { return try HAR.read(root, from: source) }
        if has("http_interactions", root) { return try read(as: .ruby) }
        if has("uri", member("request", of: root.elements.first)) { return try read(as: .rubyVersion1) }

        guard let interactions = member("interactions", of: root) else { return nil }
        let first = interactions.elements.first
        let request = member("request", of: first)
        if has("uri", request) { return try read(as: has("recorded", first) ? .okReplay : .python) }
        if root.json == nil {
            return try read(as: has("url", request) || has("version", root) ? .go : .python)
        }
        return first == nil || has("url", request) ? try DVR.read(root) : nil
    }
}
