import CCurl
import CassetteCore

/// Notices that a server has reset an HTTP/2 stream before its end.
///
/// libcurl takes a reset with `NO_ERROR` for the end of the body. Only its trace of the frames tells the two apart, and
/// it has that from 8.3 on.
final class ResetDetector {
    private typealias Trace = @convention(c) (UnsafePointer<CChar>) -> CURLcode

    /// The setting holds for the process, but affects only the handles that are verbose.
    static let isAvailable: Bool = {
        guard let trace: Trace = loadedFunction("curl_global_trace") else { return false }
        return trace("http/2") == CURLE_OK
    }()

    private var hasSeenReset: Bool = false
    private var hasSeenEnd: Bool = false

    /// A reset after the end only stops the rest of the request, or is for an earlier stream of the connection.
    var isCutShort: Bool { hasSeenReset && !hasSeenEnd }

    /// Reads the trace of the handle's next transfer. None of it is printed.
    func watch(_ handle: CurlHandle) {
        guard Self.isAvailable else { return }
        handle.set(CURLOPT_DEBUGDATA, pointer: Unmanaged.passUnretained(self).toOpaque())
        cassette_curl_set_tracer(handle.easy) { _, type, text, count, context in
            guard type == CURLINFO_TEXT, let text, let context else { return 0 }
            Unmanaged<ResetDetector>.fromOpaque(context).takeUnretainedValue().read(Bytes(copying: text, count: count))
            return 0
        }
        handle.set(CURLOPT_VERBOSE, 1)
    }

    /// A frame that arrives is traced as in `[1] <- FRAME[DATA, len=4, eos=1, padlen=0]`.
    private func read(_ line: Bytes) {
        guard let frame = line.find("<- FRAME[") else { return }
        if line.find("RST_STREAM", from: frame) != nil { hasSeenReset = true }
        if line.find("eos=1", from: frame) != nil { hasSeenEnd = true }
    }
}
