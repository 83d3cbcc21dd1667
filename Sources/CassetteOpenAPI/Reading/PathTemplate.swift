import CassetteCore

/// A path of a spec, such as `/repos/{owner}/{repo}/contents/{path}`.
struct PathTemplate {
    struct Fit {
        /// How much of the request's path the template spells out.
        var literalCount: Int
        /// Whether a parameter holds slashes.
        let spansSegments: Bool
    }

    private struct Segment {
        /// The text with `*` for each parameter.
        let pattern: Bytes
        let parameter: String?

        init(_ text: Bytes) {
            let pieces = text.string.split(separator: "{", omittingEmptySubsequences: false)
            let literals = pieces.prefix(1) + pieces.dropFirst().map { $0.drop { $0 != "}" }.dropFirst() }
            pattern = Bytes(literals.joined(separator: "*"))
            parameter = pieces.dropFirst().first.map { String($0.prefix { $0 != "}" }) }
        }

        var literalCount: Int { pattern.count { $0 != UInt8(ascii: "*") } }

        func matches(_ text: Bytes) -> Bool {
            parameter == nil ? pattern == text : RequestPattern.matches(pattern, text)
        }
    }

    private let segments: [Segment]
    private let bases: [[Segment]]
    /// What the key has after a `?`, as in `/messages?beta=true`.
    private let queryItems: [Bytes]
    private let maySpan: (_ parameter: String) -> Bool

    /// - Parameter maySpan: Whether a parameter's value may hold slashes.
    init(_ key: String, basePaths: [String], maySpan: @escaping (String) -> Bool) {
        let whole = key.prefix { $0 != "#" }
        let path = whole.prefix { $0 != "?" }
        segments = Self.segments(of: Bytes(String(path))).map(Segment.init)
        queryItems = whole.dropFirst(path.count + 1).split(separator: "&").filter { !$0.contains("{") }.map {
            Bytes(String($0))
        }
        // A test may record a server that has no base path.
        bases = (basePaths + [""]).distinct(by: \.self).map { Self.segments(of: Bytes($0)).map(Segment.init) }
        self.maySpan = maySpan
    }

    static func segments(of path: Bytes) -> [Bytes] {
        path.ranges(separatedBy: .slash).filter { !$0.isEmpty }.map(path.slice)
    }

    func fit(to path: [Bytes], query: Bytes?) -> Fit? {
        if !queryItems.isEmpty {
            let sent = query.map { query in query.ranges(separatedBy: .ampersand).map(query.slice) } ?? []
            guard queryItems.allSatisfy(sent.contains) else { return nil }
        }
        let fits = bases.compactMap { base in fit(base.isEmpty ? segments : base + segments, to: path) }
        guard var best = fits.first(where: { !$0.spansSegments }) ?? fits.first else { return nil }
        best.literalCount += queryItems.count
        return best
    }

    private func fit(_ template: [Segment], to path: [Bytes]) -> Fit? {
        let extraCount = path.count - template.count
        guard extraCount >= 0 else { return nil }
        if extraCount == 0 {
            return literalCount(of: template, in: path).map { Fit(literalCount: $0, spansSegments: false) }
        }
        for (index, segment) in template.enumerated() {
            guard let parameter = segment.parameter else {
                if segment.matches(path[index]) { continue }
                return nil
            }
            var joined = path
            joined.replaceSubrange(
                index...index + extraCount, with: [Bytes(joining: Array(path[index...index + extraCount]))])
            if let count = literalCount(of: template, in: joined), maySpan(parameter) {
                return Fit(literalCount: count, spansSegments: true)
            }
        }
        return nil
    }

    /// Returns nil unless each segment matches. A hidden one may be any, but then shows nothing.
    private func literalCount(of template: [Segment], in path: [Bytes]) -> Int? {
        var count = 0
        for (segment, text) in zip(template, path) {
            if segment.matches(text) {
                count += segment.literalCount
            } else if text.hasPrefix(Placeholder.prefix) {
                count -= 1
            } else {
                return nil
            }
        }
        return count
    }
}
