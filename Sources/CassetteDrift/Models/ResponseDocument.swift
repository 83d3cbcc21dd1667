import CassetteCore

/// A piece of JSON that an app decodes by itself: a whole body, or one event or message of a stream.
package struct ResponseDocument {
    package let value: JSONValue
    package let place: FieldPath
    /// It is nil for a whole body.
    package let eventType: String?
    /// The shapes of the response's hidden values, by the names of their placeholders.
    var hiddenShapes: [String: SecretShape] = [:]
}

extension HTTPResponse {
    package var documents: [ResponseDocument] {
        guard headers.isStream || !messages.isEmpty else {
            guard let value = try? JSONValue(parsing: body.bytes) else { return [] }
            return [ResponseDocument(value: value, place: .responseBody, eventType: nil, hiddenShapes: shapes)]
        }
        let parsed = messages.isEmpty ? ParsedBody(of: self) : ParsedBody(messagesOf: self)
        guard let array = parsed.json, let types = parsed.eventTypes(of: array)?.types else { return [] }
        // A text such as `[DONE]` is no JSON, and no model reads it.
        return array.elements.enumerated().filter(\.element.isContainer).map { index, event in
            ResponseDocument(
                value: event, place: parsed.root.appending(.index(index)), eventType: types[index], hiddenShapes: shapes
            )
        }
    }
}

extension SavedModel {
    /// Whether the model was seen to read a document like this one.
    package func applies(to document: ResponseDocument) -> Bool {
        guard let eventType = document.eventType else { return eventTypes == nil }
        return eventTypes?.contains(eventType) == true
    }
}
