import CassetteCore

/// A cassette that is in none of the places where it was looked for.
struct MissingCassette {
    /// Only this many files are opened in the search for a renamed test's cassette.
    private static let candidateLimit: Int = 200

    /// The file's path below a folder of cassettes.
    let name: String
    let tried: [String]
    let folders: [String]
    let sourceFile: String

    /// - Parameter requests: What the test has sent, by which its former cassette is recognised.
    func message(after requests: [HTTPRequest] = []) -> String {
        let guess = formerPath(of: requests).map { former in
            "If the test was renamed, its cassette is probably \(former.printable). Rename that file to \(name).\n"
        }
        return "there is no cassette \(name). Tried:\(listed(tried))\n\(guess ?? "")"
            + "To record it, run the test with CASSETTE_RECORD=1."
    }

    /// Looks for a cassette whose name differs in one part, whose test is not in the source file, and which has
    /// recordings of the most requests.
    private func formerPath(of requests: [HTTPRequest]) -> String? {
        guard !requests.isEmpty else { return nil }
        let source = ((try? Disk.read(sourceFile))?.string ?? "") + " " + Paths.name(of: sourceFile)
        let words = Set(source.split { !$0.isLetter && !$0.isNumber && $0 != "_" })
        let parts = Self.parts(of: name)
        let candidates = folders.flatMap { folder in
            ((try? Paths.files(under: folder)) ?? []).filter { path in
                let others = Self.parts(of: String(path.dropFirst(folder.count)))
                let differing = zip(others, parts).filter { $0 != $1 }.map(\.0)
                return path.hasSuffix(".json") && others.count == parts.count && differing.count == 1
                    && words.isDisjoint(with: differing)
            }
        }
        let routes = Set(requests.map(Route.init(of:)))
        let scored = candidates.prefix(Self.candidateLimit).compactMap { path -> (path: String, score: Int)? in
            guard let file = try? CassetteFile.load(path) else { return nil }
            let recorded = Set(file.cassette.interactions.map { Route(of: $0.request) })
            let ends = Array(path.utf8).commonEnds(with: Array((tried.first ?? name).utf8), by: ==)
            let shared = recorded.intersection(routes).count
            return shared == 0 ? nil : (path, shared * 10_000 + ends.head + ends.tail)
        }
        return scored.max { $0.score < $1.score }?.path
    }

    private static func parts(of name: String) -> [Substring] { name.dropLast(".json".count).split(separator: "/") }
}
