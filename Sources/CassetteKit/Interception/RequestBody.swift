import CassetteCore

/// Where a request's body is.
enum RequestBody: @unchecked Sendable {
    case bytes(Bytes)
    case file(URL)
    /// The stream is passed between threads, but only one of them reads it.
    case stream(InputStream)
    /// Foundation keeps the body in a way that we cannot read.
    case unknown(kind: String)

    private struct Reading {
        var blockCount: Int = 0
        var outcome: Result<Bytes, URLError>?
    }

    init(_ request: URLRequest) {
        self = request.httpBodyStream.map(Self.stream) ?? .bytes(request.httpBody.map(Bytes.init) ?? Bytes())
    }

    /// Reads the whole body, which may block.
    /// - Parameter silenceMilliseconds: How long a stream may give nothing.
    /// - Throws: An error with a `ReplayError.Kind` if the request would not have failed without cassette.
    func read(silenceMilliseconds: Int) throws(URLError) -> Bytes {
        switch self {
        case .bytes(let bytes): return bytes
        case .unknown(let kind):
            let cause = Interception.unsupported("an upload's body is of the unknown kind \(kind)")
            throw URLError(.unknown, cause.message, kind: .couldNotRun)
        case .file(let url):
            do {
                return try Disk.read(url.path, limit: Limits.body)
            } catch {
                throw URLError(Paths.exists(url.path) ? .cannotOpenFile : .fileDoesNotExist, "\(error)")
            }
        case .stream(let stream): return try Self.watchReading(of: stream, silenceMilliseconds: silenceMilliseconds)
        }
    }

    /// A read from a stream cannot be given a deadline, so it gets a thread of its own while this one keeps the time.
    private static func watchReading(of stream: InputStream, silenceMilliseconds: Int) throws(URLError) -> Bytes {
        let reading = Locked(Reading())
        nonisolated(unsafe) let stream = stream
        do {
            try startThread {
                let outcome = readToEnd(stream) { reading.signal { $0.blockCount += 1 } }
                reading.signal { $0.outcome = outcome }
            }
        } catch {
            throw URLError(.unknown, "\(error)", kind: .couldNotRun)
        }
        var seenCount = 0
        while reading.wait(milliseconds: silenceMilliseconds, until: { $0.outcome != nil || $0.blockCount > seenCount })
        {
            let latest = reading.withLock { $0 }
            if let outcome = latest.outcome { return try outcome.get() }
            seenCount = latest.blockCount
        }
        let message =
            "a streamed upload gave nothing for \(counted(silenceMilliseconds, "millisecond")), and did not end. "
            + "A request is answered only when its body is whole, so end the upload before you wait for the response"
        throw URLError(.timedOut, message, kind: .couldNotRun)
    }

    private static func readToEnd(_ stream: InputStream, afterEachBlock: () -> Void) -> Result<Bytes, URLError> {
        if stream.streamStatus == .notOpen { stream.open() }
        defer { stream.close() }
        var content: [UInt8] = []
        var block: [UInt8] = [UInt8](repeating: 0, count: 1 << 16)
        while case let count = stream.read(&block, maxLength: block.count), count != 0 {
            guard count > 0 else { return .failure(URLError(.cannotOpenFile, "cannot read the request's body stream")) }
            content += block[..<count]
            guard content.count <= Limits.body else {
                let message = "the request's body is past the limit of \(byteCount(Limits.body))"
                return .failure(URLError(.dataLengthExceedsMaximum, message, kind: .couldNotRun))
            }
            afterEachBlock()
        }
        return .success(Bytes(content))
    }
}
