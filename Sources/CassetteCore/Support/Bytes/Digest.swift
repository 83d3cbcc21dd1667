/// The digests that HTTP headers carry. They describe bodies and check PKCE here; they protect nothing.
///
/// The test libraries can link no cryptography library on Linux, so the algorithms are written out.
package enum Digest: CaseIterable, Sendable {
    case crc32, crc32c, crc64nvme, md5, sha1, sha256

    package func of(_ bytes: Bytes) -> Bytes {
        switch self {
        case .crc32: Self.crc(bytes, polynomial: 0xEDB8_8320, byteCount: 4)
        case .crc32c: Self.crc(bytes, polynomial: 0x82F6_3B78, byteCount: 4)
        case .crc64nvme: Self.crc(bytes, polynomial: 0x9A6C_9329_AC4B_C9B5, byteCount: 8)
        case .md5: Self.hash(bytes, start: Array(Self.sha1Start.prefix(4)), isBigEndian: false, block: Self.md5Block)
        case .sha1: Self.hash(bytes, start: Self.sha1Start, isBigEndian: true, block: Self.sha1Block)
        case .sha256: Self.hash(bytes, start: Self.sha256Start, isBigEndian: true, block: Self.sha256Block)
        }
    }

    private static let sha1Start: [UInt32] = [0x6745_2301, 0xEFCD_AB89, 0x98BA_DCFE, 0x1032_5476, 0xC3D2_E1F0]
    private static let primes: [Double] = (2...311).filter { number in (2..<number).allSatisfy { number % $0 != 0 } }
        .map(Double.init)
    private static let sha256Start: [UInt32] = primes.prefix(8).map { fraction(of: $0.squareRoot()) }
    private static let sha256Constants: [UInt32] = primes.map { fraction(of: cbrt($0)) }
    private static let md5Constants: [UInt32] = (1...64).map { fraction(of: abs(sin(Double($0)))) }

    /// The first 32 bits after the point, from which the standards take their constants.
    private static func fraction(of number: Double) -> UInt32 {
        UInt32((number - number.rounded(.down)) * 4_294_967_296)
    }

    private static func crc(_ bytes: Bytes, polynomial: UInt64, byteCount: Int) -> Bytes {
        let table: [UInt64] = (0..<256).map { (byte: UInt64) in
            var value = byte
            for _ in 0..<8 { value = value.isMultiple(of: 2) ? value >> 1 : (value >> 1) ^ polynomial }
            return value
        }
        let ones = UInt64.max >> UInt64(64 - 8 * byteCount)
        let sum = bytes.reduce(ones) { table[Int(UInt8(truncatingIfNeeded: $0) ^ $1)] ^ $0 >> 8 } ^ ones
        return Bytes((0..<byteCount).reversed().map { UInt8(truncatingIfNeeded: sum >> UInt64(8 * $0)) })
    }

    /// The padding and the chaining that MD5, SHA-1 and SHA-256 share.
    private static func hash(
        _ bytes: Bytes, start: [UInt32], isBigEndian: Bool, block: ([UInt32], [UInt32]) -> [UInt32]
    ) -> Bytes {
        let bitCount = UInt64(bytes.count) * 8
        let padding = [0x80] + [UInt8](repeating: 0, count: (119 - bytes.count % 64) % 64)
        let length = withUnsafeBytes(of: isBigEndian ? bitCount.bigEndian : bitCount.littleEndian) { [UInt8]($0) }
        var state = start
        Bytes(joining: [bytes, Bytes(padding + length)]).withPointer { base, count in
            for offset in stride(from: 0, to: count, by: 64) {
                let words = (0..<16).map {
                    UnsafeRawPointer(base).loadUnaligned(fromByteOffset: offset + 4 * $0, as: UInt32.self)
                }
                state = zip(state, block(state, words.map { isBigEndian ? $0.bigEndian : $0.littleEndian })).map(&+)
            }
        }
        return Bytes(state.map { isBigEndian ? $0.bigEndian : $0.littleEndian }.withUnsafeBytes { [UInt8]($0) })
    }

    private static func rotated(_ word: UInt32, left count: UInt32) -> UInt32 { word << count | word >> (32 - count) }

    /// RFC 1321, section 3.4.
    private static func md5Block(_ state: [UInt32], _ words: [UInt32]) -> [UInt32] {
        let shifts: [UInt32] = [7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21]
        var v = state
        for step in 0..<64 {
            let (mix, index): (UInt32, Int) =
                switch step / 16 {
                case 0: (v[1] & v[2] | ~v[1] & v[3], step)
                case 1: (v[3] & v[1] | ~v[3] & v[2], 5 * step + 1)
                case 2: (v[1] ^ v[2] ^ v[3], 3 * step + 5)
                default: (v[2] ^ (v[1] | ~v[3]), 7 * step)
                }
            let sum = v[0] &+ mix &+ md5Constants[step] &+ words[index % 16]
            v[0] = v.removeLast()
            v.insert(v[1] &+ rotated(sum, left: shifts[step / 16 * 4 + step % 4]), at: 1)
        }
        return v
    }

    /// FIPS 180-4, section 6.1.2.
    private static func sha1Block(_ state: [UInt32], _ words: [UInt32]) -> [UInt32] {
        var w = words
        for step in 16..<80 { w.append(rotated(w[step - 3] ^ w[step - 8] ^ w[step - 14] ^ w[step - 16], left: 1)) }
        var v = state
        for step in 0..<80 {
            let (mix, constant): (UInt32, UInt32) =
                switch step / 20 {
                case 0: (v[1] & v[2] | ~v[1] & v[3], 0x5A82_7999)
                case 1: (v[1] ^ v[2] ^ v[3], 0x6ED9_EBA1)
                case 2: (v[1] & v[2] | v[3] & (v[1] | v[2]), 0x8F1B_BCDC)
                default: (v[1] ^ v[2] ^ v[3], 0xCA62_C1D6)
                }
            let sum = rotated(v[0], left: 5) &+ mix &+ constant &+ w[step] &+ v.removeLast()
            v[1] = rotated(v[1], left: 30)
            v.insert(sum, at: 0)
        }
        return v
    }

    /// FIPS 180-4, section 6.2.2.
    private static func sha256Block(_ state: [UInt32], _ words: [UInt32]) -> [UInt32] {
        func mix(_ word: UInt32, _ first: UInt32, _ second: UInt32) -> UInt32 {
            rotated(word, left: 32 - first) ^ rotated(word, left: 32 - second)
        }
        var w = words
        for step in 16..<64 {
            let low = mix(w[step - 15], 7, 18) ^ w[step - 15] >> 3
            let high = mix(w[step - 2], 17, 19) ^ w[step - 2] >> 10
            w.append(w[step - 16] &+ low &+ w[step - 7] &+ high)
        }
        var v = state
        for step in 0..<64 {
            let choice = v[4] & v[5] ^ ~v[4] & v[6]
            let majority = v[0] & v[1] | v[2] & (v[0] | v[1])
            let first =
                (mix(v[4], 6, 11) ^ rotated(v[4], left: 7)) &+ choice &+ sha256Constants[step] &+ w[step] &+ v[7]
            let second = (mix(v[0], 2, 13) ^ rotated(v[0], left: 10)) &+ majority
            v.removeLast()
            v[3] &+= first
            v.insert(first &+ second, at: 0)
        }
        return v
    }
}
