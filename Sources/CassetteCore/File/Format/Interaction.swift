/// One request and its outcome. That is a response, a transport error, or a response that then broke off.
///
/// Interactions are large and are passed around a lot, so copies share their storage until one of them is changed.
/// The properties are lent with `_read` and `_modify`, where `get` and `set` would copy them.
package struct Interaction: Sendable {
    private struct Fields: Equatable {
        var request: HTTPRequest
        var response: HTTPResponse?
        var error: TransportError?
        var milliseconds: Int?
        var isOpen: Bool = false
        var pace: [BodyPiece] = []
        var isPinned: Bool
        var note: String?
        var models: [String: SavedModel] = [:]
        var hashes: [String: SecretHash] = [:]
    }

    /// It is changed only while a single interaction has it. The compiler checks the accesses to that interaction.
    private final class Storage: @unchecked Sendable {
        @exclusivity(unchecked) var fields: Fields

        init(_ fields: Fields) {
            self.fields = fields
        }
    }

    private var storage: Storage
    /// Its place in the file it was read from. That text is written back as long as nothing is changed.
    package internal(set) var source: JSONValue?

    package init(
        request: HTTPRequest, response: HTTPResponse?, error: TransportError? = nil, milliseconds: Int? = nil,
        isPinned: Bool = false, note: String? = nil
    ) {
        storage = Storage(
            Fields(
                request: request, response: response, error: error, milliseconds: milliseconds, isPinned: isPinned,
                note: note))
    }

    package var request: HTTPRequest {
        _read { yield storage.fields.request }
        _modify { yield &storageToChange().fields.request }
    }

    package var response: HTTPResponse? {
        _read { yield storage.fields.response }
        _modify { yield &storageToChange().fields.response }
    }

    package var error: TransportError? {
        _read { yield storage.fields.error }
        _modify { yield &storageToChange().fields.error }
    }

    /// The time until the response head arrived.
    package var milliseconds: Int? {
        _read { yield storage.fields.milliseconds }
        _modify { yield &storageToChange().fields.milliseconds }
    }

    /// Whether the API had not finished when the client left or the recording ended. With a response, its stream was
    /// still open. Without one, the request was cancelled.
    package var isOpen: Bool {
        _read { yield storage.fields.isOpen }
        _modify { yield &storageToChange().fields.isOpen }
    }

    /// How a slow body that is no stream of events arrived. It is empty for most.
    package var pace: [BodyPiece] {
        _read { yield storage.fields.pace }
        _modify { yield &storageToChange().fields.pace }
    }

    package var isPinned: Bool {
        _read { yield storage.fields.isPinned }
        _modify { yield &storageToChange().fields.isPinned }
    }

    package var note: String? {
        _read { yield storage.fields.note }
        _modify { yield &storageToChange().fields.note }
    }

    /// What each of the app's models reads of the response, by the model's name.
    package var models: [String: SavedModel] {
        _read { yield storage.fields.models }
        _modify { yield &storageToChange().fields.models }
    }

    /// The hashes by which replay recognises the request's hidden values, by the names of their placeholders.
    package var hashes: [String: SecretHash] {
        _read { yield storage.fields.hashes }
        _modify { yield &storageToChange().fields.hashes }
    }

    /// Whether it is new, or differs from the text that it was read from.
    package var isModified: Bool { source == nil }

    /// The exact route of its request, with the operation.
    package var route: Route { Route(withOperationOf: request) }

    /// The outcome in words, such as "200", "timeout" or "200, then connectionLost".
    package var outcome: String {
        guard response != nil || error != nil else { return "cancelled" }
        if let response, error == nil, response.grpcError == nil { return String(response.status) }
        return [response.map { String($0.status) }, response?.grpcError?.description, error?.rawValue].compactMap { $0 }
            .joined(separator: ", then ")
    }

    private mutating func storageToChange() -> Storage {
        source = nil
        if !isKnownUniquelyReferenced(&storage) { storage = Storage(storage.fields) }
        return storage
    }
}

extension Interaction: Equatable {
    package static func == (left: Interaction, right: Interaction) -> Bool {
        left.storage.fields == right.storage.fields
    }
}
