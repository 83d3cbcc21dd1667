import CassetteCore
import CassetteServer
import TestSupport
import Testing

@Suite struct WebSocketParserTests {
    static func frame(_ payload: Bytes, _ first: UInt8) -> Bytes { WebSocketPeer.frame(payload, first: first) }

    static func parse(_ pieces: [Bytes]) -> [String] {
        var parser = WebSocketParser(expectsMask: true, maxMessage: 70_000)
        var seen: [String] = []
        do {
            for piece in pieces {
                parser.append(piece)
                while let message = try parser.next() {
                    let content = message.bytes.count > 20 ? "\(message.bytes.count) bytes" : message.bytes.string
                    seen.append("\(message.kind) \(message.closeCode.map { "\($0) " } ?? "")\(content)")
                }
            }
        } catch {
            seen.append("\(error.code) \(error.message)")
        }
        return seen
    }

    static let samples: [([Bytes], [String])] = [
        ([Bytes([0x81, 0x85, 0x37, 0xFA, 0x21, 0x3D, 0x7F, 0x9F, 0x4D, 0x51, 0x58])], ["text Hello"]),
        (
            [frame(Bytes([0xC3]), 0x01), frame("p", 0x89), frame("", 0x8A), frame(Bytes([0xA9]), 0x80)],
            ["ping p", "text é"]
        ),
        ([frame("", 0x82), frame(Bytes([UInt8](repeating: 7, count: 126)), 0x82)], ["binary ", "binary 126 bytes"]),
        ([frame(Bytes([0x0F, 0xA1, 0x61]), 0x88), frame("", 0x88)], ["close 4001 a", "close "]),
        ([Bytes([0x81, 0x00])], ["1002 a client's frame is not masked"]),
        ([frame("a", 0xC1)], ["1002 a frame uses an extension that was not agreed"]),
        ([frame("a", 0x83)], ["1002 a frame has an unknown opcode"]),
        ([frame("a", 0x80)], ["1002 a fragment continues no message"]),
        ([frame("a", 0x01), frame("b", 0x81)], ["1002 a message starts inside another"]),
        ([frame("a", 0x09)], ["1002 a control frame is fragmented or longer than 125 bytes"]),
        ([frame(Bytes([0x03, 0xED]), 0x88)], ["1002 a close has a code that may not be sent"]),
        ([frame(Bytes([0xFF]), 0x81)], ["1007 a text message is not UTF-8"]),
        (
            [Bytes([0x82] + [UInt8](repeating: 0xFF, count: 9))],
            ["1009 a message is larger than the limit of \(byteCount(70_000)); raise --max-body"]
        ),
    ]

    @Test(arguments: samples) func framesAreReadWholeAndOneByteAtATime(frames: [Bytes], expected: [String]) {
        #expect(Self.parse([Bytes(joining: frames)]) == expected)
        #expect(Self.parse(RequestParserTests.bytewise(Bytes(joining: frames))) == expected)
    }

    @Test func fragmentsCountTogetherTowardsTheLimit() {
        let large = Bytes([UInt8](repeating: 7, count: 66_000))
        #expect(Self.parse([Self.frame(large, 0x82)]) == ["binary 66000 bytes"])
        #expect(
            Self.parse([Self.frame(large, 0x02), Self.frame(large, 0x80).slice(0..<10)]).first?.hasPrefix("1009")
                == true)
    }

    @Test func frameMutationsGiveTheSameResultHoweverTheyAreSplit() {
        let sample = Array(Bytes(joining: Self.samples.prefix(4).flatMap(\.0)))
        for seed in SeededRandom.seeds(500) {
            var random = SeededRandom(seed: seed)
            let input = Bytes(random.mutate(sample))
            let cut = random.int(0...input.count)
            #expect(Self.parse([input]) == Self.parse([input.slice(0..<cut), input.slice(from: cut)]), "seed \(seed)")
        }
    }
}
