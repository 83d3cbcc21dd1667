/// The words after a status code. A cassette stores them only where they are not the standard ones.
package enum ReasonPhrase {
    package static func statusLine(_ status: Int, reason: String?) -> String {
        guard status != 200 || reason != nil else { return "HTTP/1.1 200 OK\r\n" }
        return "HTTP/1.1 \(status) \(reason?.printable ?? phrases[status] ?? "Status")\r\n"
    }

    /// The phrase if it is the API's own, and nil if it is empty or only another spelling of the standard one.
    package static func custom(_ phrase: String, for status: Int) -> String? {
        let standard = ["", phrases[status] ?? "Status", String(status)] + (olderPhrases[status] ?? [])
        return standard.contains(where: phrase.equalsIgnoringCase) ? nil : phrase
    }

    private static let olderPhrases: [Int: [String]] = [
        302: ["Moved Temporarily"], 405: ["Not Allowed"], 408: ["Request Time-out"],
        413: ["Payload Too Large", "Request Entity Too Large"],
        414: ["Request-URI Too Long"], 416: ["Requested Range Not Satisfiable"], 422: ["Unprocessable Entity"],
        503: ["Service Temporarily Unavailable"], 504: ["Gateway Time-out"],
    ]

    private static let phrases: [Int: String] = [
        200: "OK", 201: "Created", 202: "Accepted", 203: "Non-Authoritative Information", 204: "No Content",
        205: "Reset Content", 206: "Partial Content", 207: "Multi-Status", 300: "Multiple Choices",
        301: "Moved Permanently", 302: "Found", 303: "See Other", 304: "Not Modified", 307: "Temporary Redirect",
        308: "Permanent Redirect", 400: "Bad Request", 401: "Unauthorized", 402: "Payment Required", 403: "Forbidden",
        404: "Not Found", 405: "Method Not Allowed", 406: "Not Acceptable", 407: "Proxy Authentication Required",
        408: "Request Timeout", 409: "Conflict", 410: "Gone", 411: "Length Required", 412: "Precondition Failed",
        413: "Content Too Large", 414: "URI Too Long", 415: "Unsupported Media Type", 416: "Range Not Satisfiable",
        417: "Expectation Failed", 421: "Misdirected Request", 422: "Unprocessable Content", 423: "Locked",
        425: "Too Early", 426: "Upgrade Required", 428: "Precondition Required", 429: "Too Many Requests",
        431: "Request Header Fields Too Large", 451: "Unavailable For Legal Reasons", 500: "Internal Server Error",
        501: "Not Implemented", 502: "Bad Gateway", 503: "Service Unavailable", 504: "Gateway Timeout",
        505: "HTTP Version Not Supported", 508: "Loop Detected",
    ]
}
