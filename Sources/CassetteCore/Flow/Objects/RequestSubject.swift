/// What a request is about: a kind of thing, and the collection that holds it.
struct RequestSubject {
    /// How sure it is that a request made the thing that its answer describes.
    enum Creation {
        /// It reads, looks something up, changes something that exists, or failed.
        case none
        /// It is a POST to a noun, such as `/user`. That is a create only if a later request takes the id for a user's.
        case possible
        /// It is a POST to a collection, or it has a verb such as `create`.
        case likely
        /// The API answered 201.
        case certain
    }

    let url: HTTPURL
    /// Such as `issue` for `/projects/1/issues/7`, and for the operation `closeIssue`.
    let kind: String?
    /// The segments of the path up to the one that names the kind.
    let collection: [Bytes]?
    private let method: String
    /// The name of the operation, or else the last segment of the path.
    private let action: String
    private let hasOperation: Bool

    init(_ request: HTTPRequest) {
        url = request.url
        method = request.method
        let segments = Self.segments(of: request.url.path)
        let operation = GraphQLOperation(request)?.firstField ?? Operation(request)?.name
        hasOperation = operation != nil
        action = operation ?? segments.last?.string ?? ""
        if let operation {
            kind = NameMeaning.kind(namedBy: operation)
            collection = nil
        } else if let last = segments.lastIndex(where: { NameMeaning.kind(namedBy: $0.string) != nil }) {
            kind = NameMeaning.kind(namedBy: segments[last].string)
            collection = Array(segments[...last])
        } else {
            kind = nil
            collection = nil
        }
    }

    static func segments(of path: Bytes) -> [Bytes] {
        path.ranges(separatedBy: .slash).filter { !$0.isEmpty }.map(path.slice)
    }

    /// - Parameter status: The status that this request got. The request must be an unsafe one.
    func creation(answeredWith status: Int) -> Creation {
        let words = NameMeaning.words(of: action)
        let mayLookUp = (words + NameMeaning.words(of: url.path.string)).contains(where: NameMeaning.lookingUp.contains)
        guard status < 400, method != "DELETE", !mayLookUp else { return .none }
        if status == 201 { return .certain }
        if words.contains(where: NameMeaning.creating.contains) { return .likely }
        guard method == "POST", !hasOperation, !words.contains(where: NameMeaning.changing.contains),
            NameMeaning.kind(namedBy: action) != nil
        else { return .none }
        return action.hasSuffix("s") || status == 202 ? .likely : .possible
    }
}
