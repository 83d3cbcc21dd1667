/// Finds the random parts of a link that give access. Any other part of a link is public.
enum TokensInLink {
    /// A word of a path accuses the segments up to so many after it, as in `/hooks/TEAM/CHANNEL/TOKEN`.
    private static let reach: Int = 3

    /// - Parameters:
    ///   - path: It may start with a host, whose words accuse every segment.
    ///   - fieldName: Its words accuse every segment too.
    static func accused(inPath path: Bytes, fieldName: String = "") -> [(value: Bytes, name: String)] {
        let segments = path.ranges(separatedBy: .slash).map(path.slice).filter { !$0.isEmpty }
        let host = segments.first.flatMap { $0.contains(.dot) ? $0.string : nil } ?? ""
        let generalWord = (Words.split(fieldName) + Words.split(host)).first(where: DoubtWords.secretLinks.contains)
        return segments.indices.compactMap { index in
            let segment = segments[index]
            guard segment.count >= TokensInText.shortestToken else { return nil }
            let before = segments[max(0, index - reach)..<index].map(\.string)
            let ownPrefix = TextForm.publicPrefix(of: segment).string
            guard let word = (before + [ownPrefix]).last(where: DoubtWords.secretLinks.ends) ?? generalWord else {
                return nil
            }
            let hint: NameHint = word == ownPrefix ? .accusing : .secretID
            return Doubt.cause(for: segment, named: hint, route: RouteHints()) == nil ? nil : (segment, word)
        }
    }

    /// The key that some APIs take in place of a resource's name, directly after their version.
    static func keyAfterVersion(inPath path: Bytes) -> Bytes? {
        let segments = path.ranges(separatedBy: .slash).map(path.slice).filter { !$0.isEmpty }
        guard segments.count > 1, segments[0].hasPrefix("v"), Words.kind(of: segments[0].slice(from: 1)) == .number,
            Words.kind(of: segments[1]) != .uuid
        else { return nil }
        return Doubt.cause(for: segments[1], named: .secretID, route: RouteHints()) == nil ? nil : segments[1]
    }

    /// Whether a parameter of a link proves access.
    static func isAccused(_ value: Bytes, asParameter name: String) -> Bool {
        guard value.count >= TokensInText.shortestToken else { return false }
        let hint = DoubtWords.secretParameters.ends(name) ? .accusing : NameHint(name)
        return hint.accuses && Doubt.cause(for: value, named: hint, route: RouteHints()) != nil
    }
}
