/// The values of the last message in which the search found nothing, by their order in it.
///
/// A client sends the same headers with each request, and the answers of one route repeat many values. What is found in
/// a value depends only on the value, its field and the context, so an equal one needs no second search.
final class PlainValues {
    /// All that counts in the search of a value, apart from the value and the rules.
    private struct Setting: Equatable {
        let route: RouteHints
        let kind: ContentKind
        let isTable: Bool
    }

    /// Later values of a long message are not kept, since they seldom stand at the same place again.
    private static let mostValues: Int = 1000

    private var setting: Setting?
    private var values: [FieldValue?] = []
    private var position: Int = -1

    func beginMessage(in context: SecretFinder.Context) {
        let current = Setting(route: context.route, kind: context.kind, isTable: context.isTable)
        if current != setting { values = [] }
        setting = current
        position = -1
    }

    /// Moves on to the next value of the message.
    /// - Returns: Whether an equal value stood here before, and held nothing.
    func advance(to leaf: FieldValue) -> Bool {
        position += 1
        guard position < values.count, let known = values[position] else { return false }
        return known.raw == leaf.raw && known.spelling === leaf.spelling && known.field == leaf.field
            && known.field.hasImplicitLists == leaf.field.hasImplicitLists && known.holdsDocument == leaf.holdsDocument
    }

    /// Notes that the present value holds nothing.
    func add(_ leaf: FieldValue) {
        guard position < Self.mostValues else { return }
        while values.count <= position { values.append(nil) }
        values[position] = leaf
    }
}
