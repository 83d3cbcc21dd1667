import CassetteCore

extension JSONValue {
    /// Reads a file that is JSON or YAML.
    /// - Parameter path: It is named in an error.
    package init(parsingJSONOrYAML text: Bytes, path: String) throws {
        do {
            let node = try Node(parsing: text)
            self = try node.json ?? JSONValue(parsing: node.asJSON.rendered(.compact), depthLimit: Limits.jsonDepth + 1)
        } catch let error as ImportError {
            throw error.located(in: path, text: text)
        } catch let error as JSONError {
            throw CassetteError(.badInput, "\(path.printable): \(error.reason)")
        }
    }
}
