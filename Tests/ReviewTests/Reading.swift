import CassetteCore

func read(_ text: Bytes) throws -> Cassette {
    try CassetteReader.read(text, path: "c.json") { _ in "" }
}

func file(_ text: Bytes, at path: String = "c.json") throws -> CassetteFile {
    CassetteFile(path: path, cassette: try read(text), text: text, inheritedRules: Rules())
}
