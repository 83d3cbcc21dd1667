import CassetteCore

extension Interaction {
    /// The request and its answer as people read HTTP, with JSON indented. The lines are not escaped.
    var lines: [Bytes] {
        ["\(request.method) \(request.url)"] + request.headerAndBodyLines + ["", Bytes(outcome)]
            + (response?.headerAndBodyLines ?? []) + allMessages.flatMap { $0.message.lines(from: $0.side) }
            + (response?.trailers.all.isEmpty == false ? [""] : [])
            + (response?.trailers.all ?? []).map { Bytes($0.line) }
    }
}

extension Message {
    fileprivate func lines(from side: FieldPath.Side) -> [Bytes] {
        let title = "\(side == .request ? "client" : "server"): \(kind.rawValue)" + (closeCode.map { " \($0)" } ?? "")
        return ["", Bytes(title)] + HTTPResponse(status: 200, body: Body(bytes)).headerAndBodyLines.dropFirst()
    }
}

extension HTTPMessage {
    fileprivate var headerAndBodyLines: [Bytes] {
        let head = headers.all.map { Bytes($0.line) }
        return body.isEmpty ? head : head + [""] + readableBody
    }
}
