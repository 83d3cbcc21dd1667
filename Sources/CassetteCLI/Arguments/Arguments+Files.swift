import CassetteCore

extension Option {
    static let force: Option = Option(name: "--force", help: "Replace a file that is already there.")
}

extension Arguments {
    /// Returns the two operands, which are the path to read and the path to write.
    func inputAndOutput() throws -> (input: String, output: String) {
        guard words.count == 2, !words.contains("") else {
            throw usageError("'\(command.name)' takes two paths: what to read, and what to write")
        }
        return (words[0], words[1])
    }

    func checkReplaceable(_ path: String) throws {
        guard has(.force) || !Paths.exists(path) else {
            throw CassetteError(.badInput, "\(path.printable) is already there; give --force to replace it")
        }
    }
}
