import CassetteCore

extension HTTPRequest {
    /// Converts a request, and adds the headers that its session would add. It fails if the URL is not valid.
    init?(_ request: URLRequest, body: Bytes, configuration: URLSessionConfiguration) {
        guard let url = request.url.flatMap({ HTTPURL($0.absoluteString) }) else { return nil }
        var headers = Headers()
        if let own = request.allHTTPHeaderFields {
            for (name, value) in own { headers.all.append(Header(name, value)) }
        }
        if let additional = configuration.httpAdditionalHeaders {
            for (name, value) in additional where headers["\(name.base)"] == nil {
                headers.all.append(Header("\(name.base)", "\(value)"))
            }
        }
        let method = request.httpMethod ?? "GET"
        if method == "POST", !body.isEmpty, headers["Content-Type"] == nil,
            request.httpBody != nil || request.httpBodyStream != nil
        {
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        }
        #if canImport(FoundationNetworking)
            // Foundation has attached the stored cookies, in an order that differs from run to run.
            if let sent = headers["Cookie"], sent.includes(";"), let stored = request.storedCookies(in: configuration),
                stored.utf8.sorted() == sent.utf8.sorted()
            {
                headers["Cookie"] = stored
            }
        #else
            if headers["Cookie"] == nil { headers["Cookie"] = request.storedCookies(in: configuration) }
        #endif
        if headers.all.count > 1 { headers.all.sort { $0.name < $1.name } }
        self.init(method: method, url: url, headers: headers, body: Body(body))
    }
}

extension Headers {
    /// The headers as a dictionary. Repeated names are joined with commas, as URLSession joins them.
    var folded: [String: String] {
        let count = all.count
        var fields = [String: String](minimumCapacity: count)
        var at = 0
        while at < count {
            let header = all[at]
            var first = 0
            while first < at, !all[first].isNamed(header.name) { first += 1 }
            if let earlier = fields.updateValue(header.value, forKey: all[first].name) {
                fields[all[first].name] = earlier + ", " + header.value
            }
            at += 1
        }
        return fields
    }
}

extension HTTPURLResponse {
    convenience init?(_ head: HTTPResponse, url: URL) {
        self.init(url: url, statusCode: head.status, httpVersion: "HTTP/1.1", headerFields: head.headers.folded)
    }
}

extension URLError {
    /// - Parameter kind: It is nil for an error that URLSession would give the request with no cassette too.
    init(_ code: Code, _ message: String, url: URL? = nil, kind: ReplayError.Kind? = nil) {
        var details: [String: Any] = [NSLocalizedDescriptionKey: message]
        details[ReplayError.Kind.userInfoKey] = kind?.description
        // The error gets only the origin and path, because a test's log prints it whole and the query may hold a
        // secret.
        if var parts = url.flatMap({ URLComponents(url: $0, resolvingAgainstBaseURL: true) }) {
            parts.user = nil
            parts.password = nil
            parts.query = nil
            details[NSURLErrorFailingURLErrorKey] = parts.url
        }
        self.init(code, userInfo: details)
    }

    init(_ refusal: Refusal, url: URL?) {
        self.init(.resourceUnavailable, refusal.message, url: url, kind: .refused)
    }

    init(endOfTestAt url: URL?) {
        self.init(.cancelled, "the request's test has ended", url: url, kind: .refused)
    }

    init(_ failure: RequestFailure, url: URL?) {
        let (code, wording): (Code, String) =
            switch failure.transportError {
            case .timeout?: (.timedOut, "The request timed out.")
            case .offline?: (.notConnectedToInternet, "The Internet connection appears to be offline.")
            case .connectionLost?: (.networkConnectionLost, "The network connection was lost.")
            case .tls?: (.secureConnectionFailed, "A secure connection to the server cannot be made.")
            case nil: (.unknown, "")
            }
        switch failure {
        case .simulated(_, exactly: let exact as URLError):
            self.init(
                exact.code, "A stub failed the request (\(exact.code.rawValue)).", url: url, kind: .simulatedFailure)
        case .simulated: self.init(code, wording, url: url, kind: .simulatedFailure)
        case .miss: self.init(.resourceUnavailable, failure.message, url: url, kind: .miss)
        case .live: self.init(code, failure.message, url: url, kind: .liveFailure)
        case .refused: self.init(code, failure.message, url: url, kind: .couldNotRun)
        }
    }
}
