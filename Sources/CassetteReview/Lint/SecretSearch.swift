import CassetteCore

/// Finds where a cassette holds what recording would have redacted.
struct SecretSearch {
    private(set) var findings: [Finding] = []
    let redaction: Redaction

    private let path: String
    private var lines: LineCounter
    private var secretsByName: [String: Secret] = [:]

    var redacted: [Interaction] { redaction.interactions }
    private var secrets: SecretSet { redaction.secrets }

    init(_ file: CassetteFile, secrets named: NamedSecrets) {
        path = file.path
        lines = LineCounter(file.text ?? "")
        let builder = SecretSetBuilder(rules: file.rules, named: named)
        let interactions = file.cassette.interactions
        builder.learn(all: interactions)
        redaction = Redaction(of: interactions, hiding: builder.build(around: interactions))
        for secret in secrets.all { secretsByName[secret.placeholder ?? ""] = secret }
        let firstSeen = redaction.placeholdersByFirstInteraction
        // Redaction keeps the text of an interaction that holds no secret.
        for index in interactions.indices where redacted[index].isModified {
            guard let source = interactions[index].source else { continue }
            locate(in: source, clean: redacted[index], firstSeen: firstSeen[index] ?? [])
        }
    }

    private mutating func locate(in source: JSONValue, clean: Interaction, firstSeen: [String]) {
        let text = source.raw
        // A long value is found on its line in any encoding.
        var places = text.ranges(separatedBy: .lineFeed).flatMap { range -> [(offset: Int, name: String?)] in
            let line = text.slice(range).string
            guard case let cleanLine = secrets.redact(text: line), cleanLine != line else { return [] }
            // Inside base64, the placeholder's name cannot be read.
            let names = Self.gainedNames(from: Bytes(line), to: Bytes(cleanLine))
            return names.isEmpty ? [(range.lowerBound, nil)] : names.map { (range.lowerBound, $0) }
        }
        // The search by line misses a short secret, one in a side file, and one that spans lines. Those are found by
        // redacting the whole interaction.
        var writer = CassetteWriter(sideFolder: nil)
        let names =
            firstSeen + Self.gainedNames(from: text, to: writer.output(clean).rendered())
        let hasUnnamedPlace = places.contains { secretsByName[$0.name ?? ""] == nil }
        var located = Set(places.map(\.name))
        for name in names where located.insert(name).inserted {
            guard let secret = secretsByName[name] else { continue }
            // It is the one that was found inside base64.
            if hasUnnamedPlace, text.find(secret.value) == nil { continue }
            let start = secret.field?.name.flatMap { text.find(Bytes($0)) } ?? 0
            places.append((text.find(secret.value, from: start) ?? start, name))
        }
        for (offset, name) in places.isEmpty ? [(0, nil)] : places.sorted(by: { $0.offset < $1.offset }) {
            let secret = name.flatMap { secretsByName[$0] }
            let origin = secret?.field.map { " (the value of \(secrets.redact(text: $0.description)))" } ?? ""
            let message = "\(secret?.name ?? "a secret")\(origin) is not redacted"
            findings.append(Finding(.secret, path, line: lines.line(at: source.range.lowerBound + offset), message))
        }
    }

    /// The placeholders that `clean` has more often than `text`.
    private static func gainedNames(from text: Bytes, to clean: Bytes) -> [String] {
        let steps = Placeholder.all(in: clean).map { ($0.name, 1) } + Placeholder.all(in: text).map { ($0.name, -1) }
        return Dictionary(steps, uniquingKeysWith: +).filter { $0.value > 0 }.keys.sorted()
    }
}
