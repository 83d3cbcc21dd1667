import CassetteCore
import CassetteNetwork

/// Gives a JVM our proxy and our CA. It reads neither from the usual variables, but only from system properties.
struct JavaOptions {
    /// Every JVM reads this variable, and its command line wins over it.
    private static let toolVariable: String = "JAVA_TOOL_OPTIONS"
    /// This variable wins over the command line.
    private static let overridingVariable: String = "_JAVA_OPTIONS"
    private static let storeProperty: String = "javax.net.ssl.trustStore"

    private let variables: [String: String]
    /// The user's options that win over `JAVA_TOOL_OPTIONS`, the strongest last.
    private let strongerOptions: [String]
    private var properties: [(name: String, value: String)] = []

    init(variables: [String: String], command: [String]) {
        self.variables = variables
        strongerOptions =
            Self.words(in: variables["JDK_JAVA_OPTIONS"]) + command + Self.words(in: variables[Self.overridingVariable])
    }

    mutating func useProxy(host: String, port: Int) {
        for scheme in ["http", "https"] {
            properties += [("\(scheme).proxyHost", host), ("\(scheme).proxyPort", String(port))]
        }
        // By default, requests to loopback go past the proxy.
        properties.append(("http.nonProxyHosts", ""))
    }

    /// Names a trust store with the certificates of a PEM bundle, and those of the user's own store.
    mutating func trust(bundle: String) throws {
        var store = JavaTrustStore(bundle: bundle)
        if let own = userValue(of: Self.storeProperty), own != "NONE" {
            do {
                try store.add(store: Disk.read(own), password: userValue(of: Self.storeProperty + "Password") ?? "")
            } catch {
                Console.note("warning: Java will not trust the certificates in \(own.printable): \(error)")
            }
        }
        properties += [
            (Self.storeProperty, try store.save()), (Self.storeProperty + "Type", "JKS"),
            (Self.storeProperty + "Password", JavaTrustStore.password),
        ]
    }

    /// The variables to set. Our options follow the user's, because the last value of a property counts.
    var changedVariables: [String: String] {
        let ours = properties.map { Self.quoted("-D\($0.name)=\($0.value)") }
        // The JVM announces each variable that it reads, so the second is set only if the first would lose.
        let wouldLose = properties.contains { Self.value(of: $0.name, in: strongerOptions) != nil }
        var changed: [String: String] = [:]
        for name in [Self.toolVariable] + (wouldLose ? [Self.overridingVariable] : []) {
            changed[name] = ([variables[name]].compactMap { $0 } + ours).joined(separator: " ")
        }
        return changed
    }

    private func userValue(of property: String) -> String? {
        Self.value(of: property, in: Self.words(in: variables[Self.toolVariable]) + strongerOptions)
    }

    private static func value(of property: String, in options: [String]) -> String? {
        let prefix = "-D\(property)="
        return options.last { $0.hasPrefix(prefix) }.map { String($0.dropFirst(prefix.count)) }
    }

    /// Splits a variable as the JVM does: at white space, except inside either kind of quotes.
    private static func words(in variable: String?) -> [String] {
        var words: [String] = [""]
        var openQuote: Character?
        for character in variable ?? "" {
            if character == openQuote {
                openQuote = nil
            } else if openQuote == nil, character == "\"" || character == "'" {
                openQuote = character
            } else if openQuote == nil, character.isWhitespace {
                words.append("")
            } else {
                words[words.count - 1].append(character)
            }
        }
        return words
    }

    private static func quoted(_ word: String) -> String {
        guard word.contains(where: { $0.isWhitespace || $0 == "\"" || $0 == "'" }) else { return word }
        return "\"" + word.replacing("\"", with: "\"'\"'\"") + "\""
    }
}
