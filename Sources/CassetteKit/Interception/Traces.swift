import CassetteCore

/// The cookies and credentials that a session has put into the app's storages, which may outlive the test.
final class Traces: Sendable {
    private let undoings: Locked<[@Sendable () -> Void]> = Locked([])

    func storeCookies(of head: HTTPResponse, for request: URLRequest, in configuration: URLSessionConfiguration) {
        guard head.headers["Set-Cookie"] != nil, request.httpShouldHandleCookies,
            configuration.httpCookieAcceptPolicy != .never,
            let storage = configuration.httpCookieStorage, let url = request.url
        else { return }
        let cookies = head.headers.values("Set-Cookie").flatMap {
            HTTPCookie.cookies(withResponseHeaderFields: ["Set-Cookie": $0], for: url)
        }
        let replaced = (storage.cookies ?? []).filter { old in
            cookies.contains { $0.name == old.name && $0.domain == old.domain && $0.path == old.path }
        }
        storage.setCookies(cookies, for: url, mainDocumentURL: nil)
        undoings.withLock {
            $0.append {
                for cookie in cookies { storage.deleteCookie(cookie) }
                for cookie in replaced { storage.setCookie(cookie) }
            }
        }
    }

    func store(_ credential: URLCredential, for space: URLProtectionSpace, in configuration: URLSessionConfiguration) {
        guard credential.persistence == .forSession || credential.persistence == .permanent,
            let storage = configuration.urlCredentialStorage, storage.credential(for: space) == nil
        else { return }
        storage.set(credential, for: space)
        undoings.withLock { $0.append { storage.remove(credential, for: space) } }
    }

    func erase() {
        let all = undoings.withLock { list in
            defer { list = [] }
            return list
        }
        for undo in all.reversed() { undo() }
    }
}
