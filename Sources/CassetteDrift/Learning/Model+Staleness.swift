import CassetteCore

extension Model {
    /// Finds a field of which the model now needs more than was saved.
    /// - Parameter saved: For each response, its saved model and the documents that the model reads.
    /// - Returns: The position of the response, and the field.
    package func firstDemand(beyond saved: [(model: SavedModel, documents: [ResponseDocument])]) -> (Int, FieldPath)? {
        let values = saved.flatMap(\.documents).map(\.value)
        func firstDemand(of current: SavedModel, isExact: Bool) -> (Int, FieldPath)? {
            for (position, (old, documents)) in saved.enumerated() {
                let fields = documents.lazy.compactMap {
                    current.firstDemand(beyond: old, in: $0, comparesNeeds: isExact)
                }
                if let field = fields.first { return (position, field) }
            }
            return nil
        }
        // A trace is cheap, but does not show which failures the model catches. Only trials can confirm a need.
        let traced = trace(values)
        guard firstDemand(of: traced, isExact: true) != nil else { return nil }
        guard let tried = learnWithTrials(from: values) else { return firstDemand(of: traced, isExact: false) }
        return firstDemand(of: tried, isExact: true)
    }
}

extension SavedModel {
    /// - Parameter comparesNeeds: Whether a field that both read counts if it may now be less.
    fileprivate func firstDemand(beyond old: SavedModel, in document: ResponseDocument, comparesNeeds: Bool)
        -> FieldPath?
    {
        let before = ModelFitter.fit(document.value, to: old, at: document.place)
        let now = ModelFitter.fit(document.value, to: self, at: document.place)
        let unclear = (before.opaque + before.misfits.map(\.field)).distinct(by: \.self)
        // Each value is read first with the shape of its place, and then with that of its type.
        let oldShapes = Dictionary(before.reads.map { ($0.value.index, $0.shape) }) { first, _ in first }
        for read in now.reads.distinct(by: \.value.index) {
            if unclear.contains(where: { $0.steps.count <= read.field.steps.count && $0.overlaps(read.field) }) {
                continue
            }
            guard let oldShape = oldShapes[read.value.index] else { return read.field }
            guard comparesNeeds, read.shape.otherwise == .fails, !read.field.steps.isEmpty else { continue }
            let lostAbsent = oldShape.mayBeAbsent && !read.shape.mayBeAbsent
            let lostNull = oldShape.kinds.contains(.null) && !read.shape.kinds.contains(.null) && read.shape.statesKinds
            let hasNewFormat =
                !old.isList && read.shape.format != nil && oldShape.format?.name != read.shape.format?.name
            if lostAbsent || lostNull || hasNewFormat { return read.field }
        }
        return nil
    }
}
