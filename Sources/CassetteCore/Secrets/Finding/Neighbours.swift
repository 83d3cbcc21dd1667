/// Finds the values of one message that are secret, or in doubt, because of another value in it.
struct Neighbours {
    /// A longer value names nothing.
    private static let longestLabel: Int = 24

    var cardCodes: [FieldValue] = []
    var hasTestCard: Bool = false
    private var vaguePasswords: [FieldValue] = []
    private var hasUser: Bool = false
    private var accounts: [FieldValue] = []
    private var hasBankCode: Bool = false
    /// The values that a Kubernetes object would store, and whether it says that it is a secret.
    private var stored: [FieldValue] = []
    private var isSecretObject: Bool = false
    /// The values named `value`, and the objects that say that theirs is secret.
    private var values: [FieldValue] = []
    private var markedObjects: Set<[FieldPath.Step]> = []
    /// The random elements of lists, and whether a word such as `password` stands in the message as a value.
    private var elements: [FieldValue] = []
    private var namesPassword: Bool = false

    var hasCard: Bool { hasTestCard || !cardCodes.isEmpty }

    mutating func add(_ leaf: FieldValue) {
        let name = leaf.field.name ?? ""
        let value = leaf.value
        if leaf.field.part == .body, leaf.field.steps.last?.isIndex == true || name == "method" {
            if value.count <= Self.longestLabel, DoubtWords.passwordLeads.contains(value.string) {
                namesPassword = true
            }
            if Doubt.mayBePassword(value) { elements.append(leaf) }
        }
        switch name {
        case "kind": if value.hasPrefix("Secret") { isSecretObject = true }
        case "value", "Value": values.append(leaf)
        case "type":
            if DoubtWords.secrecyMarks.contains(value.string) { markedObjects.insert(leaf.field.steps.dropLast()) }
        case "account": accounts.append(leaf)
        default: if !accounts.isEmpty, PersonalWords.bankCodes.starts(name) { hasBankCode = true }
        }
        if case .key(let parent)? = leaf.field.steps.dropLast().last, parent == "data" || parent == "stringData" {
            stored.append(leaf)
        }
        guard leaf.field.side == .request else { return }
        if name.equalsIgnoringCase("pass") || name == "p" && Doubt.mayBePassword(value) { vaguePasswords.append(leaf) }
        if name == "u" || DoubtWords.userNames.contains(name) { hasUser = true }
    }

    func findings(in message: some HTTPMessage, route: RouteHints) -> [SecretFinder.Finding] {
        var found: [SecretFinder.Finding] = []
        func doubt(_ leaf: FieldValue, because cause: DoubtCause) {
            found +=
                Doubt(leaf.value, named: leaf.field.name ?? "", in: leaf.field, because: cause).map { [.doubt($0)] }
                ?? []
        }
        for code in cardCodes where !hasTestCard {
            found.append(.local(code, name: code.field.name ?? "", reason: .identifying, isDoubtful: true))
        }
        for account in accounts
        where hasBankCode && PersonalData.isNumber(account.value, in: account.field, named: .number) {
            found.append(.local(account, name: "account", reason: .identifying, isDoubtful: false))
        }
        for password in vaguePasswords where hasUser || route.isLogin {
            found.append(.local(password, name: "pass", reason: .fieldName("pass"), isDoubtful: true))
        }
        for leaf in stored where isSecretObject { doubt(leaf, because: .stored) }
        for leaf in elements where namesPassword { doubt(leaf, because: .name) }
        let marked = values.isEmpty ? [] : markedObjects.union(Self.flaggedObjects(in: message))
        for leaf in values where marked.contains(leaf.field.steps.dropLast()) { doubt(leaf, because: .stored) }
        return found
    }

    /// The objects that have a flag such as `"sensitive": true`.
    private static func flaggedObjects(in message: some HTTPMessage) -> Set<[FieldPath.Step]> {
        var objects: Set<[FieldPath.Step]> = []
        message.forEachFieldValue { leaf in
            guard leaf.raw == "true", DoubtWords.secrecyMarks.contains(leaf.field.name ?? "") else { return }
            objects.insert(leaf.field.steps.dropLast())
        }
        return objects
    }
}
