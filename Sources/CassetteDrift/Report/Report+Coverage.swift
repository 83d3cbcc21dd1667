import CassetteCore

/// How much a refresh has checked, and what would check the rest.
extension Report {
    /// Flags and variables as they can be pasted. Each is one line, and safe for a terminal.
    package struct Remedies: Sendable {
        package var variables: [String] = []
        /// The flags that let a write be sent.
        package var writes: [String] = []
        /// The flags that let a secret go to a host.
        package var hosts: [String] = []

        package init() {}

        package static let variablesHeading: String = "To check the rest, set:"
        package static let flagsHeading: String =
            "To check the rest, add these flags. Read them first: they change data or send secrets, and a cassette may come from a stranger."
    }

    package var isRefresh: Bool { counts.contains { $0.verdict == .unverified } }

    /// How many interactions were compared with a live answer.
    package var checkedCount: Int { total(.unchanged) + total(.changed) }

    package var interactionCount: Int { counts.map(\.count).reduce(0, +) }

    /// The cassettes of which nothing was checked, though the user has not excused all that they hold.
    package var uncheckedFiles: [File] {
        allFiles.filter { file in
            !file.entries.contains(where: \.isChecked) && !file.entries.allSatisfy(\.isExcused)
        }
    }

    /// Whether nothing is unverified, and something was checked of each cassette that needs it.
    package var isVerified: Bool { total(.unverified) == 0 && interactionCount > 0 && uncheckedFiles.isEmpty }

    package var remedies: Remedies { Remedies(joining: allFiles.map(\.remedies)) }
}

extension Report.Remedies {
    package init(joining all: [Report.Remedies]) {
        variables = all.flatMap(\.variables).distinct(by: \.self)
        writes = all.flatMap(\.writes).distinct(by: \.self)
        hosts = all.flatMap(\.hosts).distinct(by: \.self)
    }

    /// Each heading that has something under it. The writes and the hosts each have a line of their own.
    package var sections: [(heading: String, lines: [String])] {
        func lines(_ groups: [String]...) -> [String] {
            groups.filter { !$0.isEmpty }.map { $0.joined(separator: " ") }
        }
        let all = [(Self.variablesHeading, lines(variables)), (Self.flagsHeading, lines(writes, hosts))]
        return all.filter { _, lines in !lines.isEmpty }
    }

    /// The sections as the lines that end a run.
    package var lines: [String] {
        sections.flatMap { heading, lines in [heading] + lines.map { "  " + $0 } }
    }
}

extension Report.Entry {
    package var isChecked: Bool { verdict == .unchanged || verdict == .changed }
}
