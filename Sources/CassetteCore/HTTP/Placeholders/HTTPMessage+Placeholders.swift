extension HTTPMessage {
    var placeholderNames: Set<String> {
        var names: Set<String> = []
        var searched = self
        // Restoring the layout of stored JSON takes longer than seeing that it has no placeholder.
        if case .json(let tokens, _) = body.storage, !Placeholder.occurs(in: tokens) { searched.body = Body() }
        _ = searched.containsText { text in
            names.formUnion(Placeholder.all(in: text).map(\.name))
            return false
        }
        return names
    }
}

extension HTTPRequest {
    /// The request with a placeholder for each whole value that `name` gives a name to.
    package func withPlaceholders(named name: (FieldPath, Bytes) -> String?) -> HTTPRequest {
        rewritingFieldValues { leaf in
            name(leaf.field, leaf.value).map {
                leaf.splice(Placeholder.text(Words.placeholderName($0)))
            }
        } ?? self
    }
}

extension HTTPRequest {
    var withAnonymousPlaceholders: HTTPRequest {
        rewritingText { text, _ in
            Placeholder.all(in: text).map { Splice($0.range, with: Placeholder.text(Placeholder.anyName)) }
        }
            ?? self
    }
}
