import CassetteCore

/// The files of a zip archive, found through its central directory.
struct ZipArchive {
    private struct Member {
        let offset: Int
        let packedSize: Int
        let size: Int
        let checksum: Int
        let isDeflated: Bool
    }

    static let magic: Bytes = Bytes([0x50, 0x4B, 3, 4])
    private static let memberMark: Bytes = Bytes([0x50, 0x4B, 1, 2])
    private static let endMark: Bytes = Bytes([0x50, 0x4B, 5, 6])
    private static let endSize: Int = 22
    private static let longestComment: Int = 0xFFFF

    private let bytes: Bytes
    private let decode: Import.Options.Decoder
    private var members: [String: Member] = [:]

    var names: [String] { members.keys.sorted() }

    init(_ bytes: Bytes, decode: @escaping Import.Options.Decoder) throws {
        self.bytes = bytes
        self.decode = decode
        let starts = stride(
            from: bytes.count - Self.endSize, through: max(0, bytes.count - Self.endSize - Self.longestComment), by: -1)
        guard let end = starts.first(where: { bytes.hasPrefix(Self.endMark, at: $0) }) else {
            throw Self.failure("has no directory; is it cut short?")
        }
        var at = try number(at: end + 16, size: 4)
        for _ in 0..<(try number(at: end + 10, size: 2)) {
            guard at < bytes.count, bytes.hasPrefix(Self.memberMark, at: at) else {
                throw Self.failure("is damaged, or is in the 64-bit form; unzip it first")
            }
            let method = try number(at: at + 10, size: 2)
            guard try number(at: at + 8, size: 2) & 1 == 0, method == 0 || method == 8 else {
                throw Self.failure("is encrypted, or packed with another method than deflate; unzip it first")
            }
            let name = try piece(at: at + 46, size: number(at: at + 28, size: 2))
            members[name.string] = try Member(
                offset: number(at: at + 42, size: 4), packedSize: number(at: at + 20, size: 4),
                size: number(at: at + 24, size: 4), checksum: number(at: at + 16, size: 4), isDeflated: method == 8)
            at += try 46 + name.count + number(at: at + 30, size: 2) + number(at: at + 32, size: 2)
        }
        guard members.values.reduce(0, { $0 + $1.size }) <= Limits.file else {
            throw Self.failure("holds more than the limit of \(byteCount(Limits.file))")
        }
    }

    func read(_ name: String) throws -> Bytes {
        guard let member = members[name] else { throw Self.failure("lacks \(name.shortened(to: 80).printable)") }
        let start =
            try member.offset + 30 + number(at: member.offset + 26, size: 2) + number(at: member.offset + 28, size: 2)
        let packed = try piece(at: start, size: member.packedSize)
        let content = member.isDeflated ? try? decode(packed, ["deflate"], member.size) : packed
        guard let content, Digest.crc32.of(content).bigEndianValue == member.checksum else {
            throw Self.failure("holds a damaged copy of \(name.shortened(to: 80).printable)")
        }
        return content
    }

    private func piece(at offset: Int, size: Int) throws -> Bytes {
        guard offset + size <= bytes.count else { throw Self.failure("is damaged or cut short") }
        return bytes.slice(offset..<offset + size)
    }

    private func number(at offset: Int, size: Int) throws -> Int {
        try piece(at: offset, size: size).reversed().reduce(0) { $0 << 8 | Int($1) }
    }

    private static func failure(_ problem: String) -> CassetteError {
        CassetteError(.badInput, "the zip archive \(problem)")
    }
}
