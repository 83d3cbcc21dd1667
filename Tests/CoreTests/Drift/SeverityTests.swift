import CassetteCore
import CassetteDrift
import TestSupport
import Testing

@Suite struct SeverityTests {
    @Test func theManualListsEachEvidenceWithItsSeverityAndNoOther() throws {
        let lines = try Disk.read(Folder.repository + "/docs/refresh.md").string.split(separator: "\n")
        let section = lines.drop { $0 != "## Severities" }.dropFirst().prefix { !$0.hasPrefix("## ") }
        let documented = section.filter { $0.hasPrefix("|") }.dropFirst(2).map(String.init)
        let built = Evidence.allCases.map { evidence in
            let words = evidence.reason.prefix(1).uppercased() + evidence.reason.dropFirst()
            return "| `\(Severity.of(evidence))` | \(words) | `\(evidence.rawValue)` |"
        }
        #expect(documented == built)
    }

    static let many = DriftEvidenceTests.rows(20)

    @Test(
        arguments: [
            (#"{"a":1}"#, #"{"a":2}"#, Evidence.valueChanged),
            (#"{"a":1}"#, #"{"a":"1"}"#, .typeChanged),
            (#"{"a":1}"#, "{}", .fieldLost),
            (#"{"a":1}"#, #"{"a":null}"#, .fieldNulled),
            (#"{"a":null}"#, #"{"a":1}"#, .nullFilled),
            (#"{"a":null}"#, "{}", .recordedAsOptional),
            (#"{"price":1}"#, #"{"price_usd":1}"#, .fieldRenamed),
            (#"{"USD":1,"EUR":2}"#, #"{"USD":1}"#, .keysAreData),
            ("[1]", "[1,2]", .elementsChanged),
            (#"[{"id":0,"x":1},{"id":1,"x":1}]"#, #"[{"id":0,"x":1},{"id":1}]"#, .sameElementLost),
            (#"[{"id":0,"x":1}]"#, #"[{"id":0,"x":1},{"id":1}]"#, .tooFewElements),
            ("[\(many)]", #"[\#(many),{"id":99}]"#, .lostAmongMany),
            (#"{"call":"{\"arguments\":{\"a\":1}}"}"#, #"{"call":"{\"arguments\":{}}"}"#, .toolArguments),
            (
                #"{"role":"assistant","content":"Hello","refusal":"No"}"#,
                #"{"role":"assistant","content":null,"refusal":"No"}"#, .otherChatPart
            ),
        ])
    func aChangeCarriesItsEvidence(old: String, new: String, expected: Evidence) throws {
        #expect(try changes(from: old, to: new).first?.evidence == expected)
    }

    @Test(
        arguments: [
            (
                #"[{"id":0,"x":1},{"id":1}]"#,
                "may be absent; too few elements were recorded to tell whether it is optional"
            ),
            (#"[{"id":0,"x":"1"}]"#, "number → string (at response.body[0].x)"),
        ])
    func peopleAreToldTheReasonOnlyOfAnInference(new: String, expected: String) throws {
        var entry = Report.Entry(.changed)
        entry.differences = try changes(from: #"[{"id":0,"x":1}]"#, to: new)
        #expect(entry.rows.first?.text == expected)
    }

    func changes(from old: String, to new: String) throws -> [Change] {
        try Comparison(
            old: exchange("GET /a", gives: .json(old)), new: exchange("GET /a", gives: .json(new)), rules: Rules()
        )
        .differences
    }
}
