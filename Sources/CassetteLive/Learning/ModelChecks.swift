import CassetteCore
import CassetteDrift
import CassetteEngine

/// The models that read each interaction of one cassette, because the test expects them or the app was seen to use them.
struct ModelChecks {
    /// One model's reading of one interaction.
    struct Use {
        let index: Int
        /// Its position in `models`.
        let model: Int
        var eventTypes: [String]?
        var isTentative: Bool = false
        var isExpected: Bool = false
    }

    /// A decoder's error may quote a whole value, so it is cut to a few lines.
    static let longestReason: Int = 300

    let interactions: [Interaction]
    private(set) var models: [Model] = []
    /// The uses by the index of their interaction.
    private(set) var uses: [Int: [Use]] = [:]
    /// The expectations that match no response.
    private(set) var unmatched: [Expectation] = []
    private let standIns: StandIns
    private let test: String?
    private var watchedModels: Set<Int> = []
    /// The interactions that the app was given while the decoder was watched.
    private var watchedInteractions: Set<Int> = []

    /// - Parameter watched: It is nil to look only at what the test expects.
    init(_ expectations: Expectations, watched: DecodingLog.Summary?, of interactions: [Interaction]) {
        self.interactions = interactions
        test = expectations.test
        standIns = StandIns(expectations.isEmpty ? [] : interactions)
        for expectation in expectations.all { add(expectation) }
        guard let watched, !interactions.isEmpty else { return }
        var pairing = DeliveryPairing(interactions)
        for delivery in watched.deliveries {
            let indices = pairing.take(for: delivery)
            watchedInteractions.formUnion(indices)
            for reader in delivery.readers where !indices.isEmpty {
                let model = position(of: watched.models[reader.model])
                watchedModels.insert(model)
                for index in indices {
                    add(Use(index: index, model: model, eventTypes: reader.eventTypes, isTentative: reader.isTentative))
                }
            }
        }
    }

    /// One message for each expected model that some response does not decode as.
    var decodingFailures: [String] {
        allUses.filter { $0.isExpected && $0.eventTypes == nil }.compactMap { use -> (name: String, message: String)? in
            let model = models[use.model]
            let response = served(at: use.index)
            let body = response?.documents.first?.value.raw ?? response?.body.bytes ?? ""
            guard let failure = model.failure(of: body) else { return nil }
            let (field, reason) = model.cause(of: failure, in: body)
            let cause = "\(field): \(reason.shortened(to: Self.longestReason))".printable
            return (model.name, "the response to \(title(at: use.index)) does not decode as \(model.name): \(cause)")
        }.distinct(by: \.name).map(\.message)
    }

    /// Says which expected models need more than the cassette says. Call it only if every response decodes.
    var staleModels: [String] {
        // With no model at all, changes are graded by their shape alone, which hides nothing.
        allUses.filter { $0.isExpected && !interactions[$0.index].models.isEmpty }.distinct(by: \.model).compactMap {
            first in
            let model = models[first.model]
            let own = allUses.filter { $0.model == first.model && !interactions[$0.index].models.isEmpty }
            if let unsaved = own.first(where: { interactions[$0.index].models[model.name] == nil }) {
                return "the cassette does not say what \(model.name) reads of \(title(at: unsaved.index))"
            }
            let saved = own.compactMap { use in
                interactions[use.index].models[model.name].map { ($0, documents(of: use)) }
            }
            guard let (position, field) = model.firstDemand(beyond: saved) else { return nil }
            return "\(model.name) needs more of \(field) than the cassette says for \(title(at: own[position].index))"
        }
    }

    /// The saved models that only an `expect` has named, and that the test no longer expects of their responses.
    var unexpectedModels: [(name: String, index: Int)] {
        interactions.indices.flatMap { index in
            let used = (uses[index] ?? []).map { models[$0.model].name }
            let names = interactions[index].models.filter { $0.value.fingerprint == nil && !used.contains($0.key) }.keys
            return names.sorted().map { (name: $0, index: index) }
        }.distinct(by: \.name)
    }

    /// The expected models of responses for which none is saved.
    var unsavedNames: [String] {
        allUses.filter { $0.isExpected && interactions[$0.index].models.isEmpty }.map { models[$0.model].name }
            .distinct(by: \.self)
    }

    /// Returns the interactions with what each model reads of them now.
    /// - Parameter dropsOthers: Whether to drop the saved models that this run shows to be out of use.
    func learned(dropsOthers: Bool = false) -> [Interaction] {
        let byModel = Dictionary(grouping: allUses, by: \.model)
        let learned = models.indices.map { position in
            var saved = models[position].learn(from: (byModel[position] ?? []).flatMap(documents).map(\.value))
            if watchedModels.contains(position) { saved.fingerprint = TypeFingerprint.of(models[position].type) }
            return saved
        }
        return interactions.enumerated().map { index, interaction in
            var saved = interaction.models
            // Only a run that has watched a response being read can tell that a watched model no longer reads it.
            if dropsOthers {
                saved = saved.filter { $0.value.fingerprint != nil && !watchedInteractions.contains(index) }
            }
            for use in uses[index] ?? [] {
                let model = models[use.model]
                let old = interaction.models[model.name]
                var new = learned[use.model]
                // Where the decoder is not watched, what a run that did watch it has saved is kept while it holds.
                if new.fingerprint == nil, let old, old.fingerprint != nil,
                    model.firstDemand(beyond: [(old, documents(of: use))]) == nil
                {
                    new = old
                }
                new.eventTypes = use.eventTypes
                new.isTentative = use.isTentative
                new.test = test == nil ? nil : old?.test ?? test
                saved[model.name] = new
            }
            var copy = interaction
            if saved != interaction.models { copy.models = saved }
            return copy
        }
    }

    func title(at index: Int) -> String { interactions[index].request.title }

    /// What the model reads of the response, as replay gives it to the app.
    func documents(of use: Use) -> [ResponseDocument] { use.documents(in: served(at: use.index)) }

    private var allUses: [Use] { uses.sorted { $0.key < $1.key }.flatMap(\.value) }

    private func served(at index: Int) -> HTTPResponse? { interactions[index].response.map(standIns.serving) }

    private mutating func add(_ expectation: Expectation) {
        let matching = interactions.indices.filter { index in
            guard let response = interactions[index].response, interactions[index].error == nil else { return false }
            let hasContent = !response.body.isEmpty || !response.messages.isEmpty
            return !(300..<400).contains(response.status) && hasContent
                && expectation.matches(interactions[index].request)
        }
        guard !matching.isEmpty else { return unmatched.append(expectation) }
        // An app reads an error with another model, unless errors are all that the expectation picks.
        let successes = matching.filter { interactions[$0].response?.status ?? 0 < 300 }
        let model = position(of: expectation.model)
        for index in successes.isEmpty ? matching : successes {
            var use = Use(index: index, model: model, isExpected: true)
            let events = (served(at: index)?.documents ?? []).filter { $0.eventType != nil }
            if let reader = DecodingLog.Reader(
                model: model, of: events, reads: { expectation.model.failure(of: $0.raw) == nil })
            {
                use.eventTypes = reader.eventTypes
                use.isTentative = reader.isTentative
            }
            add(use)
        }
    }

    private mutating func add(_ use: Use) {
        guard let known = uses[use.index]?.firstIndex(where: { $0.model == use.model }) else {
            return uses[use.index, default: []].append(use)
        }
        if !use.isTentative, use.eventTypes == nil { uses[use.index]?[known].isTentative = false }
    }

    /// Two models with one name, such as two `Response`s, are numbered.
    private mutating func position(of model: Model) -> Int {
        if let known = models.firstIndex(where: {
            $0.type == model.type && $0.decoder.strategies == model.decoder.strategies
        }) {
            return known
        }
        var named = model
        var number = 1
        while models.contains(where: { $0.name == named.name }) {
            number += 1
            named.name = "\(model.name) \(number)"
        }
        models.append(named)
        return models.count - 1
    }
}

extension ModelChecks.Use {
    func documents(in response: HTTPResponse?) -> [ResponseDocument] {
        let reader = SavedModel(root: .unknown, eventTypes: eventTypes)
        return (response?.documents ?? []).filter(reader.applies)
    }
}
