import CassetteCore
import CassetteDrift

/// What one version of a spec says about one recorded interaction.
struct InteractionCheck {
    static let wholeRequest: FieldPath = FieldPath(.request, .path)

    let operation: SpecOperation?
    private(set) var findings: [Finding] = []
    /// Whether the spec has the response, and the cassette no model of it.
    private(set) var lacksModel: Bool = false
    /// Whether the cassette has a model of the response, and the spec no schema for it.
    private(set) var lacksSchema: Bool = false
    private let schemas: SpecSchemas
    /// What the spec allows for the recorded documents, and where those stand.
    private var body: (allowed: Shape, root: FieldPath)?
    private var status: Int = 0

    /// - Parameter comparesVersions: Whether the findings will be set against those of another version. The recorded
    ///   fields then stand in for a missing model.
    init(_ interaction: Interaction, against spec: Spec, comparesVersions: Bool) throws {
        schemas = spec.schemas
        operation = spec.operation(for: interaction.request)
        guard let operation else { return }
        if operation.isDeprecated { warn(Self.wholeRequest, "the operation is deprecated") }
        guard let response = interaction.response else { return }
        // A test may leave a parameter out to see the error.
        if response.status < 400 {
            for field in try operation.missingFields(of: interaction.request, schemas: spec.requestSchemas) {
                warn(field, "required, but not sent")
            }
        }
        status = response.status
        lacksSchema = !interaction.models.isEmpty
        guard let stated = try operation.response(withStatus: response.status) else {
            if response.status < 300 { warn(FieldPath(.response, .status), "\(response.status) is not in the spec") }
            return
        }
        let documents = response.documents
        guard let schema = SpecOperation.schema(in: stated, for: response.headers), !documents.isEmpty else {
            lacksModel = interaction.models.isEmpty && !documents.isEmpty
            return
        }
        let allowed = spec.schemas.reference(to: [schema])
        let root = documents[0].place.anyElement
        body = (allowed, root)
        lacksSchema = false
        for document in documents { warnOfMisfits(of: document, allowed: allowed, in: spec) }
        lacksModel = interaction.models.isEmpty
        var models = interaction.models.sorted { $0.key < $1.key }
        if lacksModel, comparesVersions {
            models = [("the recording", SavedModel(root: Shape(ofClientReadingAllOf: documents.map(\.value))))]
        }
        for (name, model) in models {
            let coverage = Coverage(
                of: model, named: name, schemas: spec.schemas, comparesVersions: comparesVersions)
            let read = Self.part(of: allowed, readBy: model, documents: documents, in: spec)
            // A model that holds itself is compared by its name, so that no finding is repeated inside it.
            let whole = model.types[name] == nil ? model.root : Shape(reference: name)
            for var finding in coverage.findings(read, whole) {
                if finding.isImplied, !comparesVersions {
                    guard finding.isBelowRequiredList, finding.isBreaking else { continue }
                    finding.evidence = .specRequiresNothing
                    finding.claim += ", as its object has no required list"
                }
                finding.field = FieldPath(.response, root.part, root.steps + finding.field.steps)
                if model.isTentative, finding.isBreaking { finding.evidence = .modelTentative }
                findings.append(finding)
            }
        }
        if let failure = spec.schemas.failure { throw failure }
    }

    /// The findings that an earlier version of the spec does not have at the same field.
    func findings(since before: InteractionCheck) -> [Finding] {
        let old = Set(before.findings.map(\.statement))
        var new = findings.filter { !old.contains($0.statement) && (!$0.isImplied || before.requires($0.field)) }
        if let gone = before.body, body == nil {
            // Specs often leave out their errors, which the API then still sends.
            let evidence: Evidence = status < 400 ? .specBreaks : .specOmitsError
            new.append(
                Finding(evidence: evidence, field: gone.root, claim: "is gone from the spec for status \(status)"))
        }
        return new
    }

    private func requires(_ field: FieldPath) -> Bool {
        guard let body else { return false }
        return schemas.requires(Array(field.steps.dropFirst(body.root.steps.count)), in: body.allowed)
    }

    /// A model of some events of a stream is held only to the schemas of those.
    private static func part(of allowed: Shape, readBy model: SavedModel, documents: [ResponseDocument], in spec: Spec)
        -> Shape
    {
        let choices = allowed.reference.map(spec.schemas.shape(named:))?.parts ?? []
        guard let types = model.eventTypes, choices.count > 1 else { return allowed }
        let events = documents.filter { types.contains($0.eventType ?? "") }
        let nearest = events.compactMap { event in
            choices.indices.min { left, right in
                let counts = [left, right].map {
                    ModelFitter.fit(event.value, to: choices[$0], resolving: spec.schemas.shape(named:)).misfits
                }
                return (counts[0].count(where: \.isNewCase), counts[0].count) < (
                    counts[1].count(where: \.isNewCase), counts[1].count
                )
            }
        }
        return Shape(.anyOf, nearest.distinct(by: \.self).map { choices[$0] })
    }

    private mutating func warnOfMisfits(of document: ResponseDocument, allowed: Shape, in spec: Spec) {
        let fit = ModelFitter.fit(
            document.value, to: allowed, at: document.place, resolving: spec.schemas.shape(named:))
        for misfit in fit.misfits where misfit.effect == .fails {
            // The recorded value itself is not shown, since it may be a secret that the cassette still holds.
            if misfit.need == "nothing", misfit.found != nil, misfit.kind != .nulled {
                warn(misfit.field, "recorded, but the spec does not allow it")
            } else if let found = misfit.found, misfit.kind != .changed {
                warn(misfit.field, "recorded as \(found.kind), which the spec does not allow")
            } else {
                warn(
                    misfit.field,
                    misfit.found == nil ? "required, but not recorded" : "recorded, but not \(misfit.need)")
            }
        }
    }

    private mutating func warn(_ field: FieldPath, _ claim: String) {
        findings.append(Finding(evidence: .specDisagrees, field: field, claim: claim))
    }
}
