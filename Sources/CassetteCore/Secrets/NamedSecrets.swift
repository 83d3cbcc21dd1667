/// The secrets that the user named, and the hosts that they may be sent to.
package struct NamedSecrets: Sendable {
    package static let variablePrefix: String = "CASSETTE_SECRET_"

    package private(set) var values: [String: Bytes] = [:]
    private var variables: [String: String] = [:]
    private var hosts: [String: [String]] = [:]

    /// Takes each `CASSETTE_SECRET_<NAME>`. An empty one counts as unset, as CI gives forks empty secrets.
    package init(environment: [String: String] = [:]) {
        for (variable, value) in environment where variable.hasPrefix(Self.variablePrefix) && !value.trimmed.isEmpty {
            values[Words.placeholderName(String(variable.dropFirst(Self.variablePrefix.count)))] = Bytes(value).trimmed
        }
    }

    /// - Parameter hosts: Names, with `*` and a port if wanted. They stand for HTTPS unless written `http://host`.
    package mutating func add(name: String, value: String?, hosts newHosts: [String]) throws {
        guard !name.isEmpty, name.utf8.allSatisfy(\.isWord) else {
            throw CassetteError(.badInput, "a secret's name has only letters, digits and '_', as in API_KEY")
        }
        let name = Words.placeholderName(name)
        if let value = value?.trimmed, !value.isEmpty { values[name] = Bytes(value) }
        for host in newHosts.map({ $0.lowercased() }) {
            let url = host.includes("://") ? host : "https://" + host
            guard let parsed = HTTPURL(Bytes(url).replacingAll("*", with: "x")), parsed.path == "/" else {
                throw CassetteError(.badInput, "the host of the secret \(name) must be a name such as api.example.com")
            }
            hosts[name, default: []].append(url.hasSuffix("/") ? String(url.dropLast()) : url)
        }
    }

    /// Reads `NAME[=VARIABLE][@HOST]`. The variable is `CASSETTE_SECRET_<NAME>` if that is set, else `NAME`.
    package mutating func add(flag: String, environment: [String: String]) throws {
        let binding = flag.cut(at: UInt8(ascii: "@"))
        let assignment = binding?.before ?? flag
        let name = assignment.cut(at: .equals)?.before ?? assignment
        let variable = assignment.cut(at: .equals)?.after
        let key = Words.placeholderName(name)
        // What follows '=' is never printed unless it looks like a variable: it may be the secret, given by mistake.
        if let variable {
            guard environment[variable] != nil || !variable.isEmpty && variable == Words.placeholderName(variable)
            else {
                throw CassetteError(
                    .badInput, "in --secret \(key)=VARIABLE, give the name of a variable that is set, not a value")
            }
            variables[key] = variable
        }
        let value = variable.map { environment[$0] } ?? (values[key] == nil ? environment[name] : nil)
        try add(name: name, value: value, hosts: binding.map { [$0.after] } ?? [])
    }

    /// The variable to set for a placeholder.
    package func variable(for name: String) -> String {
        variables[name] ?? Self.variablePrefix + name
    }

    /// Whether the user bound that secret, or with nil any secret, to the URL's host.
    package func isBound(_ name: String?, to url: HTTPURL) -> Bool {
        let bound = name.map { hosts[$0] ?? [] } ?? hosts.values.flatMap { $0 }
        return bound.contains {
            RequestPattern.matches(Bytes($0), Bytes(url.origin)) || $0 == "\(url.scheme)://\(url.host):\(url.port)"
        }
    }
}
