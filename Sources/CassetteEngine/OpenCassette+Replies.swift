import CassetteCore

extension OpenCassette {
    /// The recorded response as it is to be served now, or nil if there is none.
    func reply(of index: Int) -> Reply? {
        let now = options.clock()
        let ready: Reply? = state.withLock { state in
            guard var (reply, second) = state.ready[index] else { return nil }
            if second != now {
                reply.date(at: now)
                second = now
                state.ready[index] = (reply, second)
            }
            return reply
        }
        return ready ?? prepare(index, now: now)
    }

    private func prepare(_ index: Int, now: Int) -> Reply? {
        let recording = matcher.interactions[index]
        guard var recorded = recording.response else { return nil }
        recorded.body = recorded.body.loaded
        recorded = matcher.rules.typed(recorded, of: recording.request)
        let names = recorded.placeholderNames
        // An older release redacted bodies and left their checksums as they were.
        if !names.isEmpty, Placeholder.occurs(in: recorded.body.bytes) { recorded.removeStaleChecksums() }
        let moved = recorded.movingExpiry(to: now, hasPlaceholders: !names.isEmpty)
        var response = moved ?? recorded
        let clientsOwn = names.filter { name in
            let trace = flow.trace(ofPlaceholder: name)
            return trace?.origin == .client || hashes.value[name] != nil
                || standIns.fakes.contains(name) && trace?.firstSent != nil
        }
        if !clientsOwn.isEmpty { response = response.fillingPlaceholders(with: secretSentByClient) ?? response }
        var reply = Reply(standIns.serving(response), failure: recording.error.map { .simulated($0) })
        reply.isTimed = options.isTimed
        reply.delayMilliseconds = recording.milliseconds ?? 0
        reply.date(at: now)
        state.withLock { state in
            if let moved {
                state.conversation.bindings.bindTimes(of: recorded, movedIn: moved, url: recording.request.url)
            }
            guard state.wasPlayed[index] else {
                state.wasPlayed[index] = true
                let issued = flow.handedOut(among: names.filter(mustComeBack), at: .response(index))
                // Even adding nothing would raise the revision.
                if !issued.isEmpty { state.conversation.issuedCredentials.formUnion(issued) }
                return
            }
            // A reply with expiry times or the client's secrets is right only at this moment, so it is not kept.
            guard moved == nil, clientsOwn.isEmpty else { return }
            reply.knownWireHeaders = reply.wireHeaders(answering: recording.request.method)
            if let neighbour = state.ready[index - 1]?.reply { reply.shareHeaders(with: neighbour) }
            state.ready[index] = (reply, now)
        }
        return reply
    }

    /// Whether a request that was recorded with a value from the API must carry its stand-in. It need not if the client
    /// may have known the value, and nothing would recognise it.
    private func mustComeBack(_ name: String) -> Bool {
        if options.secrets.values[name] != nil || standIns.unrecognisable.contains(name)
            || standIns.fakes.contains(name)
        {
            return false
        }
        return !name.hasPrefix(Secret.doubtPrefix) || hashes.value[name] != nil
    }

    /// The fields of the played responses that were hidden on doubt or as personal data.
    var servedGuesses: [FieldPath] {
        var fields: [FieldPath] = []
        for (recording, isPlayed) in zip(matcher.interactions, matcher.playedFlags) where isPlayed {
            guard let response = matcher.rules.typed(recording).response else { continue }
            let guesses = response.shapes.keys.filter {
                $0.hasPrefix(Secret.doubtPrefix) || standIns.fakes.contains($0)
            }
            guard !guesses.isEmpty else { continue }
            let redact = SecretRules(matcher.rules, for: recording.request).redact
            response.forEachFieldValue(withLiterals: false) { leaf in
                guard !leaf.holdsDocument, !redact.covers(leaf.field) else { return }
                if Placeholder.all(in: leaf.value).contains(where: { guesses.contains($0.name) }) {
                    fields.append(leaf.field.anyElement)
                }
            }
        }
        return fields.distinct(by: \.self)
    }

    package var secretsSentByClient: [(name: String, value: Bytes)] {
        let names = state.withLock { $0.conversation.bindings.sentSecretNames }
        return names.sorted().compactMap { name in secretSentByClient(named: name).map { (name, $0) } }
    }

    /// What the client has sent for a placeholder, unless that is only its guess at a value of the API's.
    func secretSentByClient(named name: String) -> Bytes? {
        guard let live = state.withLock({ $0.conversation.bindings.sentSecret(named: name) }) else { return nil }
        let isOwn =
            flow.trace(ofPlaceholder: name)?.origin == .client || hashes.value[name]?.fits(live) == true
            || standIns.fakes.contains(name)
        return isOwn ? live : nil
    }
}

extension Bindings {
    /// Binds the expiry times that replay has moved, so that a client may send them back.
    fileprivate mutating func bindTimes(of recorded: HTTPResponse, movedIn moved: HTTPResponse, url: HTTPURL) {
        func times(in response: HTTPResponse) -> [Bytes] {
            LinkableValue.all(in: response, url: url) { Timestamp.whole($0.value) != nil }.map(\.value)
        }
        limitGrowth()
        for (old, new) in zip(times(in: recorded), times(in: moved)) where old != new {
            bind(Binding(recorded: old, live: new, scope: .anywhere, cause: .moved), onlyTo: .recorded)
        }
    }
}
