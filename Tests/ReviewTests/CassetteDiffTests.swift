import CassetteCore
import CassetteDrift
import CassetteEngine
import TestSupport
import Testing

@testable import CassetteReview

@Suite struct CassetteDiffTests {
    func diff(_ old: Bytes, _ new: Bytes) throws -> Report.File {
        try CassetteDiff.file(old: file(old), new: file(new), secrets: RunOptions().secrets)
    }

    @Test func oneMoreAnswerInASeriesIsOneAddition() throws {
        let entries = try diff(calls("a1 a2 a3"), calls("a1 a9 a2 a3")).entries
        #expect(entries.map(\.new?.response?.body.bytes) == ["[9]"])
        #expect(entries.allSatisfy { $0.old == nil })
    }

    @Test(arguments: [
        ("running done", "running running done", false), ("queued running done", "done", false),
        ("queued done", "running done", false), ("running done", "running running failed", true),
    ])
    func oneMorePollIsNoChange(old: String, new: String, hasChanged: Bool) throws {
        func polls(_ states: String) -> Bytes {
            let all = states.split(separator: " ").map { call("/jobs/7", #"{"state": "\#($0)"}"#) }
            return cassetteText(all.joined(separator: ","))
        }
        #expect(try diff(polls(old), polls(new)).entries.map(\.verdict) == (hasChanged ? [.changed] : []))
    }

    @Test func anotherOrderOrAnotherFormatVersionIsNoChange() throws {
        #expect(try diff(calls("a1 b2"), calls("b2 a1")).entries.isEmpty)
        let newer = calls("a1").replacingAll(#""cassette": 1"#, with: #""cassette": 2"#)
        #expect(try newer != calls("a1") && diff(calls("a1"), newer).entries.isEmpty)
    }

    @Test func aChangeCannotHideBehindARuleThatItAdds() throws {
        let rules = #"{"ignore": ["response.body.n"]}"#
        let changed = cassetteText(call("/a", #"{"n": 2}"#), rules: rules)
        #expect(try diff(cassetteText(call("/a", #"{"n": 1}"#)), changed).entries.count == 1)
        #expect(try diff(cassetteText(call("/a", #"{"n": 1}"#), rules: rules), changed).entries.isEmpty)
    }

    @Test(arguments: ReportFormat.all.map(\.name)) func noFormatShowsASecretThatAChangeAdds(name: String) throws {
        let result = try diff(cassetteText(call("/a")), cassetteText(call("/a", #"{"added": "\#(leakedKey)"}"#)))
        let text = try #require(ReportFormat.all.first { $0.name == name }).render(Report(refreshing: [result]))
        #expect(text.includes("it holds a secret"))
        #expect(!text.includes(leakedKey))
    }

    @Test(arguments: [("a1 b1 c1", true), ("a2 b2 x2", true), ("a1 x1 y1", false)])
    func aFileThatSharesMostRequestsWithADeletedOneIsItsRename(added: String, isRename: Bool) throws {
        let pairs = try Renames.pairs(
            deleted: [file(calls("a1 b1 c1"), at: "old.json")], added: [file(calls(added), at: "new.json")])
        let expected = isRename ? [["old.json", "new.json"]] : [[nil, "new.json"], ["old.json", nil]]
        #expect(pairs.map { [$0?.path, $1?.path] } == expected)
    }

    @Test func anotherJobNeedingOneMorePollIsNoChange() throws {
        func jobs(slow: Int) -> Bytes {
            let (running, done) = (#"{"status": "processing"}"#, #"{"status": "succeeded"}"#)
            let first = slow == 1 ? [call("/tasks/1", running)] : []
            let second = slow == 2 ? [call("/tasks/2", running)] : []
            let calls = first + [call("/tasks/1", done)] + second + [call("/tasks/2", done)]
            return cassetteText(calls)
        }
        #expect(try diff(jobs(slow: 2), jobs(slow: 1)).entries.isEmpty)
    }
}
