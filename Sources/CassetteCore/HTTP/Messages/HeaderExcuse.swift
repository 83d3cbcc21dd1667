/// Why a recorded request header need not be sent again.
package enum HeaderExcuse: Hashable, Sendable {
    case client, locale, transport, tracing
    /// It is a cookie of a CDN, a load balancer or an analytics script.
    case tracker
    /// Its value asks for nothing, as `Accept: */*` does.
    case neutral
    case rule

    /// The excuses by name, since the same few names come with every request.
    private static let known: Locked<[String: HeaderExcuse?]> = Locked([:])
    /// A client may send new names without end.
    private static let rememberedNames: Int = 1000

    /// Fails for a name that no list excuses.
    package init?(forName name: String) {
        let found = Self.known.withLock { known in
            if let excuse = known[name] { return excuse }
            let excuse = Self.lookUp(name)
            if known.count < Self.rememberedNames { known.updateValue(excuse, forKey: name) }
            return excuse
        }
        guard let found else { return nil }
        self = found
    }

    package init?(forCookie name: String) {
        let isTracker = RequestHeaders.trackerCookiePrefixes.contains(where: (name.lowercased() + "_").hasPrefix)
        guard isTracker || HeaderKinds.isCDNCookie(name) else { return nil }
        self = .tracker
    }

    private static func lookUp(_ name: String) -> HeaderExcuse? {
        if RequestHeaders.metadata.starts(name) { return nil }
        if RequestHeaders.transport.contains(name) || RequestHeaders.transportFamilies.starts(name) {
            return .transport
        }
        if RequestHeaders.tracing.ends(name) || RequestHeaders.tracingFamilies.starts(name) { return .tracing }
        if RequestHeaders.client.ends(name) || RequestHeaders.clientFamilies.starts(name) { return .client }
        if RequestHeaders.locale.ends(name) { return .locale }
        let words = Words.split(name)
        guard let version = words.lastIndex(of: "version"), version > 0 else { return nil }
        return RequestHeaders.versioned.contains(words[version - 1]) ? .client : nil
    }
}
