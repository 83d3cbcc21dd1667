/// The stand-ins of one cassette.
package struct StandIns {
    private var bindings: Bindings = Bindings()
    private var servedValues: [String: Bytes] = [:]
    /// The placeholders for which a fake address or phone number is served.
    package private(set) var fakes: Set<String> = []
    /// The placeholders whose stand-ins a client could also send by chance.
    package private(set) var unrecognisable: Set<String> = []

    package init(_ interactions: [Interaction]) {
        // Two cassettes of one run may give one name two shapes. The first is served, and both are recognised.
        var shapesByName: [String: Set<SecretShape>] = [:]
        for index in interactions.indices where interactions[index].response?.shapes.isEmpty == false {
            for (name, shape) in interactions[index].response?.shapes ?? [:] {
                let isFirst = shapesByName[name] == nil
                if shapesByName[name, default: []].insert(shape).inserted { add(name, shape, isServed: isFirst) }
            }
        }
    }

    /// The message with stand-ins in place of the placeholders that have a shape.
    package func serving<Message: HTTPMessage>(_ message: Message) -> Message {
        let served = bindings.translate(message, to: .live) ?? message
        guard !servedValues.isEmpty, served.containsText(where: { !Placeholder.wrapped(in: $0).isEmpty }) else {
            return served
        }
        return served.fillingPlaceholders(onlyInBase64: true) { servedValues[$0] } ?? served
    }

    /// A client's message with placeholders in place of the stand-ins that it sends back.
    package func restoring<Message: HTTPMessage>(_ message: Message) -> Message {
        bindings.translate(message, to: .recorded) ?? message
    }

    private mutating func add(_ name: String, _ shape: SecretShape, isServed: Bool) {
        func binding(_ standIn: Bytes) -> Binding {
            Binding(recorded: Placeholder.text(name), live: standIn, scope: .placeholder, cause: .hidden)
        }
        let standIn = shape.standIn(for: name)
        if isServed {
            bindings.bind(binding(standIn), onlyTo: .live)
            servedValues[name] = standIn
        }
        if shape.isPersonal { fakes.insert(name) }
        guard shape.isRecognisable else {
            unrecognisable.insert(name)
            return
        }
        bindings.bind(binding(standIn), onlyTo: .recorded)
        // Foundation's UUID is written in capitals.
        if shape == .uuid { bindings.bind(binding(Bytes(standIn.string.uppercased())), onlyTo: .recorded) }
    }
}
