import CassetteCore

extension Test {
    var sourceFile: String {
        #if compiler(>=6.3)
            sourceLocation.filePath
        #else
            sourceLocation._filePath
        #endif
    }

    /// The folder that holds the own cassettes of the test's outermost suite.
    var suiteFolder: String { CassetteName.of(test: Array(cassetteComponents.prefix(1))) }

    /// Names the test's cassette `Suite/test`, or `File/test` outside any suite. Each case of a parameterised test gets
    /// a file in a folder of that name.
    func ownCassette(for testCase: Test.Case?) throws -> Settings.Source {
        var name = CassetteName.of(test: cassetteComponents)
        if let testCase, testCase.isParameterized { name += "/" + (try testCase.cassetteName()) }
        return .own(name, test: "\(id)")
    }

    private var cassetteComponents: [String] {
        var components = id.nameComponents
        if let function = components.popLast() {
            if components.isEmpty { components = [String(sourceLocation.fileName.dropLast(".swift".count))] }
            components.append(String(function[..<(function.lastIndex(of: "(") ?? function.endIndex)]))
        }
        return components.map { $0.filter { $0 != "`" } }
    }
}

extension Test.Case {
    /// Swift Testing does not publish a case's arguments, so they are found by reflection.
    func cassetteName() throws -> String {
        let arguments = Self.property("arguments", of: self) as? [Any] ?? []
        let values = arguments.compactMap { Mirror(reflecting: $0).descendant("value") }
        guard !values.isEmpty, values.count == arguments.count else {
            throw ReplayError(
                .couldNotRun,
                "cannot name a cassette after this case's arguments on this toolchain. Use withCassette with a name")
        }
        return CassetteName.of(arguments: values, repetition: Self.property("discriminator", of: self) as? Int ?? 0)
    }

    private static func property(_ name: String, of value: Any, depth: Int = 3) -> Any? {
        let children = Mirror(reflecting: value).children
        if let found = children.first(where: { $0.label == name }) { return found.value }
        return depth > 1 ? children.lazy.compactMap { property(name, of: $0.value, depth: depth - 1) }.first : nil
    }
}
