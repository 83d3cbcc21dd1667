import CassetteCore
import CassetteEngine

/// What the runs in some usage logs have played.
package struct Usage {
    /// The indices that were played. They are keyed by the cassette's absolute path, and then by its number of
    /// interactions, so that a log of another version is not trusted.
    private var played: [String: [Int: Set<Int>]] = [:]

    /// The cassettes that a run has played from or has asked for by name, so that it would fail without them.
    private var needed: Set<String> = []
    private var runs: [String: LoggedRun.State] = [:]
    /// When the oldest log was last written.
    private var ended: Date = .distantFuture

    package init(logs: [String]) throws {
        for log in logs {
            for (number, line) in try Disk.read(log).lines.enumerated() where !line.trimmed.isEmpty {
                guard let entry = JSONValue(container: line), add(entry) else {
                    let position = FilePosition(path: log, line: number + 1, column: 1)
                    throw CassetteError(.badInput, "this is not a line of a usage log", at: position)
                }
            }
            ended = min(ended, Self.lastChange(of: log) ?? .distantPast)
        }
        // A log from another checkout would make every cassette look unused.
        guard played.keys.contains(where: Paths.exists) else {
            throw CassetteError(
                .badInput,
                "\(logs.joined(separator: ", ")) names no cassette that is here. Run the tests in this checkout with \(UsageLog.variable) set"
            )
        }
    }

    /// - Returns: False if the entry is none that a run writes.
    private mutating func add(_ entry: JSONValue) -> Bool {
        if let id = entry["run"]?.string {
            runs[id] = entry["state"]?.string.flatMap(LoggedRun.State.init(rawValue:))
            return runs[id] != nil
        }
        if let path = entry["login"]?.string {
            needed.insert(path)
            return true
        }
        guard let path = entry["cassette"]?.string, let count = entry["count"]?.integer,
            let indices = entry["played"]?.elements
        else { return false }
        played[path, default: [:]][count, default: []].formUnion(indices.compactMap(\.integer))
        if !indices.isEmpty || entry["fromFolder"]?.boolean != true { needed.insert(path) }
        return true
    }

    /// Why the logs cannot show that a cassette is unused. It is nil if nothing speaks against them.
    var objection: String? {
        let states = Set(runs.values)
        if states.contains(.failed) { return "a run in the usage log has failed" }
        if states.contains(.started) { return "a run in the usage log has crashed, or has not ended yet" }
        if states.contains(.xcTestPassed), !states.contains(.swiftTestingPassed) {
            return "the usage log has a run of XCTest and none of Swift Testing, as after --disable-swift-testing"
        }
        guard states.contains(.filtered) else { return nil }
        return "a run in the usage log has left tests out, as --filter, --skip and XCTest under --parallel do, "
            + "or had an option that is not known to run them all; log a plain `swift test`"
    }

    func needs(_ path: String) -> Bool { needed.contains(Paths.resolved(path) ?? path) }

    /// Whether the file has come or changed since the runs, as it does in a pull.
    func isOlder(than path: String) -> Bool { (Self.lastChange(of: path) ?? .distantFuture) > ended }

    private static func lastChange(of path: String) -> Date? {
        let attributes = try? FileManager.default.attributesOfItem(atPath: Paths.resolved(path) ?? path)
        return attributes?[.modificationDate] as? Date
    }

    /// - Parameter redacted: The file's interactions with their secrets replaced, for printing.
    func findings(for file: CassetteFile, redacted: [Interaction]) -> [Finding] {
        guard let versions = played[Paths.resolved(file.path) ?? file.path] else {
            let loginOnly = "no run in the usage log opened this cassette, but another test has used its login"
            let message = needs(file.path) ? loginOnly : "no run in the usage log opened this cassette"
            return [Finding(.unused, file.path, message)]
        }
        guard let indices = versions[redacted.count] else {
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
