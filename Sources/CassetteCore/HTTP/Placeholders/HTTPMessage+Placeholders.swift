extension HTTPMessage {
    package var placeholderNames: Set<String> {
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

    /// The message with values in place of its placeholders, each with the escapes that its place needs.
    /// - Parameter value: Gives the whole of a JWT, and not only its signature.
    package func fillingPlaceholders(onlyInBase64: Bool = false, with value: (String) -> Bytes?) -> Self? {
        let isHTML = headers.mediaType?.includes("html") == true
        func filled(_ text: Bytes, isMarkup: Bool, isUnwrapped: Bool = false) -> Bytes? {
            let plain = isUnwrapped || !onlyInBase64 ? Placeholder.all(in: text) : []
            var splices = plain.compactMap { placeholder -> Splice? in
                guard let filling = value(placeholder.name) else { return nil }
                return Splice(placeholder.range, with: isMarkup ? XMLText.escape(filling) : filling)
            }
            // The claims of a JWT that is filled whole are gone.
            for (range, decoded) in Placeholder.wrapped(in: text)
            where !splices.contains(where: { $0.range.overlaps(range) }) {
                guard let inner = filled(decoded, isMarkup: false, isUnwrapped: true) else { continue }
                let isClaims = text.hasPrefix(".", at: range.upperBound)
                splices.append(
                    Splice(
                        range, with: isClaims ? inner.base64URLEncoded : inner.base64Encoded(like: text.slice(range))))
            }
            return splices.isEmpty ? nil : text.applying(splices)
        }
        return rewritingFieldValues(withLiterals: false) { leaf in
            // Bytes of an unknown format may state their lengths, so a response keeps its placeholders there.
            guard !leaf.holdsDocument, Self.side == .request || !leaf.spelling.holdsUnknownBytes else { return nil }
            let text = leaf.value

            let isPage = isHTML && leaf.field.part == .body && leaf.field.steps.isEmpty
            return filled(text, isMarkup: isPage).map(leaf.splice)
        }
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
    package var withAnonymousPlaceholders: HTTPRequest {
        rewritingText { text, _ in
            Placeholder.all(in: text).map { Splice($0.range, with: Placeholder.text(Placeholder.anyName)) }
        }
            ?? self
    }
}
