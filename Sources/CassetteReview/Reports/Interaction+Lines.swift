import CassetteCore

extension Interaction {
    /// The request and its answer as people read HTTP, with JSON indented. The lines are not escaped.
    var lines: [Bytes] {
        ["\(request.method) \(request.url)"] + request.headerAndBodyLines + ["", Bytes(outcome)]
            + (response?.headerAndBodyLines ?? [])
    }
}

extension HTTPMessage {
    fileprivate var headerAndBodyLines: [Bytes] {
        let head = headers.all.map { Bytes($0.line) }
        return body.isEmpty ? head : head + [""] + readableBody
    }
}
