import CassetteCore

extension CassetteLocator {
    /// The files of the test's suite: the cassettes in the suite's own folder, and those that its source file names.
    ///
    /// The other tests may not run at all, so only their source can tell which named cassettes they use.
    var suitePaths: [String] {
        let names = namesInSource.compactMap { try? Self.fileName($0) }
        var paths: [String] = []
        for folder in writableFolders + Self.bundleFolders {
            paths += names.map { Paths.join(folder, $0) }.filter(Paths.exists)
            if let suite = settings.suite {
                paths += (try? CassetteFile.find(in: [Paths.join(folder, suite)])) ?? []
            }
        }
        return paths.distinct(by: \.self)
    }

    /// The first arguments of `.cassette`, `useCassette` and `withCassette` that are written as plain strings.
    private var namesInSource: [String] {
        guard let source = try? Disk.read(settings.sourceFile).string else { return [] }
        return source.components(separatedBy: "assette(").dropFirst().compactMap { call in
            let arguments = call.drop(while: \.isWhitespace)
            guard arguments.first == "\"" else { return nil }
            return String(arguments.dropFirst().prefix { $0 != "\"" })
        }
    }
}
