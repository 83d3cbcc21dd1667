/// What a request is about: a kind of thing, and the collection that holds it.
package struct RequestSubject {
    /// How sure it is that a request made the thing that its answer describes.
    package enum Creation {
        /// It reads, looks something up, changes something that exists, or failed.
        case none
        /// It is a POST to a noun, such as `/user`.
        case possible
        /// It is a POST to a collection, or it has a verb such as `create`.
        case likely
        /// The API answered 201.
        case certain
    }

    let url: HTTPURL
    let route: Route
    /// Such as `issue` for `/projects/1/issues/7`, and for the operation `closeIssue`.
    let kind: String?
    /// The segments of the path up to the one that names the kind.
    let collection: [Bytes]?
    /// The name of the operation, or else the last segment of the path.
    private let action: String
    private let hasOperation: Bool
    /// The words of the action. They include a query that is one bare word, as S3's `?uploads` is.
    private let actionWords: [String]

    package init(_ request: HTTPRequest) {
        url = request.url
        route = Route(of: request)
        let segments = Route.segments(of: request.url.path)
        let operation = GraphQLOperation(request)?.firstField ?? Operation(request)?.name
        hasOperation = operation != nil
        action = operation ?? segments.last?.string ?? ""
        var bareQuery = ""
        if let query = request.url.query, query.allSatisfy(\.isLetter) { bareQuery = query.string }
        actionWords = NameMeaning.words(of: action + " " + bareQuery)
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

    var isUpdate: Bool { route.method == "PUT" || route.method == "PATCH" }
    /// Whether it stores a value under a key that it names.
    package var isPut: Bool { route.method == "PUT" || actionWords.first == "put" }
    package var isDelete: Bool { route.method == "DELETE" || actionWords.contains("delete") }
    package var hasChangingVerb: Bool { actionWords.contains(where: ObjectWords.changing.contains) }

    /// Whether it has a verb that always makes a thing. `add` may also put an old thing into another.
    var hasMakingVerb: Bool { actionWords.contains { $0 != "add" && ObjectWords.creating.contains($0) } }

    /// Whether it is like `/cart/add` or `addToCart`, and not like `/users/add` or `addUser`.
    var addsToOneThing: Bool {
        guard actionWords == ["add"], let noun = collection?.last else {
            return actionWords.starts(with: ["add", "to"])
        }
        return !NameMeaning.isPlural(noun.string)
    }

    /// Whether it asks for a credential, as `/login` and `/oauth/token` do.
    package var isLogin: Bool {
        let isAboutRecord = isUpdate || isDelete || hasChangingVerb
        return !isAboutRecord && ObjectWords.logins.ends(action)
    }

    /// - Parameter status: The status that this request got. The request must be an unsafe one.
    package func creation(answeredWith status: Int) -> Creation {
        guard status < 400, route.method != "DELETE" else { return .none }
        let words = Words.split(action) + Words.split(url.path.string)
        if words.contains(where: ObjectWords.lookingUp.contains) { return .none }
        if words.map(Words.singular).contains(where: ObjectWords.lookingUp.contains) {
            // `/filters` may be a collection and `/details` a lookup, and some APIs answer every POST with 201.
            return status == 201 ? .possible : .none
        }
        if status == 201 { return .certain }
        if actionWords.contains(where: ObjectWords.creating.contains) { return .likely }
        guard route.method == "POST", !hasOperation, !hasChangingVerb, NameMeaning.kind(namedBy: action) != nil else {
            return .none
        }
        return NameMeaning.isPlural(action) || status == 202 ? .likely : .possible
    }
}
