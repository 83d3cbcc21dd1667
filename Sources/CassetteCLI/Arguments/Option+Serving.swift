/// The options of the port that `record` and `replay` open.
extension Option {
    static let port: Option = Option(name: "--port", value: "N", help: "The port to listen on. Default: a free one.")
    static let host: Option = Option(
        name: "--host", value: "ADDRESS",
        help: "The address to listen on, such as 0.0.0.0 for a real device. Default: 127.0.0.1.")
    static let token: Option = Option(
        name: "--token", value: "TOKEN",
        help:
            "The password for remote control, and for the proxy to hosts other than the target and the recorded ones. Beyond loopback, the default is CASSETTE_TOKEN or a random token."
    )
    static let rewriteURLs: Option = Option(
        name: "--rewrite-urls", help: "Keep the links in text bodies on the base URL. This is the default.")
    static let noRewriteURLs: Option = Option(
        name: "--no-rewrite-urls", help: "Leave the links in bodies as they are. Redirects still stay on the base URL.")
    static let listening: [Option] = [host, token, rewriteURLs, noRewriteURLs]
    static let serving: [Option] = [target, port] + listening
}
