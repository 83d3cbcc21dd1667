import CassetteCore

/// The cassettes whose saved models are not the ones that the app has decoded. One line names them when the process
/// ends, however many tests have found one.
package enum OutdatedModels {
    private static let namesByPath: Locked<[String: [String]]> = Locked([:])

    static func add(_ names: [String], of path: String?) {
        guard let path, !names.isEmpty else { return }
        namesByPath.withLock { all in
            if all.isEmpty { atexit { OutdatedModels.printLine() } }
            all[path] = names
        }
    }

    /// The models that were found out of date in a cassette. They are then left out of the line.
    package static func take(of path: String) -> [String] {
        namesByPath.withLock { $0.removeValue(forKey: path) } ?? []
    }

    private static func printLine() {
        let all = namesByPath.withLock { all in
            defer { all = [:] }
            return all
        }
        guard let (path, names) = all.min(by: { $0.key < $1.key }) else { return }
        let others = all.count > 1 ? " and \(counted(all.count - 1, "other cassette"))" : ""
        fflush(nil)
        Console.note(
            "the saved models are out of date in \(path) (\(names.joined(separator: ", ")))\(others), "
                + "so a refresh could miss a break. To update them, run the tests with CASSETTE_LEARN=1")
    }
}
