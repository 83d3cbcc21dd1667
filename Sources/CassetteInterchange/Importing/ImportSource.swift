import CassetteCore

/// The file to import once it is unpacked, and the files that belong to it.
struct ImportSource {
    let path: String
    private(set) var text: Bytes
    /// The archive that it came in, and its name there.
    private var packed: (archive: ZipArchive, name: String)?

    private static let gzipMagic: Bytes = Bytes([0x1F, 0x8B])

    /// A file that is to be a response's body stays as it is.
    init(path: String, options: Import.Options) throws {
        self.path = path
        text = try Disk.read(path)
        guard options.request == nil else { return }
        do {
            try unpack(with: options.decode)
        } catch {
            let cause = CassetteError(.badInput, "cannot import \(path): \(error)")
            throw Paths.name(of: path).lowercased().includes(".har") ? cause : Import.NotARecording(cause: cause)
        }
    }

    /// Reads a file that an entry names. It must lie beside the source or below.
    func attachment(_ name: String) throws -> Bytes {
        guard SideFiles.staysInside(name) else {
            throw CassetteError(.badInput, "it is outside the folder of the file")
        }
        guard let packed else { return try SideFiles.read(name, beside: path) }
        return try packed.archive.read(packed.name.dropLast(Paths.name(of: packed.name).count) + name)
    }

    /// Reads the body that stands in the file which a node names.
    func body(in node: Node) throws -> Bytes {
        let name = try node.text("the name of a file").string
        do {
            return try attachment(name)
        } catch {
            throw node.importError("a body is in \(name.shortened(to: 80).printable), which cannot be read: \(error)")
        }
    }

    private mutating func unpack(with decode: @escaping Import.Options.Decoder) throws {
        if text.hasPrefix(Self.gzipMagic) {
            guard let content = try decode(text, ["gzip"], Limits.file) else {
                throw CassetteError(.badInput, "its gzip data is damaged or cut short")
            }
            text = content
        } else if text.hasPrefix(ZipArchive.magic) {
            let archive = try ZipArchive(text, decode: decode)
            // The Finder adds a hidden file of attributes for each real one.
            let names = archive.names.filter { $0.lowercased().hasSuffix(".har") && !Paths.name(of: $0).hasPrefix(".") }
            guard names.count == 1 else {
                throw CassetteError(
                    .badInput, "the zip archive holds \(counted(names.count, "HAR file")), not one; unzip it first")
            }
            text = try archive.read(names[0])
            packed = (archive, names[0])
        }
    }
}
