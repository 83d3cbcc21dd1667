import CassetteCore

/// Chooses the recording for a request, by its match key and then by all that the conversation so far demands.
extension OpenCassette {
    /// An answer plays again this often while the next one waits for a write. After that, the client is taken to poll
    /// for a write that it will never send.
    static let mostHolds: Int = 25
    /// After so many, each is delayed, so that a write from another thread has some seconds to come.
    static let promptHolds: Int = 5
    static let holdMilliseconds: Int = 100

    /// The recording that answers a request, which then counts as played.
    /// - Parameter hasRivals: Whether other cassettes have been asked too.
    func take(_ request: HTTPRequest, hasRivals: Bool) -> (index: Int, check: RequestCheck)? {
        choosing.withLock { repeated in
            // Among several cassettes a request is ranked too, and that is not kept.
            let before = hasRivals ? nil : revision
            if let before, let known = repeated.choice(for: request, at: before) { return known }
            guard let (match, check, isHeld) = search(for: request, hasRivals: hasRivals, using: matcher.take) else {
                return nil
            }
            let isAllowed = state.withLock { state in
                if isHeld, !repeatsAlways { state.holdCounts[match.index, default: 0] += 1 }
                if isHeld, state.holdCounts[match.index, default: 0] > Self.mostHolds { return false }
                state.holdClient(to: check)
                return true
            }
            guard isAllowed else { return nil }
            if match.isRepeat, let before, before == revision {
                repeated.add(
                    match.index, check: check, for: request, like: matcher.interactions[match.index].request, at: before
                )
            }
            return (match.index, check)
        }
    }

    /// Holds the client to the values that it has sent in a request which was matched in another way than by `take`.
    package func bindValues(of check: RequestCheck) {
        state.withLock { $0.holdClient(to: check) }
    }

    /// The recording that `take` would choose among several cassettes, and how well it fits.
    func peek(_ request: HTTPRequest) -> RequestMatcher.Match? {
        search(for: request, hasRivals: true, using: matcher.peek)?.match
    }

    /// Compares a request with a recording in all that their match keys leave out.
    /// - Parameter rules: Those that are being learned, if any.
    package func check(_ request: HTTPRequest, against index: Int, rules: Rules? = nil) -> RequestCheck {
        var linkedValues: [Bytes] = []
        let restored = restoring(request, linkedValues: &linkedValues)
        let expectation = rules.map { expected.expectation(at: index, rules: $0) }
        var found = check(
            request, restored: restored, against: index, expecting: expectation, isPlayed: matcher.playedFlags)
        if let replaced = replacedValue(in: request) { found.objections.insert(replaced, at: 0) }
        return found
    }

    /// Whether a live value is the very one that its placeholder hides. It is nil if that cannot be told.
    func recognises(_ value: SentValue) -> Bool? {
        guard value.kind == .secret, !Placeholder.occurs(in: value.live) else { return nil }
        let name = value.recorded.string
        if let named = options.secrets.values[name] {
            // In a refresh, a test may send a dummy for the named secret to replace.
            return named == value.live ? true : options.mode == .replay ? false : nil
        }
        return hashes.value[name]?.fits(value.live) == true ? true : nil
    }

    /// Takes note of a request that a stub or a rule has answered, so that no read waits for its recording.
    func noteStubbed(_ request: HTTPRequest) {
        let route = Route(of: request).general(.generated)
        state.withLock { _ = $0.conversation.stubbedRoutes.insert(route) }
    }

    private var repeatsAlways: Bool { matcher.rules[.repeat].first?.choice == "always" }

    private func search(
        for request: HTTPRequest, hasRivals: Bool,
        using find: (HTTPRequest, RequestMatcher.Policy) -> RequestMatcher.Match?
    ) -> (match: RequestMatcher.Match, check: RequestCheck, isHeld: Bool)? {
        var policy = RequestMatcher.Policy.replay
        policy.hasRivals = hasRivals
        policy.now = options.clock()
        var restored: HTTPRequest?
        if hasBindings {
            guard replacedValue(in: request) == nil else { return nil }
            restored = restoring(request, linkedValues: &policy.linkedValues)
        }
        var checks: [(index: Int, check: RequestCheck)] = []
        var hasEarly = false
        policy.fit = { [self] index, isPlayed in
            if !isPlayed[index], expected[index].place.isOutdated(isPlayed: isPlayed) { return .outdated }
            let found = check(request, restored: restored, against: index, expecting: nil, isPlayed: isPlayed)
            let fit = fit(of: found)
            if case .early = fit { hasEarly = true }
            checks.append((index, found))
            return fit
        }
        var match = restored.flatMap { find($0, policy) }
        if match == nil {
            // The request may hold a linked value by chance, in a place where its recording has that very value.
            policy.linkedValues = []
            match = find(request, policy)
        }
        guard let match, let check = checks.last(where: { $0.index == match.index })?.check else { return nil }
        return (match, check, match.isRepeat && hasEarly)
    }

    private func check(
        _ request: HTTPRequest, restored: HTTPRequest?, against index: Int, expecting: ExpectedRequest?,
        isPlayed: [Bool]
    ) -> RequestCheck {
        let (usual, place) = expected[index]
        var check = (expecting ?? usual).check(request, restored: restored, now: options.clock())
        state.withLock { state in
            let conversation = state.conversation
            conversation.demandIssuedTokens(in: &check) { recognises($0) == true }
            if !check.objections.isEmpty { check.objections.removeAll(where: isForCookieNotYetSet) }
            check.demandConsistency(with: conversation.bindings, isRepeat: isPlayed[index])
            let recording = matcher.interactions[index]
            if let objection = conversation.objection(toVerifierOf: request, for: recording, rules: matcher.rules) {
                check.objections.append(objection)
            }
            for write in place.precedingWrites where !isPlayed[write] && !isPlayed[index] {
                let request = matcher.interactions[write].request
                guard !conversation.stubbedRoutes.contains(Route(of: request).general(.generated)) else { continue }
                check.objections.append(
                    Objection(field: FieldPath(.request, .all), kind: .beforeWrite(title: request.title)))
                break
            }
        }
        return check
    }

    /// A client that loads things in parallel may send a request before the answer that sets such a cookie.
    private func isForCookieNotYetSet(_ objection: Objection) -> Bool {
        guard objection.field.part == .cookie, objection.kind == .otherHeader, objection.live == nil,
            !SecretNames.isSessionCookie(objection.field.name ?? ""),
            let name = objection.recorded.flatMap(Placeholder.whole)?.name
        else { return false }
        return flow.trace(ofPlaceholder: name)?.origin != .client
    }

    private func fit(of check: RequestCheck) -> RequestMatcher.Fit {
        if check.objections.count == 1, case .beforeWrite = check.objections[0].kind { return .early }
        guard check.objections.isEmpty else {
            return check.objections.allSatisfy(\.isAboutHeldValue) ? .stale : .refused
        }
        var recognised = 0
        var contradicted = 0
        for value in check.values {
            guard let isSame = recognises(value) else { continue }
            if isSame { recognised += 1 } else { contradicted += 1 }
        }
        return .fits(recognised: recognised, contradicted: contradicted)
    }

    /// Finds a field that counts in matching, and still has a recorded value for which the client has sent a new one.
    private func replacedValue(in request: HTTPRequest) -> Objection? {
        let route = Route(of: request)
        let current = state.withLock { state in
            let bindings = state.conversation.bindings
            // Each request on one route makes up a new value. And one value may stand for another by chance.
            return bindings.translate(request, to: .live, url: request.url) { binding in
                binding.scope != .jsonRPCID && binding.isMadeUp(outside: route) && binding.live != binding.recorded
                    && bindings.bindings(of: binding.recorded, on: .live).isEmpty
            }
        }
        guard let current else { return nil }
        let mismatches = MatchKey(request, rules: matcher.rules).mismatches(
            with: MatchKey(current, rules: matcher.rules))
        return mismatches.first.map { Objection(field: $0.field, kind: .replaced) }
    }
}
