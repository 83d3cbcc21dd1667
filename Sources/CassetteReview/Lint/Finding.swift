import CassetteCore

/// One thing that lint has found. It never holds a secret's value.
package struct Finding {
    package enum Check: String {
        case unreadable, secret, partial, unused
        case missingSideFile = "missing-side-file"
        case unusedSideFile = "unused-side-file"
        case nameClash = "name-clash"
    }

    package let check: Check
    let path: String
    let line: Int?
    let message: String

    init(_ check: Check, _ path: String, line: Int? = nil, _ message: String) {
        self.check = check
        self.path = path
        self.line = line
        self.message = message
    }

    /// Makes a finding at the position that the error names, which may be in a rule file.
    init(_ error: any Error, in path: String) {
        let known = error as? CassetteError
        self.init(.unreadable, known?.position?.path ?? path, line: known?.position?.line, known?.message ?? "\(error)")
    }

    /// The finding as `path:line: …`, which editors and terminals turn into a link.
    package var text: String { "\(path)\(line.map { ":\($0)" } ?? ""): \(check.rawValue): \(message)".printable }

    /// Returns the finding as a GitHub Actions annotation, whose path is relative to the workspace.
    package func annotation(workspace: String?) -> String {
        func escaped(_ text: String, _ special: StaticString) -> Bytes {
            Bytes(text.printable).percentEncoded { !$0.isOne(of: special) }
        }
        let root = workspace.flatMap(Paths.resolved).map { Paths.join($0, "") }
        let whole = Paths.resolved(path) ?? path
        let file = root.flatMap { whole.hasPrefix($0) ? String(whole.dropFirst($0.count)) : nil } ?? path
        return "::error file=\(escaped(file, "%:,")),\(line.map { "line=\($0)," } ?? "")"
            + "title=cassette \(check.rawValue)::\(escaped(message, "%"))"
    }
}
