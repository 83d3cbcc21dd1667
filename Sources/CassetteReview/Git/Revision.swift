import CassetteCore

/// The files of the repository around the current folder, as they were at a tag or commit.
package final class Revision {
    private let name: String
    private let repository: Repository
    private let snapshot: GitSnapshot
    /// The folder that the command was run in. Opening a repository leaves it.
    private let start: String

    package init(_ name: String, for flag: String) throws {
        self.name = name
        let here = Paths.absolute(".")
        start = here
        defer { chdir(here) }
        repository = try Repository(need: "\(flag) reads from git.")
        guard let commit = try repository.commit(name) else {
            throw CassetteError(
                .badInput, "\(flag): git knows no commit '\(name.printable)'. A shallow clone may lack it")
        }
        snapshot = try GitSnapshot(commit: commit, named: name, in: repository)
    }

    package func has(_ typed: String) throws -> Bool { snapshot.has(try repository.path(fromTop: typed)) }

    package func text(of typed: String) throws -> Bytes {
        guard let text = try snapshot.text(of: repository.path(fromTop: typed)) else {
            throw CassetteError(.badInput, "there is no \(typed.printable) in \(name.printable)")
        }
        return text
    }

    /// The cassettes that these files and folders had. Each is named as git names it, such as `v3.2:cassettes/a.json`.
    package func cassettes(in typed: [String]) throws -> [(path: String, file: Result<CassetteFile, CassetteError>)] {
        let paths = try typed.flatMap { place in
            let scope = try repository.path(fromTop: place)
            let inside = snapshot.paths.filter { Paths.isWithin($0, scope) }
            guard !inside.isEmpty else {
                throw CassetteError(.badInput, "there is no \(place.printable) in \(name.printable)")
            }
            return inside.filter { path in
                path == scope
                    || path.lowercased().hasSuffix(".json") && !SideFiles.isSideFile(path)
                        && !Paths.name(of: path).hasPrefix(".")
            }
        }
        // The paths of descriptor sets and of outer rule files count from the top.
        chdir(repository.top)
        defer { chdir(start) }
        return paths.distinct(by: \.self).map { path in
            let label = snapshot.label(of: path)
            do {
                let file = try snapshot.cassette(snapshot.text(of: path) ?? "", at: path)
                return (
                    label,
                    .success(
                        CassetteFile(
                            path: label, cassette: file.cassette, text: file.text, inheritedRules: file.inheritedRules))
                )
            } catch {
                return (label, .failure(error as? CassetteError ?? CassetteError(.badInput, "\(error)")))
            }
        }
    }
}
