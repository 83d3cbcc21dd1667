/// What a name in an OpenAPI spec says, where the spec has no keyword for it.
package enum SpecWords {
    /// The last word of a path parameter whose value is itself a path.
    private static let paths: WordList = .excusing(["path", "ref", "branch", "filepath", "proxy"])

    package static func mayHoldSlashes(_ parameter: String) -> Bool { paths.ends(parameter) }
}
