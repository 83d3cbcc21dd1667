import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.cassette("trivia")) struct TraitTests {
    @Test func aSuitesCassetteReachesItsTests() throws {
        #expect(try ReplaySession.current.unplayed == ["GET http://127.0.0.1:8745/questions"])
    }

    @Test(.live) func theNearestTraitWins() throws {
        #expect(try ReplaySession.current.unplayed.isEmpty)
    }

    @Test(.stubs) func stubsAddToIt() throws {
        #expect(try ReplaySession.current.unplayed.count == 1)
    }

    @Suite(.cassette("MenuTests/listsDishes/lunch")) struct Inner {
        @Test func anInnerSuitesWins() throws {
            #expect(try ReplaySession.current.unplayed == ["GET http://127.0.0.1:8745/menu/lunch"])
        }
    }

    @Test(.enabled(if: ChildTests.canRun)) func eachCaseRecordsAndReplaysACassetteOfItsOwn() throws {
        let folder = try Folder()
        let origin = try Origin { .json("[\"\($0.url.query ?? "")\"]") }
        #expect(try ChildTests.swiftTesting.run("Cases", api: origin.url, in: folder, .record).passed)
        origin.stop()
        #expect(try ChildTests.swiftTesting.run("Cases", api: origin.url, in: folder).passed)

        let names = try FileManager.default.contentsOfDirectory(atPath: folder["TestingSubject/runCases"])
        let long = String(repeating: "x", count: 39) + "-e78d5555.json"
        #expect(names.sorted() == ["a-b-e620cf61.json", "a_b.json", "c-7132387f.json", long])
    }

    @Test func argumentsThatDifferGetDifferentNamesOnAnyFileSystem() {
        let cases: [[Any]] = [
            ["a-b", "c"], ["a", "b-c"], ["a-b-c"], ["A"], ["a"], [""], ["."], [".."], ["é"], ["è"], [[1, 2]], [[2, 1]],
            [String?.none as Any], [String?.some("nil") as Any], [1.5], [15],
        ]
        let names = cases.map { CassetteName.of(arguments: $0) } + [CassetteName.of(arguments: ["a"], repetition: 1)]
        #expect(Set(names.map { $0.lowercased() }).count == names.count)
        #expect(names.allSatisfy { $0.wholeMatch(of: #/[\w][\w-]{0,47}/#) != nil }, "\(names)")
    }

    @Test func theOrderOfASetOrDictionaryDoesNotCount() {
        enum Filter { case tags(Set<Int>) }
        let names = (1...20).map { size in
            var tags = Set<Int>(minimumCapacity: size * 50)
            tags.formUnion(1...9)
            return CassetteName.of(arguments: [
                tags, Filter.tags(tags), Dictionary(uniqueKeysWithValues: tags.map { ($0, 0) }),
            ])
        }
        #expect(Set(names).count == 1)
    }
}
