import CassetteCore
import CassetteEngine

/// Runs every check over a scope.
package struct Linter {
    let scope: LintScope
    let secrets: NamedSecrets
    let usage: Usage?
    let fixes: Bool
    let explains: Bool

    package static func findings(in scope: LintScope, secrets: NamedSecrets, usage: Usage?, fixes: Bool, explains: Bool)
        -> [Finding]
    {
        Linter(scope: scope, secrets: secrets, usage: usage, fixes: fixes, explains: explains).findings()
    }

    /// Returns the findings, sorted by path and line. Those that were fixed are left out.
    private func findings() -> [Finding] {
        var found = NameClashes.findings(for: scope.cassettes, in: scope.listings)
        var unusedSideFiles = Set(scope.sideFiles)
        for path in scope.ruleFiles {
            do { _ = try scope.snapshot.rules(inheritedBy: path) } catch { found.append(Finding(error, in: path)) }
        }
        for path in scope.cassettes {
            do {
                let (findings, sideFiles) = try check(path)
                found += findings
                unusedSideFiles.subtract(sideFiles)
            } catch {
                found.append(Finding(error, in: path))
                // A cassette that does not load may need any of its side files, so none of them is called unused.
                let folder = SideFiles.place(of: SideFiles.folderName(for: path), beside: path)
                unusedSideFiles = unusedSideFiles.filter { !Paths.isWithin($0, folder) }
            }
        }
        for path in scope.neighbours where !unusedSideFiles.isEmpty {
            guard let text = try? scope.snapshot.text(of: path),
                let cassette = try? CassetteReader.read(copy: text, path: path)
            else { continue }
            let names = cassette.interactions.flatMap(\.bodies).compactMap { $0?.sideFile }
            unusedSideFiles.subtract(names.map { SideFiles.place(of: $0, beside: path) })
        }
        found += unusedSideFiles.map { Finding(.unusedSideFile, $0, "no cassette names this side file") }
        found += scope.leftovers.map { Finding(.unusedSideFile, $0, "left by a write that was killed; delete it") }
        found += scope.partialFiles.map {
            Finding(.partial, $0, "left by a recording that failed; take what you need from it, and delete it")
        }
        // A broken rule file gives the same error for every cassette below it, so repeats are dropped.
        return found.distinct { Bytes($0.text) }.sorted { ($0.path, $0.line ?? 0) < ($1.path, $1.line ?? 0) }
    }

    /// - Returns: The findings, and the paths of the side files that the cassette refers to.
    private func check(_ path: String) throws -> (findings: [Finding], sideFiles: [String]) {
        guard let text = try scope.snapshot.text(of: path) else {
            throw CassetteError(.badInput, "it is a link to nothing")
        }
        var sideFiles: [String] = []
        var missing: [Finding] = []
        var file = try scope.snapshot.cassette(text, at: path) { name in
            sideFiles.append(SideFiles.place(of: name, beside: path))
            do {
                return try scope.snapshot.sideFile(name, beside: path)
            } catch {
                let line = text.find(Bytes(name)).map { FilePosition(path: path, text: text, offset: $0).line }
                missing.append(Finding(.missingSideFile, path, line: line, "\(error)"))
                return ""
            }
        }

        var search = SecretSearch(file, secrets: secrets)
        if explains { explain(file, redaction: search.redaction) }
        if fixes, missing.isEmpty, try fix(path, leaks: search.findings) {
            // Fixing has moved the lines, so the file is read again.
            file = try CassetteFile.load(path)
            search = SecretSearch(file, secrets: secrets)
        }
        // These are guesses, so they do not fail the run.
        let clean = Cassette(rules: file.cassette.rules, interactions: search.redacted)
        let warnings =
            SecretAudit.warnings(for: clean, rules: file.rules)
            + SecretAudit.namesAndStreets(in: clean, rules: file.rules)
        tell(warnings.map { .warning(.secrets($0)) }, about: path, hiding: search.redaction.secrets)
        return (missing + search.findings + (usage?.findings(for: file, redacted: search.redacted) ?? []), sideFiles)
    }

    /// Says why recording would hide or excuse the values that a file holds, and which ones it has hidden already.
    private func explain(_ file: CassetteFile, redaction: Redaction) {
        let placeholders = file.cassette.interactions.flatMap { recording in
            Explanation.all(forPlaceholdersIn: recording, rules: file.rules)
        }
        let explanations = (Explanation.all(for: redaction) + placeholders).distinct(by: \.key)
        tell(explanations.map(RunEvent.explanation), about: file.path, hiding: redaction.secrets)
    }

    private func tell(_ events: [RunEvent], about path: String, hiding secrets: SecretSet) {
        let renderer = RunRenderer(hiding: secrets)
        for event in events { Console.note(renderer.message(for: event).about(path).line) }
    }

    /// - Returns: Whether the file was written.
    private func fix(_ path: String, leaks: [Finding]) throws -> Bool {
        var cleaned: [String: Bytes] = [:]
        let didWrite = try CassetteFile.update(path) { current in
            var cassette = current.cassette
            let redaction = Redaction(of: cassette.interactions, rules: current.rules, named: secrets)
            cassette.interactions = redaction.interactions
            try redaction.secrets.check(cassette, for: path)
            for (old, new) in zip(
                current.cassette.interactions.flatMap(\.bodies), cassette.interactions.flatMap(\.bodies))
            {
                guard let name = old?.sideFile, let bytes = new?.bytes, bytes != old?.bytes else { continue }
                cleaned[SideFiles.place(of: name, beside: path)] = bytes
            }
            return cassette.reformatted
        }
        // A side file that a person has named is never removed, so it is overwritten to get rid of the secret.
        for (place, bytes) in cleaned where Paths.exists(place) { try Disk.write(bytes, to: place) }
        if didWrite {
            let work = leaks.isEmpty ? "reformatted" : "redacted secrets in \(counted(leaks.count, "place"))"
            Console.print("\(path.printable): fixed: \(work)")
        }
        return didWrite
    }
}

extension Interaction {
    var bodies: [Body?] { [request.body, response?.body] }
}
