import CassetteCore

/// The cookie storages and caches that one session uses. While it does, they hold nothing from before its test.
///
/// The shared ones are borrowed at once. Any other is borrowed when a request first uses it, because until then it may
/// be that of a test which runs in parallel.
final class BorrowedStorages: Sendable {
    /// Several sessions may borrow one storage. The first clears it, and the last gives it back.
    private struct Loan {
        var borrowerCount: Int = 0
        /// All that the storage held when it was borrowed.
        var original: [HTTPCookie] = []
        var setAside: [HTTPCookie] = []
        /// The earlier cookies that had to stay, because a parallel test with no cassette may need them.
        var leftInPlace: [HTTPCookie] = []
    }

    private struct Borrowed {
        var cookieStorages: [HTTPCookieStorage] = []
        var caches: [URLCache] = []
        var isGivenBack: Bool = false
    }

    private static let loans: Locked<[ObjectIdentifier: Loan]> = Locked([:])

    let snapshot: StorageSnapshot
    private let borrowed: Locked<Borrowed> = Locked(Borrowed())

    init(since snapshot: StorageSnapshot) {
        self.snapshot = snapshot
        borrow(HTTPCookieStorage.shared, URLCache.shared)
    }

    func borrow(_ cookieStorage: HTTPCookieStorage?, _ cache: URLCache?) {
        borrowed.withLock { borrowed in
            guard !borrowed.isGivenBack else { return }
            if let cookieStorage, !borrowed.cookieStorages.contains(where: { $0 === cookieStorage }) {
                borrowed.cookieStorages.append(cookieStorage)
                snapshot.noteLoan(of: cookieStorage)
                Self.beginLoan(of: cookieStorage) { loan in setAsideEarlierCookies(of: cookieStorage, in: &loan) }
            }
            if let cache, !borrowed.caches.contains(where: { $0 === cache }) {
                borrowed.caches.append(cache)
                Self.beginLoan(of: cache) { _ in
                    if snapshot.hadEntries(in: cache) { cache.removeAllCachedResponses() }
                }
            }
        }
    }

    /// Removes what the test has stored, and puts the earlier cookies back.
    func giveBack() {
        let last = borrowed.withLock { borrowed in
            defer { borrowed = Borrowed(isGivenBack: true) }
            return borrowed
        }
        for storage in last.cookieStorages {
            Self.endLoan(of: storage) { loan in
                for cookie in storage.cookies ?? [] where !cookie.mayServeParallelTest { storage.deleteCookie(cookie) }
                let removed = loan.original.filter { !$0.mayServeParallelTest }
                for cookie in loan.setAside + removed { storage.setCookie(cookie) }
            }
        }
        for cache in last.caches {
            Self.endLoan(of: cache) { _ in
                if !cache.isEmpty { cache.removeAllCachedResponses() }
            }
        }
    }

    /// Takes the cookies from before the test out of a request's header. On Linux, Foundation has attached them before
    /// we could set them aside.
    func removeEarlierCookies(from headers: inout Headers, storedIn storage: HTTPCookieStorage?) {
        guard let storage, let header = headers["Cookie"],
            let loan = Self.loans.withLock({ $0[ObjectIdentifier(storage)] })
        else { return }
        var earlier = Set((loan.setAside + loan.leftInPlace).map(\.pair))
        guard !earlier.isEmpty else { return }
        for cookie in storage.cookies ?? [] where !loan.leftInPlace.contains(where: cookie.isSame(as:)) {
            earlier.remove(cookie.pair)
        }
        let kept = header.components(separatedBy: "; ").filter { !earlier.contains($0) }
        headers["Cookie"] = kept.isEmpty ? nil : kept.joined(separator: "; ")
    }

    private func setAsideEarlierCookies(of storage: HTTPCookieStorage, in loan: inout Loan) {
        loan.original = storage.cookies ?? []
        let earlier = snapshot.cookies(in: storage)
        for cookie in loan.original where earlier.contains(where: cookie.isSame(as:)) {
            if cookie.mayServeParallelTest {
                loan.leftInPlace.append(cookie)
            } else {
                loan.setAside.append(cookie)
                storage.deleteCookie(cookie)
            }
        }
    }

    private static func beginLoan(of object: AnyObject, ifFirst clear: (inout Loan) -> Void) {
        loans.withLock { loans in
            var loan = loans[ObjectIdentifier(object)] ?? Loan()
            if loan.borrowerCount == 0 { clear(&loan) }
            loan.borrowerCount += 1
            loans[ObjectIdentifier(object)] = loan
        }
    }

    private static func endLoan(of object: AnyObject, ifLast restore: (Loan) -> Void) {
        loans.withLock { loans in
            loans[ObjectIdentifier(object)]?.borrowerCount -= 1
            guard let loan = loans[ObjectIdentifier(object)], loan.borrowerCount == 0 else { return }
            loans[ObjectIdentifier(object)] = nil
            restore(loan)
        }
    }
}

extension HTTPCookie {
    /// A storage holds at most one cookie with this name, domain and path (RFC 6265, section 5.3).
    var key: [String] { [name, domain, path] }

    /// The cookie as a request carries it.
    var pair: String { "\(name)=\(value)" }

    /// A cookie that was made again, even with the same value, is another one.
    func isSame(as other: HTTPCookie) -> Bool {
        let created = HTTPCookiePropertyKey("Created")
        return key == other.key && value == other.value
            && properties?[created] as? Double == other.properties?[created] as? Double
    }

    fileprivate var mayServeParallelTest: Bool {
        let suffix = domain.hasPrefix(".") ? domain : "." + domain
        return Permits.hostsOfParallelTests.contains { ("." + $0).hasSuffix(suffix) }
    }
}
