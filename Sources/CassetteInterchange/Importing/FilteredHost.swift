import CassetteCore

/// A URL in which a VCR filter stands for a part of the host, or for all that comes before the path.
struct FilteredHost {
    /// The URL with a placeholder for each of those filters.
    let url: HTTPURL
    /// The host with `*` for each filter. It is nil if nothing of the host is known.
    private let hostPattern: String?

    init?(_ text: Bytes) {
        if let mark = AngledMark(in: text, at: 0), text.find("://") != mark.range.upperBound {
            let rest = text.slice(from: mark.range.upperBound)
            let slash: Bytes = rest.first == .slash ? "" : "/"
            guard let url = HTTPURL(Bytes(joining: ["https://", Self.placeholder(mark), slash, rest])) else {
                return nil
            }
            self.url = url
            hostPattern = nil
            return
        }
        guard let start = text.find("://").map({ $0 + 3 }) else { return nil }
        let end = text.skip(from: start) { !$0.isOne(of: "/?") }
        var marks: [AngledMark] = []
        while let opener = text.find(UInt8(ascii: "<"), from: marks.last?.range.upperBound ?? start), opener < end {
            guard let mark = AngledMark(in: text, at: opener) else { return nil }
            marks.append(mark)
        }
        guard let url = HTTPURL(text.applying(marks.map { Splice($0.range, with: Self.placeholder($0)) })) else {
            return nil
        }
        self.url = url
        let host = marks.reduce(Bytes(url.host)) {
            $0.replacingAll(Bytes(Self.placeholder($1).string.lowercased()), with: "*")
        }
        hostPattern = host == "*" ? nil : host.string
    }

    /// The requests that may stand for this one.
    func pattern(method: String) throws -> RequestPattern {
        try hostPattern.map(RequestPattern.init(parsing:)) ?? RequestPattern(forPathOf: url, method: method)
    }

    private static func placeholder(_ mark: AngledMark) -> Bytes {
        Bytes(joining: [Placeholder.prefix, Bytes(Words.placeholderName(mark.name.string))])
    }
}

extension RequestPattern {
    /// The pattern for a method and a path, with `*` for each segment that has a filter.
    init(forPathOf url: HTTPURL, method: String) throws {
        let segments = url.path.string.split(separator: "/", omittingEmptySubsequences: false).map { segment in
            Bytes(String(segment)).percentDecoded().find(UInt8(ascii: "<")) == nil ? segment : "*"
        }
        try self.init(parsing: "\(method) \(segments.joined(separator: "/"))")
    }
}
