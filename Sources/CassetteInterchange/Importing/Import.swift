import CassetteCore
import CassetteEngine

/// The result of importing another tool's file. It is a redacted cassette, with remarks on what was skipped or changed.
package struct Import {
    package struct Options {
        /// Undoes content codings, or gives nil if the bytes are not in them. It throws past the limit.
        package typealias Decoder = (_ body: Bytes, _ codings: [String], _ limit: Int) throws -> Bytes?

        let decode: Decoder
        /// The options of the run. Its rules are saved into the cassette.
        let run: RunOptions
        /// The rules of the nearest rule file above the cassette.
        package var inheritedRules: Rules = Rules()
        /// If there are any, only the requests that match one are kept.
        package var only: [RequestPattern] = []
        package var except: [RequestPattern] = []
        /// The request that a response or a bare fixture answers.
        package var request: HTTPRequest?
        /// The status to give a bare fixture.
        package var status: Int?

        package init(_ run: RunOptions, decode: @escaping Decoder) {
            self.run = run
            self.decode = decode
        }
    }

    /// A file that holds nothing to import, as opposed to a recording that is damaged.
    package struct NotARecording: Error {
        package let cause: CassetteError
    }

    /// Something to tell about one entry.
    package struct Remark {
        /// The entry's position in the file, counted from 1.
        package let number: Int
        /// The redacted method and URL, or nil if the entry has no HTTP request.
        package let title: String?
        package let text: String
    }

    package let format: String
    package let cassette: Cassette
    package let skipped: [Remark]
    package let warnings: [Remark]
    /// The warnings that concern the file as a whole.
    package let fileWarnings: [String]
    package let redactedNames: [String]
    /// What was hidden on doubt or got a fake, and how to undo that.
    package let guessNotes: [String]

    package init(path: String, options: Options) throws {
        let source = try ImportSource(path: path, options: options)
        do {
            try self.init(Archive(source, options: options), options: options)
        } catch let importError as ImportError {
            throw importError.located(in: path, text: source.text)
        }
    }

    private init(_ archive: Archive, options: Options) throws {
        typealias Finding = (number: Int, request: HTTPRequest?, text: String)
        var skips: [Finding] = []
        var warned: [Finding] = []
        var kept: [Interaction] = []
        var neededRules: [Rule] = []
        var unkept: [Interaction] = []
        var normalizer = Normalizer(options: options, marks: archive.marks)
        for index in archive.order {
            let number = index + 1
            let entry = archive.entries[index]
            var known: HTTPRequest?
            do {
                let request = try normalizer.request(of: entry)
                known = request
                if let reason = options.reasonToLeaveOut(request) {
                    // A response that is past a limit stops the import only if it is wanted.
                    let whole = try? normalizer.interaction(of: entry, request: request)
                    unkept.append(whole ?? Interaction(request: request, response: nil))
                    skips.append((number, request, reason))
                } else {
                    kept.append(try normalizer.interaction(of: entry, request: request))
                    neededRules += normalizer.rules
                    warned += normalizer.warnings.map { (number, request, $0) }
                }
            } catch let skip as Normalizer.Skip {
                if let known { unkept.append(Interaction(request: known, response: nil)) }
                skips.append((number, known, skip.reason))
            }
        }

        // Another client sent these headers. A cassette that was exported brings its own rules.
        let hasForeignHeaders = !archive.isOwnExport && kept.contains { !$0.request.headers.all.isEmpty }
        if hasForeignHeaders { neededRules.append(.excusingHeaders) }
        let rules = archive.rules + options.run.rules + Rules(neededRules.distinct(by: \.description))
        let builder = SecretSetBuilder(rules: options.inheritedRules + rules, named: options.run.secrets)
        // A login that is left out may have issued a token that the kept requests use.
        builder.learn(all: kept + unkept.map(\.withoutCookies))
        let redaction = Redaction(of: kept, hiding: builder.build(around: kept))
        cassette = try redaction.cassette(rules: rules, for: "the cassette")
        redactedNames = redaction.placeholders
        func remark(_ finding: Finding) -> Remark {
            Remark(
                number: finding.number, title: finding.request.map { redaction.secrets.redact($0).title },
                text: finding.text)
        }
        format = archive.format
        let doubts = redaction.warnings + SecretAudit.warnings(for: cassette, rules: redaction.secrets.rules)
        let renderer = RunRenderer(hiding: redaction.secrets)
        fileWarnings = archive.warnings + doubts.map { renderer.message(for: .warning(.secrets($0))).text }
        guessNotes = redaction.guesses.map {
            renderer.message(for: .note(.hiddenByGuess($0.fields, arePersonal: $0.arePersonal))).text
        }
        skipped = skips.map(remark).sorted { $0.number < $1.number }
        warnings = warned.map(remark).sorted { $0.number < $1.number }
    }
}

extension Import.Options {
    fileprivate func reasonToLeaveOut(_ request: HTTPRequest) -> String? {
        if !only.isEmpty, !only.match(request) { return "not matched by --only" }
        if except.match(request) { return "matched by --except" }
        let all = inheritedRules + run.rules
        return all.has(.block, for: request) || all.has(.passThrough, for: request)
            ? "matched by a block or passThrough rule" : nil
    }
}

extension Interaction {
    /// A copy without cookies, for learning secrets from an entry that is left out. Trackers keep dates and page names
    /// in cookies, and treating those as secrets would remove them from the API's responses.
    fileprivate var withoutCookies: Interaction {
        var copy = self
        copy.request.headers["Cookie"] = nil
        copy.response?.headers["Set-Cookie"] = nil
        return copy
    }
}
