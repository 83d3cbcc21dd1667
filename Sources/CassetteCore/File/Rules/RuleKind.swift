/// One kind of rule. Cassette files, flags, `--help`, diff and merge all take the kinds from `RuleKind.all`.
package final class RuleKind: Hashable, Sendable {
    /// What the text of a rule names.
    package enum Syntax: Equatable, Sendable {
        case field, header, requestPattern
        /// A field, or with `~ KIND` only some parts of its value.
        case fieldOrPart
        /// The path of a protobuf descriptor set.
        case descriptorSet
        /// The text is one of these words. A later rule of this kind replaces an earlier one.
        case choice([String])
    }

    /// The kinds in the order that a file lists them.
    package static let all: [RuleKind] = [
        ignore, watch, redact, keep, maps, optional, unordered, drop, accept, proto, passThrough, block, skip, `repeat`,
    ]

    package static let ignore: RuleKind = RuleKind(
        "ignore", .fieldOrPart,
        "A request field that does not count in matching, or a response field whose value is no change. With 'FIELD ~ uuid', '~ time' or '~ /regex/', only those parts of it."
    )
    package static let watch: RuleKind = RuleKind(
        "watch", .header, "A header that counts, such as request.header.X-Tenant.")
    package static let redact: RuleKind = RuleKind(
        "redact", .fieldOrPart, "A field that is secret, or with '~' those parts of it.")
    package static let keep: RuleKind = RuleKind("keep", .field, "A field that is not secret.")
    package static let maps: RuleKind = RuleKind("maps", flag: "--map", .field, "An object whose keys are data.")
    package static let optional: RuleKind = RuleKind("optional", .field, "A field that may be null or absent.")
    package static let unordered: RuleKind = RuleKind(
        "unordered", .field, "An array whose order does not count. Its elements do.")
    package static let drop: RuleKind = RuleKind(
        "drop", .header, "A header that is not stored, such as response.header.X-Edge.")
    package static let accept: RuleKind = RuleKind(
        "accept", .field, "A finding of 'cassette check' that is accepted, as its report spells it.")
    package static let proto: RuleKind = RuleKind(
        "proto", .descriptorSet,
        "A protobuf descriptor set, which gives fields their names. Where the URL names no method, write 'GET /path FILE#Response' or 'POST /path FILE#Request,Response'."
    )
    package static let passThrough: RuleKind = RuleKind(
        "passThrough", flag: "--pass-through", .requestPattern, "Hosts or requests that go live and are never stored.")
    package static let block: RuleKind = RuleKind(
        "block", .requestPattern, "Hosts or requests that fail as offline, without being a miss.")
    package static let skip: RuleKind = RuleKind(
        "skip", .requestPattern, "Requests that a refresh leaves unchecked on purpose.")
    package static let `repeat`: RuleKind = RuleKind(
        "repeat", .choice(["safe", "always", "never"]), "Whether the last answer may play again. Default: safe.")

    /// The key under `rules` in a file.
    package let key: String
    package let flag: String
    package let syntax: Syntax
    package let help: String

    init(_ key: String, flag: String? = nil, _ syntax: Syntax, _ help: String) {
        self.key = key
        self.flag = flag ?? "--" + key
        self.syntax = syntax
        self.help = help
    }

    /// The allowed words. It is empty unless the syntax is a choice.
    package var choices: [String] { if case .choice(let words) = syntax { words } else { [] } }

    package static func == (left: RuleKind, right: RuleKind) -> Bool { left === right }
    package func hash(into hasher: inout Hasher) { hasher.combine(key) }
}
