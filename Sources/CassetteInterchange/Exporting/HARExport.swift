import CassetteCore

/// A cassette as HTTP Archive 1.2.
package enum HARExport {
    /// The same cassette always gives the same text.
    package static func text(of cassette: Cassette, toolVersion: String) -> Bytes {
        let log = JSONOutput.members([
            ("version", .string("1.2")),
            ("creator", .object(["name": .string("cassette"), "version": .string(toolVersion)])),
            (HARExtras.key, cassette.rules.output.map { .object(["rules": $0]) }),
            ("entries", .array(cassette.interactions.map(entry))),
        ])
        return JSONOutput.object(["log": log]).rendered()
    }

    private static func entry(_ interaction: Interaction) -> JSONOutput {
        let wait = interaction.milliseconds ?? 0
        let receive = interaction.response?.body.chunks?.reduce(0) { $0 + $1.milliseconds } ?? 0
        return .members([
            ("startedDateTime", .string(startTime(of: interaction))), ("time", .integer(wait + receive)),
            ("request", request(interaction.request)), ("response", response(of: interaction)), ("cache", .object([:])),
            ("timings", .object(["send": .integer(0), "wait": .integer(wait), "receive": .integer(receive)])),
            ("comment", interaction.note.map(JSONOutput.string)), (HARExtras.key, HARExtras(of: interaction).output),
        ])
    }

    /// HAR requires a start time. A cassette stores none, so the response's `Date` is used.
    private static func startTime(of interaction: Interaction) -> String {
        let seconds = interaction.response?.headers["Date"].flatMap(HTTPDate.parse) ?? 0
        let date = Date(timeIntervalSince1970: Double(max(0, min(seconds, 253_402_300_799))))
        return date.formatted(Date.ISO8601FormatStyle(includingFractionalSeconds: true))
    }

    private static func request(_ request: HTTPRequest) -> JSONOutput {
        let body = request.body.bytes
        let (text, encoding) = spelled(body, asText: body.find(0) == nil && body.isUTF8)
        let post = JSONOutput.object([
            "mimeType": .string(request.headers["Content-Type"] ?? ""), "text": text, "_encoding": encoding,
        ])
        let items = request.url.query?.formItems ?? []
        let query = items.map { named($0.name, $0.encodedValue.percentDecoded(plusIsSpace: true).string) }
        return message(
            request.headers, size: body.count,
            [
                ("method", .string(request.method)), ("url", .text(request.url.text)), ("queryString", .array(query)),
                ("postData", body.isEmpty ? nil : post),
            ])
    }

    /// A request that failed has status 0, as in a browser's capture.
    private static func response(of interaction: Interaction) -> JSONOutput {
        let response = interaction.response ?? HTTPResponse(status: 0)
        let body = response.body.bytes
        let (text, encoding) = spelled(body, asText: response.headers.surelyReadsAsUTF8(body))
        let content = JSONOutput.object([
            "size": .integer(body.count), "mimeType": .string(response.headers["Content-Type"] ?? "x-unknown"),
            "text": text, "encoding": encoding,
        ])
        return message(
            response.headers, size: body.count,
            [
                ("status", .integer(response.status)), ("statusText", .string(response.reason ?? "")),
                ("content", content),
                ("redirectURL", .string(response.headers["Location"] ?? "")),
                ("_error", interaction.error.map { .string($0.rawValue) }),
            ])
    }

    private static func message(_ headers: Headers, size: Int, _ own: [(String, JSONOutput?)]) -> JSONOutput {
        .members(
            own + [
                ("httpVersion", .string("HTTP/1.1")), ("headers", .array(headers.all.map { named($0.name, $0.value) })),
                ("cookies", .array(HARCookies.list(in: headers))), ("headersSize", .integer(-1)),
                ("bodySize", .integer(size)),
            ])
    }

    private static func spelled(_ body: Bytes, asText: Bool) -> (text: JSONOutput, encoding: JSONOutput?) {
        asText ? (.text(body), nil) : (.text(body.base64Encoded), .string("base64"))
    }

    private static func named(_ name: String, _ value: String) -> JSONOutput {
        .object(["name": .string(name), "value": .string(value)])
    }
}
