/// The subprotocols of a WebSocket's handshake. A browser can set no other header, so APIs take credentials in this one.
package enum Subprotocols {
    package static let header: String = "Sec-WebSocket-Protocol"

    /// With no name before it, a shorter part may be a hash in the name of a protocol.
    private static let shortestUnnamedCredential: Int = 20
    /// The length of a version such as `v12`.
    private static let longestVersion: Int = 3

    /// Visits each credential under the name that marks it. It follows that name, as in `access_token, …` and
    /// `api-key.…`, or it is too random for the name of a protocol.
    static func forEachCredential(in text: Bytes, side: FieldPath.Side, _ visit: (FieldValue) -> Void) {
        var label: Bytes?
        for range in text.ranges(separatedBy: .comma).map(text.trimming) {
            let member = text.slice(range)
            let found = label.flatMap { isProtocolName(member) ? nil : ($0, 0) } ?? credential(inside: member)
            label = found == nil && namesCredential(member) ? member : nil
            guard let (name, start) = found else { continue }
            visit(FieldValue(FieldPath(side, .header, [.key(name.string)]), in: text, at: range.dropFirst(start)))
        }
    }

    /// The subprotocol to answer with. A client accepts only one that it has offered, so a recorded one that holds a
    /// redacted credential becomes the one with the client's own.
    package static func answer(_ recorded: String, to offer: String) -> String {
        let text = Bytes(offer)
        let chosen = Bytes(recorded)
        let members = text.ranges(separatedBy: .comma).map(text.trimming)
        // The recorded credential is a placeholder, or else the stand-in for one.
        let start =
            Placeholder.all(in: chosen).first?.range.lowerBound ?? credential(inside: chosen)?.start
            ?? (Words.hasRandomPart(chosen) ? 0 : nil)
        guard !members.map(text.slice).contains(chosen), let start else { return recorded }
        var credentials: [Range<Int>] = []
        forEachCredential(in: text, side: .request) { credentials.append($0.range) }
        let fitting = members.filter { text.slice($0).hasPrefix(chosen.slice(0..<start)) }
        let best =
            fitting.first { credentials.contains(where: $0.overlaps) }
            ?? fitting.last { !isProtocolName(text.slice($0)) } ?? fitting.last
        return best.map { text.slice($0).string } ?? recorded
    }

    /// Finds the part between dots at which a credential starts. It runs to the end, since a JWT has dots of its own.
    private static func credential(inside member: Bytes) -> (name: Bytes, start: Int)? {
        var label: Bytes?
        for range in member.ranges(separatedBy: .dot) {
            let part = member.slice(range)
            if let label, part.count >= Words.shortestDistinctive, !part.allSatisfy(\.isLowercase),
                !isProtocolName(part)
            {
                return (label, range.lowerBound)
            }
            if part.count >= shortestUnnamedCredential, Words.looksGenerated(part), Words.hasRandomPart(part),
                !Placeholder.occurs(in: member)
            {
                return ("token", range.lowerBound)
            }
            if label == nil, namesCredential(part) { label = part }
        }
        return nil
    }

    private static func namesCredential(_ text: Bytes) -> Bool {
        !Placeholder.occurs(in: text)
            && [.secret, .secretUnlessWord, .account].contains(SecretNames.verdict(forName: text.string))
    }

    private static func isProtocolName(_ text: Bytes) -> Bool {
        let words = text.split { !$0.isAlphanumeric }.map { Bytes(Array($0)).string }
        let hasVersion = words.contains { $0.count <= longestVersion && $0.first == "v" && Int($0.dropFirst()) != nil }
        return !Words.hasRandomPart(text) && (hasVersion || SecretWords.subprotocols.occurs(in: text.string))
    }
}
