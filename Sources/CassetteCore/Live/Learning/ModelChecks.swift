/// The models that a test expects of each interaction of one cassette.
struct ModelChecks {
    /// A decoder's error may quote a whole value, so it is cut to a few lines.
    private static let longestReason: Int = 300

    private let interactions: [Interaction]
    private let standIns: StandIns
    private var models: [Int: [Model]] = [:]
    /// The expectations that match no response.
    private(set) var unmatched: [Expectation] = []

    init(_ expectations: [Expectation], of interactions: [Interaction]) {
        self.interactions = interactions
        standIns = StandIns(expectations.isEmpty ? [] : interactions)
        for expectation in expectations {
            let matching = interactions.indices.filter { index in
                guard let response = interactions[index].response, interactions[index].error == nil else {
                    return false
                }
                return !(300..<400).contains(response.status) && expectation.matches(interactions[index].request)
                    && !response.body.isEmpty
            }
            // An app reads an error with another model, unless errors are all that the expectation picks.
            let successes = matching.filter { interactions[$0].response?.status ?? 0 < 300 }
            for index in successes.isEmpty ? matching : successes {
                models[index, default: []].append(expectation.model)
            }
            if matching.isEmpty { unmatched.append(expectation) }
        }
    }

    /// One message for each model that some response does not decode as.
    var decodingFailures: [String] {
        pairs.compactMap { index, model -> (name: String, message: String)? in
            let body = body(at: index)
            guard let failure = model.failure(of: body) else { return nil }
            let (field, reason) = model.cause(of: failure, in: body)
            let cause = "\(field): \(reason.shortened(to: Self.longestReason))".printable
            return (model.name, "the response to \(title(at: index)) does not decode as \(model.name): \(cause)")
        }.distinct(by: \.name).map(\.message)
    }

    /// Says which models need more than the cassette lists. Call it only if every response decodes.
    var staleLists: [String] {
        // With no list at all, changes are graded by their shape alone, which hides nothing.
        pairs.filter { !interactions[$0.index].models.isEmpty }.compactMap { index, model -> (String, String)? in
            guard let stored = interactions[index].models[model.name] else {
                return (model.name, "the cassette does not say what \(model.name) reads of \(title(at: index))")
            }
            return ModelSample.probe(of: model, on: body(at: index))?.firstDemand(beyond: stored).map {
                (model.name, "\(model.name) needs more of \($0) than the cassette says for \(title(at: index))")
            }
        }.distinct(by: \.0).map(\.1)
    }

    /// Says which lists belong to models that the test does not expect of their responses.
    var unexpectedLists: [String] {
        interactions.indices.flatMap { index in
            let names = Set(interactions[index].models.keys).subtracting((models[index] ?? []).map(\.name))
            return names.sorted().map { (name: $0, index: index) }
        }.distinct(by: \.name).map { "the test no longer expects \($0.name.printable) of \(title(at: $0.index))" }
    }

    /// The models of which no list is stored, on responses that have none.
    var unlistedNames: [String] {
        pairs.filter { interactions[$0.index].models.isEmpty }.map(\.model.name).distinct { $0 }
    }

    /// Returns the interactions with what each model reads of them now.
    /// - Parameter dropsOthers: Whether to drop the lists of the models that this test does not expect.
    func learned(dropsOthers: Bool = false) -> [Interaction] {
        interactions.enumerated().map { index, interaction in
            var lists = dropsOthers ? [:] : interaction.models
            for model in models[index] ?? [] where model.failure(of: body(at: index)) == nil {
                lists[model.name] = ModelSample.needs(of: model, in: body(at: index))
            }
            var copy = interaction
            if lists != interaction.models { copy.models = lists }
            return copy
        }
    }

    /// Decodes a live response, which has the last word. It finds what no shape shows, such as a new enum case.
    func regrade(_ entry: inout Report.Entry, at index: Int, live: HTTPResponse?, secrets: SecretSet) {
        guard let live, live.status == interactions[index].response?.status, entry.verdict != .skipped else { return }
        for model in models[index] ?? [] {
            guard let failure = model.failure(of: live.body.bytes) else {
                for position in entry.differences.indices { entry.differences[position].noteAcceptance(by: model.name) }
                continue
            }
            guard !entry.differences.contains(where: { $0.models?.broken.contains(model.name) == true }) else {
                continue
            }
            var (field, reason) = model.cause(of: failure, in: live.body.bytes, recorded: body(at: index))
            field.steps = field.steps.map { step in
                guard case .key(let key) = step else { return step }
                return .key(secrets.redact(text: key))
            }
            reason = secrets.redact(text: reason).shortened(to: Self.longestReason)
            let existing = entry.differences.firstIndex { $0.covers(field) && $0.count == 1 }
            let position = existing ?? entry.differences.count
            if existing == nil { entry.differences.append(Change(field, .changed, because: .modelBreaks)) }
            entry.differences[position].noteBreak(of: model.name, reason: reason)
            entry.verdict = .changed
        }
        entry.differences = entry.differences.worstFirst
    }

    private var pairs: [(index: Int, model: Model)] {
        models.sorted { $0.key < $1.key }.flatMap { index, models in models.map { (index, $0) } }
    }

    private func title(at index: Int) -> String { interactions[index].request.title }

    /// The body as replay gives it to the app.
    private func body(at index: Int) -> Bytes {
        interactions[index].response.map { standIns.serving($0).body.bytes } ?? Bytes()
    }
}

extension Change {
    fileprivate mutating func noteAcceptance(by model: String) {
        guard var verdict = models, verdict.broken.contains(model) else { return }
        verdict.broken.removeAll { $0 == model }
        verdict.accepting.append(model)
        accept(verdict)
    }
}
