/// The way to the live API: libcurl for the command line, URLSession inside tests.
package protocol Upstream: Sendable {
    /// Sends one request, and blocks until its response has ended or the sink is cancelled.
    ///
    /// It adds no end-to-end header, follows no redirect, keeps no cookie and skips interim responses. The body
    /// arrives decoded, under headers that agree with it: `ParsedBody-Encoding` stays only where the coding could not
    /// be undone, and `ParsedBody-Length` only where it is right. A cancelled sink ends the call within a fraction of
    /// a second, without an error, even while the origin is silent. The sink is never called after the return.
    func send(_ request: HTTPRequest, to sink: any ResponseSink) throws(UpstreamFailure)
}

/// Takes a response as it arrives. Calls come one at a time, and may block to slow the sender.
package protocol ResponseSink: AnyObject {
    /// - Parameter head: The final status and headers, with no body.
    func receive(head: HTTPResponse)
    func receive(_ bytes: Bytes)
    /// True once nobody wants the rest. It is polled, so it must be cheap.
    var isCancelled: Bool { get }
}

package struct UpstreamFailure: Error, Sendable {
    /// Nil for a refusal of ours, such as a body past the limit. Those are reported but never recorded.
    package let error: TransportError?
    /// The cause and any next step, such as `--cacert`. It names the host but not the URL, which may be secret.
    package let message: String
    /// Set if the errand found that no recording answers the request.
    package var miss: Miss?

    package init(_ error: TransportError?, _ message: String) {
        self.error = error
        self.message = message
    }
}
