import CassetteCore

/// The file that runs append to when `CASSETTE_USAGE_LOG` names one, so that lint can find what nothing uses.
///
/// Each line is `{"cassette": "/absolute/path.json", "count": 3, "played": [0, 2]}`.
package enum UsageLog {
    package static let variable: String = "CASSETTE_USAGE_LOG"

    /// Logs what a run has played, if the options name a log.
    /// - Returns: A warning for each cassette that could not be logged.
    static func append(_ cassettes: CassetteSet, options: RunOptions) -> [RunWarning] {
        guard let log = options.usageLogPath, !log.isEmpty else { return [] }
        return cassettes.all.filter { Paths.exists($0.file.path) }.compactMap { open in
            do {
                // Recording may have changed the file, so it is read again. Each interaction in it was either just
                // requested or belongs to another test, so all count as played.
                let saved = options.mode.fileAccess == .create ? try CassetteFile.load(open.file.path) : nil
                let isPlayed = saved?.cassette.interactions.map { _ in true } ?? open.matcher.playedFlags
                try append(cassette: open.file.path, isPlayed: isPlayed, to: log)
                return nil
            } catch {
                return .usageNotLogged(reason: "\(error)")
            }
        }
    }

    /// Each line is one write to a file opened for appending, so that parallel runs do not mix their lines.
    private static func append(cassette path: String, isPlayed: [Bool], to logPath: String) throws {
        let line = JSONOutput.object([
            "cassette": .string(Paths.resolved(path) ?? path), "count": .integer(isPlayed.count),
            "played": .array(isPlayed.indices.filter { isPlayed[$0] }.map(JSONOutput.integer)),
        ]).rendered(JSONLayout(isSpaced: true, hasFinalNewline: true))
        let file = open(logPath, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0o666)
        guard file >= 0 else { throw Disk.unwritable(logPath) }
        defer { close(file) }
        guard line.withPointer({ write(file, $0, $1) }) == line.count else { throw Disk.unwritable(logPath) }
    }
}
