import CassetteCore
import CassetteEngine

/// What the runs in some usage logs have played.
package struct Usage {
    /// The indices that were played. They are keyed by the cassette's absolute path, and then by its number of
    /// interactions, so that a log of another version is not trusted.
    private var played: [String: [Int: Set<Int>]] = [:]

    package init(logs: [String]) throws {
        for log in logs {
            for (number, line) in try Disk.read(log).lines.enumerated() where !line.trimmed.isEmpty {
                guard let run = JSONValue(container: line), let path = run["cassette"]?.string,
                    let count = run["count"]?.integer, let indices = run["played"]?.elements
                else {
                    let position = FilePosition(path: log, line: number + 1, column: 1)
                    throw CassetteError(.badInput, "this is not a line of a usage log", at: position)
                }
                played[path, default: [:]][count, default: []].formUnion(indices.compactMap(\.integer))
            }
        }
        // A log from another checkout would make every cassette look unused.
        guard played.keys.contains(where: Paths.exists) else {
            throw CassetteError(
                .badInput,
                "\(logs.joined(separator: ", ")) names no cassette that is here. Run the tests in this checkout with \(UsageLog.variable) set"
            )
        }
    }

    /// - Parameter redacted: The file's interactions with their secrets replaced, for printing.
    func findings(for file: CassetteFile, redacted: [Interaction]) -> [Finding] {
        guard let runs = played[Paths.resolved(file.path) ?? file.path] else {
            return [Finding(.unused, file.path, "no run in the usage log opened this cassette")]
        }
        guard let indices = runs[redacted.count] else {
            return [Finding(.unused, file.path, "it has changed since the usage log was written; run the tests again")]
        }
        var lines = LineCounter(file.text ?? "")
        return redacted.indices.filter { !indices.contains($0) }.map { index in
            let line = file.cassette.interactions[index].source.map { lines.line(at: $0.range.lowerBound) }
            return Finding(
                .unused, file.path, line: line,
                "no run played interaction \(index + 1), \(redacted[index].request.title)")
        }
    }
}
