import CassetteCore

extension Shape {
    /// The shape of a client that reads all that was recorded, and knows no value of an enum for sure.
    package init(ofClientReadingAllOf values: [JSONValue]) {
        var reader = ShapeReader(at: .responseBody, maps: FieldSet([]))
        reader.guessesLayouts = false
        self = reader.shape(of: values).readByClient
    }

    private var readByClient: Shape {
        var read = Shape.unknown
        if !kinds.subtracting([.null]).isEmpty {
            read = Shape(kinds: kinds)
            read.children = children.map { Child(step: $0.step, shape: $0.shape.readByClient) }
        }
        read.mayBeAbsent = mayBeAbsent
        if kinds.contains(.string) {
            read.values = []
            read.hasOtherValues = true
        }
        let numbers = samples.filter { $0.kind == .number }
        if !numbers.isEmpty, numbers.allSatisfy({ $0.integer != nil }) { read.format = .wholeNumber }
        return read
    }
}
