extension SecretPatterns {
    /// The secrets in the paths of these vendors are all longer.
    private static let shortestWebhookSecret: Int = 20
    /// A shorter text has no room for a marker and a secret.
    private static let shortestWebhookPath: Int = 30
    /// Slack's ids have nine characters or more, and Discord's many more.
    private static let shortestWebhookID: Int = 8
    /// Telegram gave its first bots numbers of this many digits.
    private static let shortestBotNumber: Int = 6
    /// The letters after a slash with which a marker starts. They rule out most slashes at once.
    private static let markerStarts: Bytes = Bytes(VendorKeys.webhooks.map { $0.marker[1] })

    /// Finds the secrets of webhook URLs, and Telegram's bot tokens, which are a number, a colon and the secret.
    static func forEachWebhookSecret(in text: Bytes, _ found: (_ value: Bytes, _ name: String) -> Void) {
        guard text.count >= shortestWebhookPath else { return }
        func report(from start: Int, as name: String) {
            let secret = text.slice(start..<text.skip(from: start) { $0.isWord })
            if secret.count >= shortestWebhookSecret, !Placeholder.occurs(in: secret), Words.hasRandomPart(secret) {
                found(secret, name)
            }
        }
        var from = 0
        while let colon = text.find(":AA", from: from) {
            from = colon + 1
            if colon >= shortestBotNumber, text.slice(colon - shortestBotNumber..<colon).allSatisfy(\.isDigit) {
                report(from: from, as: "TELEGRAM_TOKEN")
            }
        }
        from = 0
        while let slash = text.find(.slash, from: from), slash + shortestWebhookPath <= text.count {
            from = slash + 1
            guard markerStarts.find(text[from]) != nil,
                let hook = VendorKeys.webhooks.first(where: { text.hasPrefix($0.marker, at: slash) })
            else { continue }
            var start: Int? = slash + hook.marker.count
            for _ in 0..<hook.idCount { start = start.flatMap { afterID(in: text, from: $0) } }
            if let start { report(from: start, as: hook.name) }
        }
    }

    /// The ids in these paths are long, and have only capitals and digits.
    private static func afterID(in text: Bytes, from start: Int) -> Int? {
        let end = text.skip(from: start) { $0.isUppercase || $0.isDigit }
        return end - start >= shortestWebhookID && text.hasPrefix("/", at: end) ? end + 1 : nil
    }
}
