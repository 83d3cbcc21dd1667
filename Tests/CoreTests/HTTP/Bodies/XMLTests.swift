import CassetteCore
import CassetteEngine
import TestSupport
import Testing

@Suite struct XMLTests {
    static let type: Headers = ["Content-Type": "text/xml"]
    static let instance = "http://www.w3.org/2001/XMLSchema-instance"

    func response(_ text: String) -> HTTPResponse {
        HTTPResponse(status: 200, headers: Self.type, body: Body(Bytes(text)))
    }

    func answer(recorded: String, sent: String, rules: Rules = Rules()) throws -> String {
        try CassetteFixture([exchange("POST /a", Self.type, Bytes(recorded), gives: .json("{}"))], rules: rules)
            .client().failure("POST /a", Self.type, Bytes(sent))
    }

    @Test(arguments: [
        (
            "<s:a xmlns:s='u'><s:b x='1' y='2'/></s:a>",
            "<?xml version='1.0'?>\n<a xmlns='u'>\n  <b y = \"2\" x=\"1\"></b>\n</a>\n"
        ),
        ("<a>x &lt; y</a>", "<a><![CDATA[x <]]><!-- c -->&#32;y</a>"),
        ("<a xmlns:i='\(instance)' xmlns:p='u' i:type='p:T'/>", "<a xmlns:j='\(instance)' xmlns:q='u' j:type='q:T'/>"),
    ])
    func otherSpellingsMatch(recorded: String, sent: String) throws {
        #expect(try answer(recorded: recorded, sent: sent) == "answered")
    }

    @Test(arguments: [
        ("<a xmlns='u'/>", "<a xmlns='v'/>", "request.body.a.@xmlns"),
        ("<a><b/><c/></a>", "<a><c/><b/></a>", "--unordered request.body.a"),
        ("<a><i><b/></i><i><c/></i></a>", "<a><i><b/><c/></i></a>", "request.body.a.i[1].c"),
        ("<a><b/></a>", "<a><c/></a>", "request.body.a.b"), ("<a> </a>", "<a/>", "request.body.a"),
        ("<a><b>1</a>", "<a><b>1</b>", "request.body"), ("<a>x &amp; y</a>", "<a>x & y</a>", "request.body"),
        ("<a b='&lt;'/>", "<a b='<'/>", "request.body"), ("<a b='1' c='2'/>", "<a b='1'c='2'/>", "request.body"),
        ("<a xmlns:s='u' s:b='1'/>", "<a b='1'/>", "request.body.a.@xmlns:b"),
        ("<a>&#10;</a>", "<a>&#9;</a>", "request.body.a"), ("<a>\t</a>", "<a/>", "request.body.a"),
        ("<a><b>1</b></a>", #"{"a":{"b":"1"}}"#, #"recorded "XML", asked "JSON""#),
    ])
    func otherContentMisses(recorded: String, sent: String, said: String) throws {
        #expect(try answer(recorded: recorded, sent: sent).includes(said))
    }

    @Test(arguments: ["request.body.a.i.n", "request.body.a.i[*].n", "request.body..n"], [1, 2])
    func aRuleHoldsForOneElementAndForMany(rule: String, count: Int) throws {
        func body(_ value: String) -> String {
            "<a>" + String(repeating: "<i><k>1</k><n>\(value)</n></i>", count: count) + "</a>"
        }
        #expect(try answer(recorded: body("x"), sent: body("y"), rules: rules([.ignore: rule])) == "answered")
    }

    @Test(arguments: [
        ("<r><a>1</a><b>2</b></r>", "<r><a>1</a></r>", ["breaking removed response.body.r.b"]),
        ("<r><a>1</a></r>", "<r><a x='1'>1</a></r>", ["additive added response.body.r.a.@x"]),
        ("<r><a>1</a></r>", "<r><a>1</a><a>2</a></r>", ["values added response.body.r.a[1]"]),
        ("<r><n/><a>1</a><a>1</a></r>", "<r><n/></r>", ["values removed response.body.r.a[*]"]),
        ("<Tags><Tag>1</Tag></Tags>", "<Tags/>", ["values removed response.body.Tags.Tag[0]"]),
        ("<r><a>1</a></r>", "<r><a/></r>", ["values changed response.body.r.a"]),
        ("<r><a>1</a></r>", "<r><a xmlns:i='\(instance)' i:nil='true'/></r>", ["breaking nulled response.body.r.a"]),
        ("<r><a>1</a><a>2</a></r>", "<r><b>1</b><b>2</b></r>", ["breaking renamed response.body.r.a"]),
        ("<p:r xmlns:p='u'><p:a>1</p:a></p:r>", "<r xmlns='u'>\n <a>1</a>\n</r>", []),
    ])
    func driftHasTheSeveritiesOfJSON(old: String, new: String, expected: [String]) throws {
        #expect(try response(old).drift(to: response(new)) == expected)
    }

    @Test(arguments: [
        ("<item><id>1</id></item>", "<ok/>"), ("<r xmlns='v1'><a>1</a></r>", "<r xmlns='v2'><a>1</a></r>"),
        ("<users><user><i>1</i></user></users>", "<users><error>denied</error></users>"),
        ("<r><u>1</u><u>2</u><m><n/></m></r>", "<r><m><n/><u>1</u><u>2</u></m></r>"), ("<r>x</r>", "<r>x & y</r>"),
    ])
    func aDocumentThatAClientCannotReadIsBreaking(old: String, new: String) throws {
        #expect(try response(old).drift(to: response(new)).first?.hasPrefix("breaking") == true)
    }

    @Test func oneLineIsStoredAsOneElementALine() throws {
        let fixture = try CassetteFixture()
        func record(_ size: Int) throws {
            let api = FakeAPI(["/a": response("<r><i><k>a</k><size>\(size)</size><e></e></i></r>")])
            try fixture.run(.record, api) { try $0.send("GET /a") }
        }
        try record(1)
        let before = fixture.text
        try record(2)
        #expect(fixture.newLines(since: before) == [#""<size>2</size>","#])
        #expect(before.includes(#""<e></e>","#))
    }

    @Test func aLineMayStartWithTheEndOfATag() throws {
        let live = response("<r><e\n></e></r>")
        let fixture = try CassetteFixture()
        try fixture.run(.record, FakeAPI(["/a": live])) { try $0.send("GET /a") }
        #expect(try fixture.client().send("GET /a").body.bytes == live.body.bytes)
    }

    @Test func entitiesAreNeverExpanded() throws {
        let start = "<!DOCTYPE r [<!ENTITY a 'x>]'><!ENTITY b SYSTEM 'file:///etc/hostname'>]><r><v>&a;&b;</v>"
        let stored = Redaction(
            of: [
                try exchange("GET /a", gives: response(start + "<password><![CDATA[tk_91aa77bc]]></password></r>"))
            ], rules: Rules()
        ).interactions
        #expect(stored[0].response?.text == start + "<password><![CDATA[REDACTED_PASSWORD]]></password></r>")
    }

    @Test func aDocumentPastTheDepthLimitGetsAWarning() throws {
        let deep = String(repeating: "<a>", count: 5000) + String(repeating: "</a>", count: 5000)
        let cassette = Cassette(interactions: [try exchange("GET /a", gives: response(deep))])
        let warning = try #require(SecretAudit.warnings(for: cassette, rules: Rules()).first)
        #expect(RunRenderer().message(for: .warning(.secrets(warning))).text.includes("deeper than 100"))
    }

    @Test(arguments: [
        ("response.body.r.n", "2", "<r><a/><a>y</a><n>2</n></r>"),
        ("response.body.r.@x", #""<""#, #"<r x="&lt;"><a/><a>y</a></r>"#),
        ("response.body.r.a[0].b", "1", "<r><a><b>1</b></a><a>y</a></r>"),
        ("response.body.r.a", "[3]", "<r><a>3</a></r>"),
    ])
    func aFieldThatIsAbsentIsAdded(field: String, json: String, expected: String) throws {
        #expect(try response("<r><a/><a>y</a></r>").editing(field, to: json).string == expected)
    }
}
