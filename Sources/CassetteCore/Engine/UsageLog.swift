/// The file that runs append to when `CASSETTE_USAGE_LOG` names one, so that lint can find what nothing uses.
///
/// Each line is `{"cassette": "/absolute/path.json", "count": 3, "played": [0, 2]}`.
package enum UsageLog {
    package static let variable: String = "CASSETTE_USAGE_LOG"

    /// One write to a file opened for appending, so that parallel runs do not mix their lines.
    static func append(cassette path: String, isPlayed: [Bool], to logPath: String) throws {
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
