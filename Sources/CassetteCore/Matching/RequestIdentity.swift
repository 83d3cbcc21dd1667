/// A key that is equal for two requests if replay cannot tell them apart.
package struct RequestIdentity: Hashable {
    let key: Bytes
    let headers: TieBreakHeaders
    let port: Int

    package init(_ request: HTTPRequest, rules: Rules) {
        key = MatchKey(request, rules: rules).bytes()
        headers = TieBreakHeaders(request, rules: rules)
        port = request.url.port
    }
}
