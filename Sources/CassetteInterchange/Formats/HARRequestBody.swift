import CassetteCore

extension Entry.Message {
    /// The headers and the body of a HAR request.
    init(harRequest request: Fields) throws {
        let size = request["bodySize"]?.number ?? 0
        self.init(headers: try request.headers(), hadBody: size > 0)
        guard let post = try request.mapIfPresent("postData") else { return }
        var described = headers
        if headers["Content-Type"] == nil, let type = post.string("mimeType"), !type.isEmpty {
            described["Content-Type"] = type
        }
        if let text = post["text"], case let plain = try text.text("\"text\""), !plain.isEmpty {
            let isBase64 = (post.string("encoding") ?? post.string("_encoding"))?.equalsIgnoringCase("base64") == true
            // HAR has no flag for base64 in a request. mattt/Replay writes base64 anyway, which only the size reveals.
            let unflagged = size > 0 && (size + 2) / 3 * 4 == plain.count ? plain.base64Decoded : nil
            body = isBase64 ? try text.base64("\"text\"") : unflagged.flatMap { $0.isUTF8 ? nil : $0 } ?? plain
        } else {
            let parameters = try post.list("params").map { try Fields($0, "a parameter") }
            guard !parameters.isEmpty else { return }
            if described.mediaType?.hasPrefix("multipart/") == true {
                // Tools name an uploaded file and leave out its content.
                hadBody = true
                guard !parameters.contains(where: { $0["fileName"] != nil && $0["value"] == nil }) else { return }
                let boundary = described.parameter("boundary") ?? "cassette-boundary"
                described["Content-Type"] = described.mediaType.map { "\($0); boundary=\(boundary)" }
                body = try Self.multipart(parameters, boundary: boundary)
            } else {
                try readForm(parameters, size: size > 0 ? size : headers.contentLength)
            }
        }
        headers = described
    }

    /// Builds a form from its parameters. Some tools decode them and some do not, so the stated size decides.
    private mutating func readForm(_ parameters: [Fields], size: Int?) throws {
        let pairs = try parameters.map { (name: try $0.text("name"), value: $0["value"]?.scalar ?? "") }
        func form(_ spell: (Bytes) -> Bytes) -> Bytes {
            Bytes(pairs.map { "\(spell($0.name))=\(spell($0.value))" }.joined(separator: "&"))
        }
        let asWritten = form { $0 }
        let encoded = form { $0.percentEncoded() }
        if let size {
            body = size == asWritten.count && asWritten.find(.space) == nil ? asWritten : encoded
            return
        }
        let mayBeEncoded = pairs.flatMap { [$0.name, $0.value] }.joined().allSatisfy {
            $0.isWord || $0.isOne(of: "%+.~*!'()")
        }
        let hasEscapes = asWritten.percentDecoded() != asWritten
        body = mayBeEncoded && hasEscapes ? asWritten : encoded
        guard mayBeEncoded, hasEscapes || asWritten.find(.plus) != nil else { return }
        let guess = hasEscapes ? "encoded" : "decoded"
        warnings.append("no size says whether the form's params are percent-encoded; they were taken as \(guess)")
    }

    private static func multipart(_ parameters: [Fields], boundary: String) throws -> Bytes {
        func quoted(_ name: Bytes) -> String { "\"\(name.percentEncoded { !$0.isOne(of: "\"\r\n") })\"" }
        let parts = try parameters.map { parameter in
            let file = parameter["fileName"]?.scalar.map { "; filename=" + quoted($0) } ?? ""
            let type = parameter.string("contentType").map { "Content-Type: \($0.printable)\r\n" } ?? ""
            let head = "Content-Disposition: form-data; name=\(quoted(try parameter.text("name")))\(file)\r\n\(type)"
            return "--\(boundary)\r\n\(head)\r\n\(parameter.string("value") ?? "")\r\n"
        }
        return Bytes(parts.joined() + "--\(boundary)--\r\n")
    }
}
