import CassetteCore

/// The file that runs append to when `CASSETTE_USAGE_LOG` names one, so that lint can find what nothing uses.
///
/// Each line is `{"cassette": "/absolute/path.json", "count": 3, "played": [0, 2]}`. It also has `"fromFolder": true` if
/// the run has not named the cassette. `{"login": "/absolute/path.json"}` says that another test has played a login of
/// that cassette. `LoggedRun` writes the other lines.
package enum UsageLog {
    package static let variable: String = "CASSETTE_USAGE_LOG"

    /// Logs what a run has played, if the options name a log.
    /// - Returns: A warning for each cassette that could not be logged.
    static func append(_ cassettes: CassetteSet, lendersOfLogins: [String], options: RunOptions) -> [RunWarning] {
        guard let log = options.usageLogPath, !log.isEmpty else { return [] }
        for path in lendersOfLogins {
            // If the log cannot be written, the test's own cassette gives the warning.
            try? LoggedRun.append(.object(["login": .string(Paths.resolved(path) ?? path)]), to: log)
        }
        return cassettes.all.filter { Paths.exists($0.file.path) }.compactMap { open in
            do {
                // Recording may have changed the file, so it is read again. Each interaction in it was either just
                // requested or belongs to another test, so all count as played.
                let saved = options.mode.fileAccess == .create ? try CassetteFile.load(open.file.path) : nil
                let isPlayed = saved?.cassette.interactions.map { _ in true } ?? open.matcher.playedFlags
                // Remote control may switch to one cassette of a folder, and names it then.
                let isFromFolder = cassettes.all.count > 1 && options.pathsFromFolders.contains(open.file.path)
                try LoggedRun.append(
                    entry(for: open.file.path, isPlayed: isPlayed, isFromFolder: isFromFolder), to: log)
                return nil
            } catch {
                return .usageNotLogged(reason: "\(error)")
            }
        }
    }

    /// Logs that a run needs its cassettes. A log that cannot be written is reported when the run ends.
    package static func noteOpening(by engine: Engine) {
        guard let log = engine.options.usageLogPath, !log.isEmpty else { return }
        for file in engine.cassettes.files where Paths.exists(file.path) {
            let isPlayed = file.cassette.interactions.map { _ in false }
            try? LoggedRun.append(entry(for: file.path, isPlayed: isPlayed, isFromFolder: false), to: log)
        }
    }

    private static func entry(for path: String, isPlayed: [Bool], isFromFolder: Bool) -> JSONOutput {
        .object([
            "cassette": .string(Paths.resolved(path) ?? path), "count": .integer(isPlayed.count),
            "played": .array(isPlayed.indices.filter { isPlayed[$0] }.map(JSONOutput.integer)),
            "fromFolder": isFromFolder ? .boolean(true) : nil,
        ])
    }
}
