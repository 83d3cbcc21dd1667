import CassetteCore
import CassetteDrift
import CassetteEngine
import TestSupport
import Testing

@Suite struct CodecPropertyTests {
    @Test(arguments: BodyFormat.all) func aBodyWithNoEditKeepsItsBytes(format: BodyFormat) throws {
        for seed in SeededRandom.seeds(8) {
            var random = SeededRandom(seed: seed)
            let response = format.response(random.document())
            let fixture = try CassetteFixture()
            try fixture.run(.record, FakeAPI(["/a": response])) { try $0.send("GET /a", ["X-Api-Key": "tk_91aa77bc"]) }
            #expect(try fixture.client().send("GET /a", ["X-Api-Key": "dummy"]).body == response.body, "seed \(seed)")
        }
    }

    @Test(arguments: BodyFormat.all) func anEditChangesOnlyItsField(format: BodyFormat) throws {
        for seed in SeededRandom.seeds(25) {
            var random = SeededRandom(seed: seed)
            let document = random.document()
            let response = format.response(document)
            let path = random.pick(document.paths)
            func expected(_ value: Document?) -> Bytes? { document.setting(path, to: value).map(format.encode) }
            for value in [Document.text(random.documentText()), random.document(), nil] {
                let isNumbered = format.prefix.isEmpty
                let json = value?.json.replacing("\"f", with: isNumbered ? "\"" : "\"f")
                #expect(try response.editing(format.field(path), to: json) == expected(value), "seed \(seed)")
            }
        }
    }

    @Test(arguments: BodyFormat.all) func redactionChangesOnlyItsField(format: BodyFormat) throws {
        for seed in SeededRandom.seeds(15) {
            var random = SeededRandom(seed: seed)
            let document = random.document()
            let path = random.pick(document.paths)
            let secret = "w" + random.text(random.pick([12, 140]))
            func response(_ text: String) -> HTTPResponse? {
                document.setting(path, to: .text("was \(text).")).map(format.response)
            }
            let live = try exchange("GET /a", ["X-Api-Key": secret], gives: #require(response(secret)))
            let stored = Redaction(of: [live], rules: Rules()).interactions[0]
            #expect(stored.response?.body == response("REDACTED_X_API_KEY")?.body, "seed \(seed)")
        }
    }

    @Test(arguments: BodyFormat.all) func aChangedValueIsOneFindingAndAMiss(format: BodyFormat) throws {
        for seed in SeededRandom.seeds(8) {
            var random = SeededRandom(seed: seed)
            let document = random.document()
            let path = random.pick(document.paths)
            let old = format.response(document)
            let new = try format.response(#require(document.setting(path, to: .text("was changed"))))
            #expect(try old.drift(to: new) == ["values changed \(format.field(path))"], "seed \(seed)")
            #expect(try old.drift(to: new, rules: rules([.ignore: format.field(path)])).isEmpty, "seed \(seed)")

            let field = format.field(path).replacing("response", with: "request")
            let fixture = try CassetteFixture([exchange("POST /a", old.headers, old.body.bytes, gives: .json("{}"))])
            #expect(
                try fixture.client().failure("POST /a", new.headers, new.body.bytes).includes(field + ": recorded"),
                "seed \(seed)")
            let lenient = try fixture.client { $0.rules = try rules([.ignore: field]) }
            #expect(lenient.failure("POST /a", new.headers, new.body.bytes) == "answered", "seed \(seed)")
        }
    }

    @Test(arguments: BodyFormat.all) func anIgnoredValueIsEchoed(format: BodyFormat) throws {
        func response(_ id: String) -> HTTPResponse {
            format.response(.fields([(1, .fields([(2, .text(id)), (3, .text("w"))]))]))
        }
        let fixture = try CassetteFixture(
            [exchange("GET /a?id=w1234567890", gives: response("w1234567890"))],
            rules: rules([.ignore: "request.query.id"]))
        #expect(
            try fixture.client().send("GET /a?id=w99%26%3C-and-longer-than-before").body
                == response("w99&<-and-longer-than-before").body)
    }
}

/// Damaged bodies never trap. `scripts/fuzz` runs this for longer.
@Suite struct CodecMutationTests {
    /// The secret's `k` is the head of a second text in CBOR, and a number in MessagePack.
    @Test(arguments: [("application/cbor", 0x61), ("application/msgpack", 0xA1)] as [(String, UInt8)])
    func aSecretIsFoundAcrossValuesThatStandInNoContainer(type: String, textOfOneByte: UInt8) throws {
        let body = Bytes(joining: [Bytes([textOfOneByte]), "tk_91aa77bcxy"])
        let live = try exchange("POST /a", ["Content-Type": type], body, gives: .json("{}"))
        let named = NamedSecrets(environment: ["CASSETTE_SECRET_KEY": "tk_91aa77bc"])
        let stored = Redaction(of: [live], rules: Rules(), named: named).interactions[0].request.body.bytes
        #expect(stored.count == body.count && stored.find("91aa77bc") == nil)
    }

    @Test(arguments: BodyFormat.all + BodyFormat.others) func aDamagedBodyIsStillRedactedComparedAndStored(
        format: BodyFormat
    ) throws {
        for seed in SeededRandom.seeds(60) {
            var random = SeededRandom(seed: seed)
            let whole = format.response(
                .fields([(1, .text("tk_91aa77bc")), (2, .fields([(3, .text("w<&")), (17, .text(""))]))]))
            var damaged = whole
            damaged.body = Body(Bytes(random.mutate(Array(whole.body.bytes))))
            let live = try exchange("POST /a", damaged.headers, damaged.body.bytes, gives: damaged)
            let named = NamedSecrets(environment: ["CASSETTE_SECRET_KEY": "tk_91aa77bc"])
            let stored = Redaction(of: [live], rules: Rules(), named: named).interactions[0]
            #expect(stored.response?.body.bytes.find("tk_91aa77bc") == nil, "seed \(seed)")
            #expect(
                Comparison.differences(from: live.request, to: live.request, rules: Rules()).isEmpty, "seed \(seed)")
            _ = try (whole.drift(to: damaged), damaged.editing("response.body..f3", to: nil), damaged.readableBody)
            var writer = CassetteWriter(sideFolder: nil)
            let again = try CassetteReader.read(writer.text(of: Cassette(interactions: [live])), path: "c") { _ in "" }
            #expect(again.interactions == [live], "seed \(seed)")
        }
    }
}
