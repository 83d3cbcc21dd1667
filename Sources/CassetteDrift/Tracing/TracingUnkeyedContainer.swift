import CassetteCore

final class TracingUnkeyedContainer: UnkeyedDecodingContainer {
    /// A model that tries one element more often than this is in a loop that would never end.
    private static let mostAttempts: Int = 200

    private(set) var currentIndex: Int = 0
    private let cursor: TracingDecoder
    private let elements: [Sample]
    /// Whether the model has asked how long the list is. Until then it reads each position for itself, as in a pair.
    private var isLooping: Bool = false
    private var attempts: Int = 0

    init(_ cursor: TracingDecoder) {
        self.cursor = cursor
        elements = cursor.sample?.elements ?? []
    }

    var codingPath: [any CodingKey] { cursor.codingPath }

    var count: Int? {
        startLooping()
        return elements.count
    }

    var isAtEnd: Bool {
        startLooping()
        if attempts > Self.mostAttempts { cursor.trace.isStuck = true }
        return currentIndex >= elements.count || cursor.trace.isStuck
    }

    func decodeNil() throws -> Bool {
        let element = current
        element.note(.presence, hasFailed: element.sample == nil)
        guard element.sample != nil else { throw element.mismatch(Any.self) }
        if element.isNil { advance() }
        return element.isNil
    }

    func decode<Value: Decodable>(_ type: Value.Type) throws -> Value { try next { try $0.decode(type) } }

    func nestedContainer<Nested: CodingKey>(keyedBy type: Nested.Type) throws -> KeyedDecodingContainer<Nested> {
        try next { try $0.container(keyedBy: type) }
    }

    func nestedUnkeyedContainer() throws -> any UnkeyedDecodingContainer { try next { try $0.unkeyedContainer() } }

    func superDecoder() throws -> any Decoder {
        try next { element in
            element.note(.presence, hasFailed: element.sample == nil)
            guard element.sample != nil else { throw element.mismatch(Any.self) }
            return element
        }
    }

    private var current: TracingDecoder {
        let element = currentIndex < elements.count ? elements[currentIndex] : nil
        let step = FieldPath.Step.index(currentIndex)
        return cursor.child(
            element, key: AnyKey(intValue: currentIndex), step: step, general: isLooping ? .anyIndex : step)
    }

    /// Notes the place of the elements, so that it is known even if the list is empty.
    private func startLooping() {
        guard !isLooping else { return }
        isLooping = true
        current.note(.presence)
    }

    /// An element that fails stays the current one.
    private func next<Value>(_ read: (TracingDecoder) throws -> Value) rethrows -> Value {
        attempts += 1
        let value = try read(current)
        advance()
        return value
    }

    private func advance() {
        currentIndex += 1
        attempts = 0
    }
}
