import CassetteCore
import CassetteDrift
import CassetteEngine
import CassetteReview

/// These members read and check the values of the options that commands share.
extension Arguments {
    /// The operands, and what follows `--`.
    var words: [String] { operands + (rest ?? []) }
    /// The paths that were given, or else the `cassettes` folder.
    var paths: [String] { words.isEmpty ? ["cassettes"] : words }
    var format: ReportFormat { ReportFormat.all.first { $0.name == value(.format) } ?? .text }

    /// Makes the run's options from the flags. The caller sets the upstream, because that has to know our port.
    func runOptions() throws -> RunOptions {
        var options = RunOptions()
        options.rules = try rules()
        options.secrets = try secrets()
        options.target = try target()
        options.maxBody = try maxBody()
        options.silenceMilliseconds = try timeoutMilliseconds()
        options.keepsValues = has(.keepValues)
        options.resend = try patterns(.resend)
        options.acceptsErrors = has(.acceptErrors)
        options.explains = try explains()
        return options
    }

    func explains() throws -> Bool {
        try has(.explain) || Explanation.areRequested(in: Console.environment)
    }

    /// Returns which of two opposite flags was given, or nil if neither was.
    func choice(on: Option, off: Option) throws -> Bool? {
        guard !has(on) || !has(off) else { throw usageError("\(on.name) does not go with \(off.name)") }
        guard has(on) || has(off) else { return nil }
        return has(on)
    }

    func integer(_ option: Option, in range: ClosedRange<Int>) throws -> Int? {
        try value(option).map { text in
            guard let number = Int(text), range.contains(number) else {
                throw usageError(
                    "\(option.name) takes a number from \(range.lowerBound) to \(range.upperBound), not '\(text.printable)'"
                )
            }
            return number
        }
    }

    /// The URL is not repeated in the error, since it may hold a secret.
    func url(_ option: Option) throws -> HTTPURL? {
        try value(option).map { text in
            guard let url = HTTPURL(allowingWebSocket: Bytes(text)) else {
                throw usageError("\(option.name) takes a whole URL, such as https://api.example.com")
            }
            return url
        }
    }

    func target() throws -> HTTPURL? {
        let url = try url(.target)
        guard url?.query == nil, url?.userInfo == nil else {
            throw usageError("--target takes a base URL, with no query and no user")
        }
        return url
    }

    func rules() throws -> Rules {
        var rules = Rules()
        for kind in RuleKind.all {
            for text in values(.rule(kind)) { try naming(.rule(kind)) { try rules.add(kind, text) } }
        }
        return try naming(.rule(.proto)) { try rules.loadingDescriptors(from: ".") }
    }

    func patterns(_ option: Option) throws -> [RequestPattern] {
        try naming(option) { try values(option).map(RequestPattern.init(parsing:)) }
    }

    func secrets() throws -> NamedSecrets {
        var secrets = NamedSecrets(environment: Console.environment)
        for flag in values(.secret) { try secrets.add(flag: flag, environment: Console.environment) }
        return secrets
    }

    /// Returns the lowest severity that makes the exit status 1, or nil if none does.
    func failOn(default fallback: Severity?) -> Severity? {
        value(.failOn).map(Severity.init(rawValue:)) ?? fallback
    }

    func maxBody() throws -> Int {
        guard let text = value(.maxBody) else { return Limits.body }
        let digits = text.prefix(while: \.isNumber)
        let shifts = [
            "": 0, "b": 0, "k": 10, "kb": 10, "kib": 10, "m": 20, "mb": 20, "mib": 20, "g": 30, "gb": 30, "gib": 30,
        ]
        guard let number = Int32(digits), number > 0,
            let shift = shifts[String(text.dropFirst(digits.count)).trimmed.lowercased()]
        else {
            throw usageError("--max-body takes a size such as 500000, 64K or 1G, not '\(text.printable)'")
        }
        return Int(number) << shift
    }

    func timeoutMilliseconds() throws -> Int {
        guard let text = value(.timeout) else { return Limits.upstreamSilenceSeconds * 1000 }
        guard let seconds = Double(text), (0.001...86_400).contains(seconds) else {
            throw usageError("--timeout takes seconds, up to 86400, not '\(text.printable)'")
        }
        return Int(seconds * 1000)
    }

    private func naming<Result>(_ option: Option, _ body: () throws -> Result) throws -> Result {
        do { return try body() } catch { throw CassetteError(.badInput, "\(option.name): \(error)") }
    }
}
