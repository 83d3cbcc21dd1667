import CassetteCore
import CassetteEngine

/// Finds the file of a session's cassette.
struct CassetteLocator {
    /// The test that has used each path in this process. The keys are in lower case, so that clashes of case are found.
    private static let claims: Locked<[String: (path: String, test: String?)]> = Locked([:])

    enum Location {
        case stubsOnly
        case file(String)
        /// The test's own cassette does not exist. That is a failure only if the test sends something.
        case missing(MissingCassette)
    }

    let settings: Settings

    /// A recording always goes to the first folder, even if another has the file.
    func location(for access: Mode.FileAccess) throws -> Location {
        let name: String
        var test: String?
        switch settings.source {
        case .stubsOnly, .liveNetwork: return .stubsOnly
        case .named(let given): name = try Self.fileName(given)
        case .own(let given, let owner):
            name = given + ".json"
            test = owner
        }
        var tried: [String] = []
        for folder in writableFolders {
            try Self.checkSpelling(of: name, in: folder)
            let path = Paths.join(folder, name)
            if access == .create || Paths.exists(path) {
                return .file(try Self.claim(path, for: test))
            }
            tried.append(path)
        }
        guard access != .create else {
            throw CassetteError(
                .couldNotRun,
                "cannot record \(name): there is no Package.swift or Xcode project above \(settings.sourceFile). "
                    + "Set CASSETTE_DIR to the folder for cassettes")
        }
        for path in Self.bundleFolders.map({ Paths.join($0, name) }) {
            tried.append(path)
            guard Paths.exists(path) else { continue }
            guard access == .read else {
                throw CassetteError(
                    .couldNotRun,
                    "cannot refresh \(path), which is in the test bundle. Set CASSETTE_DIR to its source folder")
            }
            return .file(path)
        }
        let missing = MissingCassette(
            name: name, tried: tried, folders: writableFolders, sourceFile: settings.sourceFile)
        guard test != nil else { throw ReplayError(.missingCassette, missing.message()) }
        return .missing(missing)
    }

    var writableFolders: [String] {
        let variable = settings.environment["CASSETTE_DIR"].flatMap { $0.isEmpty ? nil : $0 }
        return [settings.folder?.path, variable, projectFolder.map { Paths.join($0, "cassettes") }].compactMap { $0 }
    }

    private var projectFolder: String? {
        Paths.folders(above: settings.sourceFile).first { folder in
            Paths.names(in: folder).contains {
                $0 == "Package.swift" || $0.hasSuffix(".xcodeproj") || $0.hasSuffix(".xcworkspace")
            }
        }
    }

    static var bundleFolders: [String] {
        #if canImport(FoundationNetworking)
            resourceFolders(own: .main, loaded: [])
        #else
            resourceFolders(own: Bundle(for: ReplaySession.self), loaded: Bundle.allBundles)
        #endif
    }

    /// The folders of the test bundles, and of the resource bundles that SwiftPM puts in or beside them.
    /// - Parameter own: The bundle that holds this code. It is not the test bundle if Xcode links us as a framework.
    static func resourceFolders(own: Bundle, loaded: [Bundle]) -> [String] {
        let tests = loaded.filter { $0.bundlePath.hasSuffix(".xctest") }.sorted { $0.bundlePath < $1.bundlePath }
        let roots = (tests + [own]).map { $0.resourcePath ?? $0.bundlePath }.flatMap { root in
            let nested = Paths.names(in: root).filter { $0.hasSuffix(".resources") || $0.hasSuffix(".bundle") }.sorted()
            return [root] + nested.compactMap { Bundle(path: Paths.join(root, $0))?.resourcePath }
        }
        return roots.distinct(by: \.self).flatMap { [Paths.join($0, "cassettes"), $0] }
    }

    static func fileName(_ name: String) throws -> String {
        let parts = name.split(separator: "/", omittingEmptySubsequences: false)
        guard parts.allSatisfy({ !$0.isEmpty && $0 != ".." && $0 != "." }), name.printable == name else {
            throw CassetteError(
                .badInput,
                "'\(name.printable)' is not a cassette name. Write one such as \"coins\" or \"billing/invoices\", "
                    + "and give any other folder as in:")
        }
        return name.hasSuffix(".json") ? name : name + ".json"
    }

    /// Two names that differ only by case are one file on macOS and two on Linux, so they are refused on both.
    private static func checkSpelling(of name: String, in root: String) throws {
        var folder = root
        for part in name.split(separator: "/").map(String.init) {
            let folded = part.lowercased()
            if let other = Paths.names(in: folder).first(where: { $0 != part && $0.lowercased() == folded }) {
                throw clash(Paths.join(folder, part), Paths.join(folder, other))
            }
            folder = Paths.join(folder, part)
        }
    }

    /// Registers a path for a test. This catches clashes between cassettes that are not on disk yet.
    private static func claim(_ path: String, for test: String?) throws -> String {
        let first = claims.withLock { claims in
            let first = claims[path.lowercased()] ?? (path, test)
            claims[path.lowercased()] = (first.path, first.test ?? test)
            return first
        }
        guard first.path == path else { throw clash(path, first.path) }
        if let test, let other = first.test, other != test {
            throw CassetteError(
                .badInput, "\(path) would belong to both \(other) and \(test). Rename one test, or name its cassette")
        }
        return path
    }

    private static func clash(_ path: String, _ other: String) -> CassetteError {
        CassetteError(
            .badInput, "\(path) and \(other) differ only by case, which some file systems ignore. Rename one of them")
    }
}

extension CassetteLocator.Location {
    var path: String? {
        if case .file(let path) = self { path } else { nil }
    }

    var missing: MissingCassette? {
        if case .missing(let missing) = self { missing } else { nil }
    }
}
