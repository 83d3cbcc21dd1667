import CassetteCore
import CassetteDrift
import CassetteEngine

/// Sees what every `JSONDecoder` of the process decodes, so that a test learns the app's models with no line of code.
enum DecoderWatch {
    static let variable: String = "CASSETTE_WATCH_DECODER"

    /// Whether a session with these variables watches the decoder.
    static func isOn(in environment: [String: String]) throws -> Bool {
        switch environment[variable]?.trimmed ?? "" {
        case "0": return false
        case "", "1": return isInstalled
        case let other:
            throw CassetteError(.badInput, "\(variable) is 0 or 1, not '\(other.printable.shortened(to: 40))'")
        }
    }

    #if canImport(FoundationNetworking)
        /// It is set while the probe decodes.
        @TaskLocal private static var probe: Locked<Bool>?

        /// The override is copied into `JSONDecoder`'s table of methods once, and is never taken out again.
        private static let isInstalled: Bool = {
            do {
                try MethodTable.copyOverrides(
                    of: WatchingDecoder.self, into: JSONDecoder.self, unchanged: UnchangedDecoder.self, count: 1)
                let wasSeen = Locked(false)
                _ = try $probe.withValue(wasSeen) { try decodeForProbe(with: JSONDecoder()) }
                if wasSeen.withLock({ $0 }) { return true }
            } catch {}
            Console.note(
                "cannot watch JSONDecoder on this toolchain, so only the models that expect(_:) names are learned")
            return false
        }()

        /// An optimised build would call the method directly if it knew the decoder's class.
        @inline(never) @_optimize(none)
        private static func decodeForProbe(with decoder: JSONDecoder) throws -> [Int] {
            try decoder.decode([Int].self, from: Data("[]".utf8))
        }

        fileprivate static func note(_ type: any Decodable.Type, decoded data: Data, by decoder: JSONDecoder) {
            guard !Model.isOwnDecoding.get() else { return }
            let key = DecodingLog.ModelKey(type: type, strategies: decoder.strategies)
            func note(in session: ReplaySession) {
                session.engine.answering.options.expectations.log?.note(decoded: data, by: key) {
                    Model(type, decoder: decoder.copy)
                }
            }
            if let probe { return probe.withLock { $0 = true } }
            switch SessionRegistry.current {
            case .session(let session, _): note(in: session)
            case .ambiguous(let sessions): sessions.forEach(note)
            case .outside, .probe: break
            }
        }
    #else
        /// On Apple platforms `JSONDecoder` is resilient: an override's call to `super` goes through the table, and would
        /// call itself. No probe can find another way in without the risk of a crash.
        private static let isInstalled: Bool = false
    #endif
}

#if canImport(FoundationNetworking)
    class UnchangedDecoder: JSONDecoder, @unchecked Sendable {}

    /// It is never instantiated. Its method runs on the app's own decoders.
    class WatchingDecoder: JSONDecoder, @unchecked Sendable {
        override func decode<Value: Decodable>(_ type: Value.Type, from data: Data) throws -> Value {
            let value = try super.decode(type, from: data)
            DecoderWatch.note(type, decoded: data, by: self)
            return value
        }
    }

    extension JSONDecoder {
        /// A decoder with the settings that this one has now. The app may change them for its next response.
        fileprivate var copy: JSONDecoder {
            let copy = JSONDecoder()
            copy.keyDecodingStrategy = keyDecodingStrategy
            copy.dateDecodingStrategy = dateDecodingStrategy
            copy.dataDecodingStrategy = dataDecodingStrategy
            copy.nonConformingFloatDecodingStrategy = nonConformingFloatDecodingStrategy
            copy.allowsJSON5 = allowsJSON5
            copy.userInfo = userInfo
            return copy
        }
    }
#endif
