import CassetteCore

/// Another answer that the API may give, and that the app's saved models accept: one field of a recording, changed
/// wherever it occurs.
package struct ResponseVariation: Sendable {
    private static let addedKey: String = "addedByCassette"

    /// Such as `GET /coins/* response.body.logo is null`.
    package let name: String
    private let route: Route
    private let status: Int
    private let field: FieldPath
    /// Nil removes the field.
    private let value: JSONValue?
    private let models: [SavedModel]

    /// The variations of these recordings, those nearest to the top of a body first.
    package static func all(of interactions: [Interaction]) -> [ResponseVariation] {
        var found: [ResponseVariation] = []
        var names: Set<String> = []
        let standIns = StandIns(interactions)
        for interaction in interactions where !interaction.models.isEmpty {
            guard let response = interaction.response.map(standIns.serving) else { continue }
            for candidate in candidates(for: interaction, response: response) where !names.contains(candidate.name) {
                guard candidate.applied(to: response) != nil else { continue }
                names.insert(candidate.name)
                found.append(candidate)
            }
        }
        return found.sorted { $0.field.steps.count < $1.field.steps.count }
    }

    package func concerns(_ request: HTTPRequest) -> Bool {
        let asked = Route(withOperationOf: request)
        return asked.general(.ids) == route || route.covers(asked)
    }

    /// The changed response. It is nil if nothing changes, or if a model is not known to read the result.
    package func applied(to response: HTTPResponse) -> HTTPResponse? {
        guard response.status == status else { return nil }
        var changed = response
        changed.replaceBody(with: response.body.applying(BodyEdit(field, value: value).splices(for: response)))
        guard changed.body != response.body else { return nil }
        let areAccepted = models.allSatisfy {
            Self.misfits(of: changed, in: $0).isSubset(of: Self.misfits(of: response, in: $0))
        }
        return areAccepted ? changed : nil
    }

    private static func misfits(of response: HTTPResponse, in model: SavedModel) -> Set<String> {
        Set(fits(of: response, to: model).flatMap(\.misfits).map(\.identity))
    }

    private static func fits(of response: HTTPResponse, to model: SavedModel) -> [ModelFit] {
        response.documents.filter(model.applies).map { ModelFitter.fit($0.value, to: model, at: $0.place) }
    }

    private static func candidates(for interaction: Interaction, response: HTTPResponse) -> [ResponseVariation] {
        let route = interaction.route.general(.ids)
        let models = interaction.models.sorted { $0.key < $1.key }.map(\.value)
        let reads = models.flatMap { model in
            fits(of: response, to: model).flatMap(\.reads).map { (read: $0, isList: model.isList) }
        }
        let changes = reads.flatMap { Self.changes(of: $0.read, knowsFormats: !$0.isList) }.distinct {
            "\($0.field) \($0.words)"
        }
        return changes.map { field, value, words in
            ResponseVariation(
                name: "\(route) \(field) \(words)".printable, route: route, status: response.status, field: field,
                value: value.flatMap { try? JSONValue(parsing: $0) }, models: models)
        }
    }

    /// - Parameter knowsFormats: Whether the saved model would show that a string is parsed, and so cannot be empty.
    private static func changes(of read: ModelFit.Read, knowsFormats: Bool) -> [(
        field: FieldPath, value: Bytes?, words: String
    )] {
        let field = read.field
        var changes: [(field: FieldPath, value: Bytes?, words: String)] = []
        if read.shape.kinds.contains(.null) { changes.append((field, "null", "is null")) }
        if read.shape.mayBeAbsent { changes.append((field, nil, "is absent")) }
        switch read.value.kind {
        case .array: changes.append((field, "[]", "is empty"))
        case .string where knowsFormats: changes.append((field, "\"\"", "is empty"))
        case .object where read.shape.child(.anyKey) != nil: changes.append((field, "{}", "is empty"))
        case .object where field.name == nil && read.shape.statesKinds:
            changes.append((field.appending(.key(addedKey)), "1", "is added"))
        default: break
        }
        for other in read.shape.values ?? [] where other != read.value.raw {
            changes.append((field, other, "is \(other)"))
        }
        return changes
    }
}
