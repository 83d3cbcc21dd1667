import CassetteCore

/// The cookies and credentials that a session has put into the app's storages, which may outlive the test.
final class StorageUndoLog: Sendable {
    private struct Place: Hashable {
        let storage: ObjectIdentifier
        let key: [String]
    }

    /// The app's original cookie for each place that was written, and the number of writes still to be undone. Parallel
    /// tests can share a storage, so only the app's cookie is restored and never another test's.
    private static let originals: Locked<[Place: (cookie: HTTPCookie?, writes: Int)]> = Locked([:])

    private let undoSteps: Locked<[@Sendable () -> Void]> = Locked([])

    func storeCookies(of head: HTTPResponse, for request: URLRequest, in configuration: URLSessionConfiguration) {
        guard head.headers["Set-Cookie"] != nil, request.httpShouldHandleCookies,
            configuration.httpCookieAcceptPolicy != .never,
            let storage = configuration.httpCookieStorage, let url = request.url
        else { return }
        let cookies = head.headers.values("Set-Cookie").flatMap {
            HTTPCookie.cookies(withResponseHeaderFields: ["Set-Cookie": Self.spellingOutRemoval($0)], for: url)
        }
        for cookie in cookies {
            let place = Place(storage: ObjectIdentifier(storage), key: cookie.key)
            Self.originals.withLock { originals in
                let known = originals[place] ?? (storage.cookies?.first { $0.key == place.key }, 0)
                originals[place] = (known.cookie, known.writes + 1)
                storage.setCookies([cookie], for: url, mainDocumentURL: nil)
            }
            undoSteps.withLock { $0.append { Self.undo(cookie, at: place, in: storage) } }
        }
    }

    func store(_ credential: URLCredential, for space: URLProtectionSpace, in configuration: URLSessionConfiguration) {
        guard credential.persistence == .forSession || credential.persistence == .permanent,
            let storage = configuration.urlCredentialStorage, storage.credential(for: space) == nil
        else { return }
        storage.set(credential, for: space)
        undoSteps.withLock { $0.append { storage.remove(credential, for: space) } }
    }

    func undoAll() {
        let all = undoSteps.withLock { list in
            defer { list = [] }
            return list
        }
        for undo in all.reversed() { undo() }
    }

    /// Rewrites a cookie that removes itself by `Max-Age`, so that it does so by `Expires`. Foundation on Linux ignores
    /// `Max-Age`, and ignores `Expires` beside it, so the cookie would survive a sign-out.
    private static func spellingOutRemoval(_ cookie: String) -> String {
        let parts = cookie.components(separatedBy: ";")
        func value(of name: String, in part: String) -> String? {
            part.cut(at: .equals).flatMap { $0.before.trimmed.equalsIgnoringCase(name) ? $0.after.trimmed : nil }
        }
        let ages = parts.dropFirst().compactMap { value(of: "Max-Age", in: $0).flatMap { Int($0) } }
        guard let age = ages.last, age <= 0 else { return cookie }
        let others = parts.dropFirst().filter { (value(of: "Max-Age", in: $0) ?? value(of: "Expires", in: $0)) == nil }
        return (parts.prefix(1) + others).joined(separator: ";") + "; Expires=" + HTTPDate.format(0)
    }

    private static func undo(_ cookie: HTTPCookie, at place: Place, in storage: HTTPCookieStorage) {
        originals.withLock { originals in
            originals[place]?.writes -= 1
            guard originals[place]?.writes == 0 else { return }
            storage.deleteCookie(cookie)
            if let original = originals.removeValue(forKey: place)?.cookie { storage.setCookie(original) }
        }
    }
}
