import CassetteCore

/// What the app's cookie storages and caches held when a test began.
///
/// A storage that no URLSession had by then is not in it. All that such a storage holds is taken to be the test's own.
package struct StorageSnapshot: @unchecked Sendable {
    private struct Weak {
        weak var object: AnyObject?
    }

    /// The cookie storages and caches of the URLSessions of a test process.
    private static let known: Locked<[ObjectIdentifier: Weak]> = Locked([:])

    /// The objects are kept, so that no other takes the identity of one of them.
    private var cookies: [ObjectIdentifier: (storage: HTTPCookieStorage, cookies: [HTTPCookie])] = [:]
    private var filledCaches: [URLCache] = []
    /// The cookie storages that the test's sessions have borrowed.
    private let borrowed: Locked<[ObjectIdentifier: HTTPCookieStorage]> = Locked([:])

    package init() {
        let others = Self.known.withLock { known in
            known = known.filter { $0.value.object != nil }
            return known.values.compactMap(\.object)
        }
        for object in others + [HTTPCookieStorage.shared, URLCache.shared] {
            if let storage = object as? HTTPCookieStorage, let held = storage.cookies, !held.isEmpty {
                cookies[ObjectIdentifier(storage)] = (storage, held)
            } else if let cache = object as? URLCache, !cache.isEmpty {
                filledCaches.append(cache)
            }
        }
    }

    static func noteStorages(of configuration: URLSessionConfiguration) {
        guard NetworkPolicy.isTestProcess else { return }
        let objects: [AnyObject?] = [configuration.httpCookieStorage, configuration.urlCache]
        known.withLock { known in
            for case let object? in objects where known[ObjectIdentifier(object)]?.object == nil {
                known[ObjectIdentifier(object)] = Weak(object: object)
            }
        }
    }

    func cookies(in storage: HTTPCookieStorage) -> [HTTPCookie] {
        cookies[ObjectIdentifier(storage)]?.cookies ?? []
    }

    func noteLoan(of storage: HTTPCookieStorage) {
        borrowed.withLock { $0[ObjectIdentifier(storage)] = storage }
    }

    /// Removes the cookies that the test has stored outside its sessions, as in `setUp`.
    ///
    /// Each session leaves those for the next one. If they outlived the test, the next `setUp` could store the very
    /// same cookie, which would then be taken for an earlier one.
    package func removeCookiesOfTest() {
        for storage in borrowed.withLock({ Array($0.values) }) {
            let earlier = cookies(in: storage)
            for cookie in storage.cookies ?? [] where !earlier.contains(where: cookie.isSame(as:)) {
                storage.deleteCookie(cookie)
            }
        }
    }

    func hadEntries(in cache: URLCache) -> Bool {
        filledCaches.contains { $0 === cache }
    }
}

extension URLCache {
    var isEmpty: Bool { currentMemoryUsage == 0 && (diskCapacity == 0 || currentDiskUsage == 0) }
}
