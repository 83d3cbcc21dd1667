import CassetteCore
import CassetteEngine

/// The answers that the event loop may send again, by the bytes of their requests. A request that is found here is
/// neither parsed nor matched.
///
/// They all belong to one revision of one engine, and are forgotten when that changes.
struct ReadyAnswers {
    /// A response as it goes to the client, and the request for the engine's log.
    final class Entry {
        fileprivate(set) var request: HTTPRequest
        fileprivate var head: Bytes
        /// Where the value of `Date` stands in the head.
        private let dateRange: Range<Int>?
        private let body: Bytes

        /// Fails unless the engine itself keeps the reply ready, it states its length, and `Date` is its only time that
        /// moves with the clock.
        init?(_ request: HTTPRequest, reply: Reply, answering sent: RequestHead) {
            guard let headers = reply.knownWireHeaders, headers["Content-Length"] != nil,
                !headers.contains(anyOf: ["Expires", "Retry-After"])
            else { return nil }
            self.request = request
            head = ResponseWriter.head(of: reply.response, headers: headers, answering: sent)
            body = reply.response.hasBody(answering: sent.method) ? reply.response.body.bytes : Bytes()
            guard let date = headers.all.first(where: { $0.isNamed("Date") }) else {
                dateRange = nil
                return
            }
            let lineStart: Bytes = "\r\n\(date.name): "
            guard let start = head.find(lineStart).map({ $0 + lineStart.count }) else { return nil }
            dateRange = start..<start + date.value.utf8.count
        }

        func append(to output: inout [UInt8], now: Int) {
            if let dateRange {
                output.append(head.slice(from: 0, to: dateRange.lowerBound))
                output.append(text: HTTPDate.format(now))
                output.append(head.slice(from: dateRange.upperBound))
            } else {
                output.append(head)
            }
            output.append(body)
        }
    }

    /// A client can spell a request in endless ways, so requests and heads are kept only up to this many bytes.
    private static let mostBytes: Int = 32 << 20

    private var entries: [Bytes: Entry] = [:]
    private var byteCount: Int = 0
    /// Most requests have the headers of the one before, and then share their memory.
    private var lastHeaders: Headers = Headers()
    /// Many answers have equal heads too.
    private var heads: Set<Bytes> = []
    private var engine: Engine?
    private var revision: Int?

    /// Whether entries may be added, as of the last `update`.
    var isOpen: Bool { revision != nil && byteCount < Self.mostBytes }

    /// Forgets all entries if the server has another engine by now, or the engine may answer otherwise.
    /// - Returns: Whether nothing has changed since the last call.
    @discardableResult
    mutating func update(for current: Engine) -> Bool {
        let currentRevision = current.revision
        if current === engine, currentRevision == revision { return true }
        self = ReadyAnswers()
        engine = current
        revision = currentRevision
        return false
    }

    subscript(received: Bytes) -> Entry? { entries[received] }

    mutating func add(_ entry: Entry, for received: Bytes) {
        if entry.request.headers == lastHeaders { entry.request.headers = lastHeaders }
        lastHeaders = entry.request.headers
        let (isNew, head) = heads.insert(entry.head)
        entry.head = head
        entries[received] = entry
        // The request is kept twice: as it came, and as it was parsed.
        byteCount += 2 * received.count + (isNew ? head.count : 0)
    }
}
