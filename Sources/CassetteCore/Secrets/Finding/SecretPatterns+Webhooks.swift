extension SecretPatterns {
    /// The paths whose secret is a segment: how the path goes on, and how many ids stand between that and the secret.
    private static let webhooks: [(marker: Bytes, idCount: Int, name: String)] = [
        ("/services/", 2, "SLACK_WEBHOOK"), ("/workflows/", 3, "SLACK_WEBHOOK"), ("/triggers/", 2, "SLACK_WEBHOOK"),
        ("/webhooks/", 1, "DISCORD_WEBHOOK"), ("/IncomingWebhook/", 0, "TEAMS_WEBHOOK"),
        ("/with/key/", 0, "IFTTT_WEBHOOK"),
        ("/bot/v2/hook/", 0, "LARK_WEBHOOK"),
    ]

    /// Finds the secrets of webhook URLs, and Telegram's bot tokens, which are a number, a colon and the secret.
    static func forEachWebhookSecret(in text: Bytes, _ found: (_ value: Bytes, _ name: String) -> Void) {
        guard text.count >= 30 else { return }
        func report(from start: Int, as name: String) {
            let secret = text.slice(start..<text.skip(from: start) { $0.isWord })
            if secret.count >= 20, !Placeholder.occurs(in: secret), Words.hasRandomPart(secret) {
                found(secret, name)
            }
        }
        var from = 0
        while let colon = text.find(":AA", from: from) {
            from = colon + 1
            if colon >= 6, text.slice(colon - 6..<colon).allSatisfy(\.isDigit) {
                report(from: from, as: "TELEGRAM_TOKEN")
            }
        }
        from = 0
        while let slash = text.find(.slash, from: from), slash + 30 <= text.count {
            from = slash + 1
            guard text[from].isOne(of: "swtIb"),
                let hook = webhooks.first(where: { text.hasPrefix($0.marker, at: slash) })
            else { continue }
            var start: Int? = slash + hook.marker.count
            for _ in 0..<hook.idCount { start = start.flatMap { afterID(in: text, from: $0) } }
            if let start { report(from: start, as: hook.name) }
        }
    }

    /// The ids in these paths are long, and have only capitals and digits.
    private static func afterID(in text: Bytes, from start: Int) -> Int? {
        let end = text.skip(from: start) { $0.isUppercase || $0.isDigit }
        return end - start >= 8 && text.hasPrefix("/", at: end) ? end + 1 : nil
    }
}
