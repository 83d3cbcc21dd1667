import CassetteCore

/// One or more documents of Swagger 2.0, OpenAPI 3.0 or OpenAPI 3.1.
package struct Spec {
    let operations: [SpecOperation]
    /// The schemas as responses have them.
    let schemas: SpecSchemas
    let requestSchemas: SpecSchemas
    private let byMethod: [String: [SpecOperation]]

    package init(paths: [String], source: @escaping SpecFiles.Source) throws {
        let files = SpecFiles(source: source)
        schemas = SpecSchemas(files: files, side: .response)
        requestSchemas = SpecSchemas(files: files, side: .request)
        operations = try paths.flatMap { try Self.operations(in: files.root(of: $0), files: files) }
        byMethod = Dictionary(grouping: operations, by: \.method)
    }

    /// The operation whose path says the most about a request. The host only decides between equal ones, since tests
    /// often record a staging server.
    func operation(for request: HTTPRequest) -> SpecOperation? {
        let segments = PathTemplate.segments(of: request.url.path).map { $0.percentDecoded() }
        var best: (operation: SpecOperation, score: (Int, Int, Int))?
        for operation in byMethod[request.method] ?? [] {
            guard let fit = operation.template.fit(to: segments, query: request.url.query) else { continue }
            let score = (
                fit.spansSegments ? 0 : 1, fit.literalCount, operation.hosts.contains(request.url.host) ? 1 : 0
            )
            if let best, best.score >= score { continue }
            best = (operation, score)
        }
        return best?.operation
    }

    private static func operations(in root: SpecNode, files: SpecFiles) throws -> [SpecOperation] {
        let version = (root.value["openapi"] ?? root.value["swagger"])?.content.string ?? ""
        guard ["2.0", "3.0", "3.1"].contains(String(version.prefix(3))) else {
            throw root.failure(
                "this is not Swagger 2.0, OpenAPI 3.0 or OpenAPI 3.1: its \"openapi\" or \"swagger\" must say one of those"
            )
        }
        guard let paths = try root["paths"].map(files.resolved) else { return [] }
        guard paths.value.kind == .object else { throw root.failure("\"paths\" must be an object") }
        let servers = Server.all(in: root) ?? []
        var operations: [SpecOperation] = []
        for (path, reference) in paths.members where path.hasPrefix("/") {
            let item = try files.resolved(reference)
            for (method, node) in item.members where SpecOperation.methods.contains(method) {
                let operation = try files.resolved(node)
                let own = Server.all(in: operation) ?? Server.all(in: item) ?? servers
                operations.append(
                    SpecOperation(method: method, path: path, node: operation, item: item, servers: own, files: files))
            }
        }
        return operations
    }
}

/// Where a spec's paths start.
struct Server {
    let host: String
    let basePath: String

    static func all(in node: SpecNode) -> [Server]? {
        if node.value["swagger"] != nil {
            return [Server(host: node.value["host"]?.string ?? "", basePath: node.value["basePath"]?.string ?? "")]
        }
        return node["servers"]?.elements.map { server in
            var url = Bytes(server.value["url"]?.string ?? "")
            // A variable may hold a whole path. One that is a single segment stays open, since it is often a version.
            for (name, variable) in server["variables"]?.members ?? [] {
                guard let value = variable.value["default"]?.content, value.find(.slash) != nil else { continue }
                url = url.replacingAll("{\(name)}", with: value)
            }
            guard let scheme = url.find("//") else {
                return Server(host: "", basePath: url.hasPrefix("/") ? url.string : "")
            }
            let pathStart = url.find(.slash, from: scheme + 2) ?? url.count
            return Server(host: url.slice(scheme + 2..<pathStart).string, basePath: url.slice(from: pathStart).string)
        }
    }
}
