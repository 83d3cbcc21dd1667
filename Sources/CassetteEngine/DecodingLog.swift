import CassetteCore
import CassetteDrift

/// The responses that the app has been given, and the models with which it has decoded them.
///
/// A decoder is handed only bytes, so those tell which response it reads.
package final class DecodingLog: Sendable {
    /// Tells one model from another without making either.
    package struct ModelKey: Hashable, Sendable {
        let type: ObjectIdentifier
        let strategies: Int

        package init(type: Any.Type, strategies: Int) {
            self.type = ObjectIdentifier(type)
            self.strategies = strategies
        }
    }

    /// One model's reading of one response.
    package struct Reader: Equatable {
        /// Its position in `Summary.models`.
        package let model: Int
        package var eventTypes: [String]?
        package var isTentative: Bool = false
    }

    package struct Delivery {
        package let request: HTTPRequest
        /// Whether the cassette has it. A stub's answer is logged so that its models are not taken for a recording's.
        let isRecorded: Bool
        package var response: HTTPResponse
        package var body: Bytes
        package var readers: [Reader] = []
        /// The deliveries with the same body that waited to be decoded together with this one.
        fileprivate var rivals: [Int] = []
        /// The pieces of a body that is still arriving.
        fileprivate var pieces: [Bytes] = []
    }

    package struct Summary {
        package var models: [Model] = []
        package var deliveries: [Delivery] = []

        package init() {}
    }

    private struct State {
        var summary: Summary = Summary()
        var positions: [ModelKey: Int] = [:]
        /// The latest deliveries that nothing has decoded yet.
        var waiting: [Int] = []
        var hasStream: Bool = false
        /// The texts that are no whole body, and so may be events, each with the models that have decoded it.
        var events: [Bytes: Set<Int>] = [:]
    }

    /// An app decodes a response soon after it gets it. An older one is still found, but has no rivals.
    private static let mostWaiting: Int = 64

    private let state: Locked<State> = Locked(State())

    var hasDecodings: Bool { state.withLock { !$0.positions.isEmpty } }

    /// Takes note of a decode that has succeeded.
    /// - Parameter model: It is called the first time that the key is seen.
    package func note(decoded data: Data, by key: ModelKey, model: () -> Model) {
        data.withUnsafeBytes { buffer in
            guard let base = buffer.baseAddress else { return }
            let bytes = Bytes(copying: base, count: buffer.count)
            state.withLock { state in
                let sources = Self.takeDeliveries(of: bytes, in: &state)
                guard !sources.isEmpty || state.hasStream else { return }
                let position = state.positions[key] ?? state.positions.count
                if position == state.positions.count {
                    state.positions[key] = position
                    state.summary.models.append(model())
                }
                if sources.isEmpty { state.events[bytes.trimmed, default: []].insert(position) }
                let reader = Reader(model: position, isTentative: sources.count > 1)
                for index in sources where !state.summary.deliveries[index].readers.contains(reader) {
                    state.summary.deliveries[index].readers.append(reader)
                }
            }
        }
    }

    /// Returns the same answer, which is logged as the app gets it.
    func delivering(_ answer: Answer, to request: HTTPRequest, isRecorded: Bool) -> Answer {
        switch answer {
        case .failure:
            return answer
        case .reply(let reply):
            _ = add(reply.response, to: request, isRecorded: isRecorded, isWhole: true)
            return answer
        case .stream(let source):
            return .stream { [self] client throws(RequestFailure) in
                try source(LoggingStream(client: client, log: self, request: request, isRecorded: isRecorded))
            }
        }
    }

    /// The deliveries that the cassette has, each with its readers.
    package var summary: Summary {
        var (summary, events) = state.withLock { ($0.summary, $0.events) }
        summary.deliveries.removeAll { !$0.isRecorded }
        guard !events.isEmpty else { return summary }
        for (index, delivery) in summary.deliveries.enumerated() {
            var response = delivery.response
            guard response.headers.isStream || !response.messages.isEmpty else { continue }
            if !delivery.pieces.isEmpty { response.body = Body(Bytes(joining: delivery.pieces)) }
            let documents = response.documents
            for model in summary.models.indices {
                let reader = Reader(model: model, of: documents) { events[$0.raw]?.contains(model) == true }
                if let reader { summary.deliveries[index].readers.append(reader) }
            }
        }
        return summary
    }

    func removeAll() { state.withLock { $0 = State() } }

    /// The deliveries that a decoded text may be. There are several only if equal answers to different requests wait
    /// to be decoded at the same time.
    private static func takeDeliveries(of bytes: Bytes, in state: inout State) -> [Int] {
        if state.waiting.count == 1, case let only = state.waiting[0], state.summary.deliveries[only].body == bytes,
            state.summary.deliveries[only].rivals.isEmpty
        {
            state.waiting.removeLast()
            return [only]
        }
        let deliveries = state.summary.deliveries
        let equal = state.waiting.filter { deliveries[$0].body == bytes }
        guard let oldest = equal.first, let newest = equal.last else {
            guard let latest = deliveries.lastIndex(where: { $0.body == bytes }) else { return [] }
            return deliveries[latest].rivals.isEmpty ? [latest] : deliveries[latest].rivals
        }
        state.waiting.removeAll { $0 == oldest }
        let rivals = (equal.reversed() + deliveries[newest].rivals).distinct { index -> [Bytes] in
            let request = deliveries[index].request
            return [Bytes(request.method), request.url.text, request.body.bytes]
        }
        if rivals.count > 1 { state.summary.deliveries[newest].rivals = rivals }
        return rivals
    }

    fileprivate func add(_ response: HTTPResponse, to request: HTTPRequest, isRecorded: Bool, isWhole: Bool) -> Int {
        let delivery = Delivery(request: request, isRecorded: isRecorded, response: response, body: response.body.bytes)
        let mayBeStream = !isWhole || response.body.chunks != nil || !delivery.body.hasSuffix("}")
        let isStream = mayBeStream && (response.headers.isStream || request.opensConversation)
        return state.withLock { state in
            let index = state.summary.deliveries.count
            state.summary.deliveries.append(delivery)
            if isStream { state.hasStream = true }
            if isWhole { Self.addWaiting(index, in: &state) }
            return index
        }
    }

    fileprivate func add(_ part: MessagePart, toDeliveryAt index: Int) {
        state.withLock { state in
            guard index < state.summary.deliveries.count else { return }
            switch part {
            case .data(let bytes): state.summary.deliveries[index].pieces.append(bytes)
            case .message(let message): state.summary.deliveries[index].response.messages.append(message)
            case .head: break
            case .end:
                let body = Bytes(joining: state.summary.deliveries[index].pieces)
                state.summary.deliveries[index].body = body
                state.summary.deliveries[index].response.body = Body(body)
                state.summary.deliveries[index].pieces = []
                Self.addWaiting(index, in: &state)
            }
        }
    }

    private static func addWaiting(_ index: Int, in state: inout State) {
        if state.waiting.count == mostWaiting { state.waiting.removeFirst() }
        state.waiting.append(index)
    }
}

extension DecodingLog.Reader {
    /// A model's reading of the events of a stream. It is nil if the model has read none of them.
    package init?(model: Int, of documents: [ResponseDocument], reads: (JSONValue) -> Bool) {
        let flags = documents.map { reads($0.value) }
        let readTypes = Set(zip(documents, flags).filter(\.1).compactMap(\.0.eventType))
        guard let lastRead = flags.lastIndex(of: true) else { return nil }
        // The app may have left before the end, so the events that follow the last one read show nothing.
        let skipsSome = (0..<lastRead).contains { !flags[$0] && readTypes.contains(documents[$0].eventType ?? "") }
        self.init(model: model, eventTypes: readTypes.sorted(), isTentative: skipsSome)
    }
}

private final class LoggingStream: ForwardingStream {
    let client: any PartStream
    private let log: DecodingLog
    private let request: HTTPRequest
    private let isRecorded: Bool
    private var index: Int?

    init(client: any PartStream, log: DecodingLog, request: HTTPRequest, isRecorded: Bool) {
        self.client = client
        self.log = log
        self.request = request
        self.isRecorded = isRecorded
    }

    func send(_ part: MessagePart) {
        if case .head(let head) = part { index = log.add(head, to: request, isRecorded: isRecorded, isWhole: false) }
        if let index { log.add(part, toDeliveryAt: index) }
        client.send(part)
    }
}
