import CassetteCore
import CassetteDrift
import CassetteEngine

/// Another answer that the API may give, and that the app's models accept. `forEachVariation` runs a test body once for
/// each.
public struct Variation: Hashable, Sendable, CustomStringConvertible {
    /// The name, such as `GET /coins/* response.body.logo is null`.
    public let description: String
}

/// The variations that one `forEachVariation` runs.
package struct VariationPlan: Sendable {
    private static let variable: String = "CASSETTE_VARIATION"

    private let chosen: [ResponseVariation]

    package init(
        of predicate: RequestPredicate, over name: String, rules: [ReplayRule], limit: Int, file: String,
        turn: Turn = .immediate(), note: (String) -> Void = Console.note
    ) throws {
        var settings = Settings(.named(name), rules: rules, sourceFile: file, environment: Settings.replayOnly)
        settings.addsUp = false
        let session = try ReplaySession(settings, turn: turn)
        let matches = session.test(for: predicate)
        let interactions = session.engine.cassettes.files.flatMap(\.cassette.interactions).filter {
            matches($0.request)
        }
        let found = ResponseVariation.all(of: interactions)
        let all = found.filter { session.redacted($0.name) == $0.name }
        let hiddenNames = found.map(\.name).filter { session.redacted($0) != $0 }.map { session.redacted($0) }
        let text = session.redacted(predicate.text)

        if let error = session.conclude(succeeded: true) { throw error }
        guard interactions.contains(where: { !$0.models.isEmpty }) else {
            throw ReplayError(
                .modelMismatch,
                "the cassette \(name) has no saved model of a response to \(text), so there is nothing to vary. "
                    + "Run a test that reads it with CASSETTE_LEARN=1")
        }

        if !hiddenNames.isEmpty {
            note("left out \(counted(hiddenNames.count, "variation")) with a secret in the name:" + listed(hiddenNames))
        }
        if all.isEmpty {
            note(
                "the responses to \(text) in the cassette \(name) have no variation to try, so the test's body did not run"
            )
        }
        chosen = try Self.choose(among: all, limit: limit, only: settings.environment[Self.variable] ?? "", note: note)
    }

    /// Each variation, with the reply that give it.
    package var runs: [(variation: Variation, reply: StubFailure)] {
        chosen.map { variation in
            let reply = StubReply.recorded.wrapping { answer, call in
                guard variation.concerns(call.request) else { return answer }
                return answer.changingResponse { recorded in
                    var changed = recorded
                    changed.response = variation.applied(to: recorded.response) ?? recorded.response
                    return .reply(changed)
                }
            }
            return (Variation(description: variation.name), StubFailure(variation.name, reply))
        }
    }

    /// Prints the name before the body runs, since a trap would leave no other way to tell.
    package func announce(_ variation: Variation) {
        Console.note("trying \(Self.variable)=\(variation.description.shellQuoted)")
    }

    private static func choose(among all: [ResponseVariation], limit: Int, only name: String, note: (String) -> Void)
        throws
        -> [ResponseVariation]
    {
        guard limit > 0 else { throw ReplayError(.invalidUse, "the limit of forEachVariation must be at least 1") }
        guard name.isEmpty else {
            let named = all.filter { $0.name == name }
            // The variable holds for every test of the run, and most have other variations.
            if named.isEmpty {
                note("\(variable) names none of this test's \(counted(all.count, "variation")), so it ran none")
            }
            return named
        }
        if all.count > limit {
            let names = all.dropFirst(limit).map(\.name)
            note("left out \(counted(names.count, "variation")) past the limit of \(grouped(limit)):" + listed(names))
        }
        return Array(all.prefix(limit))
    }
}
