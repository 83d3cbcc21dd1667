import CassetteCore
import TestSupport
import Testing

@testable import CassetteReview

@Suite struct FindingTests {
    @Test(arguments: [
        (["a/c.json", "a/C.json"], ["a/c.json"]), (["a/c.json", "A/d.json"], ["a"]),
        (["a/c.json", "b/x.txt", "b/X.txt"], []),
    ])
    func onlyNamesOnTheWayToACassetteClash(listing: [String], clashing: [String]) {
        #expect(NameClashes.findings(for: ["a/c.json"], in: [listing]).map(\.path) == clashing)
    }

    @Test func aPathOrAMessageCannotEndAnAnnotation() {
        let annotation = Finding(.unused, "a,b::c.json", line: 3, "100%\n::stop").annotation(workspace: nil)
        #expect(annotation.hasPrefix("::error file=a%2Cb%3A%3Ac.json,line=3,title=cassette unused::100%25"))
        #expect(!annotation.includes("\n"))
    }
}
