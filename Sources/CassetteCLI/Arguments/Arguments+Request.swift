import CassetteCore

extension Option {
    fileprivate static let method: Option = Option(
        name: "--request", short: "-X", value: "METHOD", help: "The method. Default: GET, or POST with -d.")
    fileprivate static let header: Option = Option(
        name: "--header", short: "-H", value: "HEADER", help: "A header, as in 'Accept: text/csv'.")
    fileprivate static let data: Option = Option(
        name: "--data", short: "-d", value: "DATA",
        help: "The body, or @FILE for a file's bytes. It is sent as JSON if it is that, else as a form.")
    static let direct: [Option] = [method, header, data]
}

extension Arguments {
    /// Returns the method, headers and body that `-X`, `-H` and `-d` describe.
    func requestParts() throws -> (method: String, headers: Headers, body: Body) {
        let method = value(.method)?.uppercased() ?? (has(.data) ? "POST" : "GET")
        guard method.isToken else { throw usageError("-X takes one word, such as PUT") }
        // Neither a header nor a query is repeated in an error, since they may hold a secret.
        var headers = Headers(
            try values(.header).map {
                guard let header = Header(line: Bytes($0)) else {
                    throw usageError("-H takes 'Name: value', on one line")
                }
                return header
            })
        let parts = try values(.data).map { data in
            data.hasPrefix("@")
                ? try Disk.read(data == "@-" ? "/dev/stdin" : String(data.dropFirst()), limit: maxBody())
                : Bytes(data)
        }
        let body = Bytes(joining: Array(parts.flatMap { ["&", $0] }.dropFirst()))
        if !parts.isEmpty, headers["Content-Type"] == nil {
            headers["Content-Type"] =
                JSONValue(container: body) == nil ? "application/x-www-form-urlencoded" : "application/json"
        }
        return (method, headers, Body(body))
    }
}
