import CassetteCore
import CassetteDrift
import CassetteEngine

/// The recordings that show a state which a refresh cannot bring about again. Only their shape is checked.
struct TransientRecordings {
    struct State {
        /// The live answer need only have the shape of one of these.
        let answers: [Interaction]
        let cause: RefreshReason
    }

    private(set) var byIndex: [Int: State] = [:]

    /// Finds the requests that were recorded several times with differing responses, as in polling.
    init(_ interactions: [Interaction], rules: Rules, secrets: SecretSet) {
        let identities = interactions.mapInParallel { interaction in
            // Conversations that open alike are told apart by what the client says in them.
            let request = interaction.request
            return ([request] + request.messages.map { $0.asRequest(in: request) }).map {
                RequestIdentity($0, rules: rules)
            }
        }
        let groups = Dictionary(grouping: interactions.indices) { identities[$0] }
        for indices in groups.values where indices.count > 1 {
            let answers = indices.map { secrets.redact(interactions[$0]) }
            guard answers.contains(where: { !Comparison(old: answers[0], new: $0, rules: rules).differences.isEmpty })
            else { continue }
            // To bound the work, only the first and last responses of a long series are compared. They usually show all
            // of its shapes.
            let ends = answers.count > 8 ? Array(answers.prefix(4) + answers.suffix(4)) : answers
            for (index, answer) in zip(indices, answers) {
                byIndex[index] = State(answers: [answer] + ends, cause: .differingAnswers)
            }
        }
    }
}
