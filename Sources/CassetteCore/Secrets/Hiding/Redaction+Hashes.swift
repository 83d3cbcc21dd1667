extension Redaction {
    /// Gives a hash to each hidden value that replay must recognise. That is one which alone tells two requests apart,
    /// or which the API listed and a later request carries outside a credential header, since the client may have known it.
    static func addHashes(to interactions: inout [Interaction], hidden: [HiddenValue], secrets: SecretSet) {
        let inRequests = hidden.filter { $0.field.side == .request }
        // Most runs send one key of the client's own, which tells no requests apart.
        guard let first = inRequests.first,
            secrets.all[first.secret].field?.side == .response
                || inRequests.contains(where: { $0.secret != first.secret })
        else { return }
        let sent = inRequests.filter { !interactions[$0.interaction].request.hasSignature(in: $0.field) }
        let telling = tellingSecrets(among: sent, in: interactions)
        for value in sent {
            let secret = secrets.all[value.secret]
            let isCredentialHeader =
                value.field.part == .header && SecretNames.verdict(forName: value.field.name ?? "") != .plain
            let isListed = secret.field?.side == .response && !isCredentialHeader && value.field.part != .cookie
            let tellsApart =
                secret.field?.side == .request && value.field.part != .cookie && telling.contains(value.secret)
            // People choose passwords, so even a long one may be guessed.
            guard isListed || tellsApart, !secret.isSignature, !secret.isPersonal,
                !SecretNames.endsInPassword(secret.name),
                let name = secret.placeholder,
                let hash = SecretHash(of: secret.value, place: interactions[value.interaction].request.url.path)
            else { continue }
            interactions[value.interaction].hashes[name] = hash
        }
    }

    /// The secrets that some of the requests with one method, URL and body have, and others have not.
    private static func tellingSecrets(among sent: [HiddenValue], in interactions: [Interaction]) -> Set<Int> {
        let secretsByInteraction = Dictionary(grouping: sent, by: \.interaction).mapValues { Set($0.map(\.secret)) }
        guard Set(secretsByInteraction.values).count > 1 else { return [] }
        let groups = Dictionary(grouping: secretsByInteraction) { index, _ in
            let request = interactions[index].request
            return [Bytes(request.method), request.url.text, request.body.bytes].map(Placeholder.anonymous)
        }
        var telling: Set<Int> = []
        for group in groups.values where group.count > 1 {
            let common = group.reduce(group[0].value) { $0.intersection($1.value) }
            for (_, own) in group { telling.formUnion(own.subtracting(common)) }
        }
        return telling
    }
}
