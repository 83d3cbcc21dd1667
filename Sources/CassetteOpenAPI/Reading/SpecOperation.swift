import CassetteCore

/// One method on one path of a spec.
struct SpecOperation {
    static let methods: Set<String> = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"]

    let method: String
    /// Such as `GET /pulls/{number}`.
    let title: String
    let template: PathTemplate
    let hosts: [String]
    private let node: SpecNode
    private let item: SpecNode
    private let files: SpecFiles

    init(method: String, path: String, node: SpecNode, item: SpecNode, servers: [Server], files: SpecFiles) {
        self.method = method.uppercased()
        title = "\(self.method) \(path)"
        self.node = node
        self.item = item
        self.files = files
        hosts = servers.map { String($0.host.prefix { $0 != ":" }) }
        template = PathTemplate(path, basePaths: servers.map(\.basePath)) { name in
            let parameter = (try? Self.parameters(of: node, item: item, files: files))?.first {
                $0.value["name"]?.string == name
            }
            let isMarked = parameter?.flag("x-multi-segment") == true || parameter?.flag("allowReserved") == true
            return isMarked || name.contains { "+*".contains($0) } || SpecWords.mayHoldSlashes(name)
        }
    }

    /// It tells the operation from one of the same title in another file.
    var identity: String { node.identity + title }

    /// How an `accept` rule names just this operation. It is the title, without what a request pattern cannot hold.
    var nameInRule: String {
        let path = title.dropFirst(method.count + 1).prefix { $0 != "?" && $0 != "#" }
        return "\(method) \(Bytes(String(path)).replacingAll(" ", with: "%20").string)"
    }

    var isDeprecated: Bool { node.flag("deprecated") }

    /// The query parameters and headers that a request must have, and its body if it must have one.
    func requiredFields() throws -> [FieldPath] {
        var fields = try Self.parameters(of: node, item: item, files: files).filter { $0.flag("required") }.compactMap {
            parameter -> FieldPath? in
            guard let name = parameter.value["name"]?.string else { return nil }
            switch parameter.value["in"]?.string {
            // The keys of an object stand in the query in place of its name.
            case "query" where parameter["schema"]?.value["type"]?.string != "object":
                return FieldPath(.request, .query, [.key(name)])
            case "header": return FieldPath(.request, .header, [.key(name)])
            case "body": return FieldPath(.request, .body)
            default: return nil
            }
        }
        if try node["requestBody"].map(files.resolved)?.flag("required") == true {
            fields.append(FieldPath(.request, .body))
        }
        return fields
    }

    /// The schema of a request's body. Swagger 2.0 has it in a parameter.
    func requestSchema(for headers: Headers) throws -> SpecNode? {
        let parameter = try Self.parameters(of: node, item: item, files: files).first {
            $0.value["in"]?.string == "body"
        }
        guard let body = try node["requestBody"].map(files.resolved) ?? parameter else { return nil }
        return Self.schema(in: body, for: headers)
    }

    /// What the spec says about a status, or nil if it does not list it.
    func response(withStatus status: Int) throws -> SpecNode? {
        guard let responses = try node["responses"].map(files.resolved) else { return nil }
        let keys = [String(status), "\(status / 100)XX", "\(status / 100)xx", "default"]
        return try keys.lazy.compactMap { responses[$0] }.first.map(files.resolved)
    }

    /// The schema of a message's body, or for a stream that of each event.
    static func schema(in message: SpecNode, for headers: Headers) -> SpecNode? {
        guard let contents = message["content"]?.members else { return headers.isStream ? nil : message["schema"] }
        let exact = contents.first { $0.name.prefix { $0 != ";" } == headers.mediaType ?? "" }
        let json = contents.first { $0.name.includes("json") || $0.name == "*/*" }
        return (exact ?? (headers.isStream ? nil : json))?.node["schema"]
    }

    /// An operation's own parameter replaces that of its path.
    private static func parameters(of node: SpecNode, item: SpecNode, files: SpecFiles) throws -> [SpecNode] {
        let all = try ((node["parameters"]?.elements ?? []) + (item["parameters"]?.elements ?? [])).map(files.resolved)
        return all.distinct { [$0.value["in"]?.string, $0.value["name"]?.string] }
    }
}
