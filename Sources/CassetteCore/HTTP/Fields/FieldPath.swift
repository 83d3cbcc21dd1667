/// The name of one part of a request or response, such as `response.body.items[*].id`.
///
/// The description parses back to the same field, so that any output can be pasted into a rule.
package struct FieldPath: Hashable, Sendable {
    package enum Side: String, Sendable, CaseIterable {
        case request, response
    }

    package enum Part: String, Sendable {
        case method, origin, user, path, query, status, header, cookie, body, events
        /// The whole message, in a rule such as `request ~ uuid`.
        case all
    }

    package enum Step: Hashable, Sendable {
        case key(String)
        case index(Int)
        case anyKey
        case anyIndex
        /// It matches any number of steps, or none.
        case anyDepth

        /// Whether this step of a rule matches that step of a value's field.
        package func accepts(_ step: Step, ignoringCase: Bool = false) -> Bool {
            switch (self, step) {
            case (.anyKey, .key), (.anyIndex, .index): true
            case (.key(let left), .key(let right)) where ignoringCase: left.equalsIgnoringCase(right)
            default: self == step
            }
        }
    }

    package var side: Side
    package var part: Part
    package var steps: [Step]
    /// Whether the field is in a format in which a list of one has no index, as in XML and protobuf. A rule then
    /// holds with or without `[*]`. It is no part of the field's identity.
    package var hasImplicitLists: Bool = false

    package init(_ side: Side, _ part: Part, _ steps: [Step] = []) {
        self.side = side
        self.part = part
        self.steps = steps
    }

    /// The keys along the way, outermost first.
    package var keys: [String] {
        steps.compactMap { if case .key(let key) = $0 { key } else { nil } }
    }

    /// The array indices along the way, outermost first.
    package var indices: [Int] { steps.compactMap { if case .index(let index) = $0 { index } else { nil } } }

    /// The innermost key.
    package var name: String? {
        for step in steps.reversed() { if case .key(let key) = step { return key } }
        return nil
    }

    /// The field with `[*]` for each array index.
    package var anyElement: FieldPath {
        var copy = self
        copy.steps = steps.map { if case .index = $0, part != .path { .anyIndex } else { $0 } }
        return copy
    }

    /// Whether the other field is inside this one.
    func holds(_ other: FieldPath) -> Bool { part == other.part && other.steps.starts(with: steps) }

    package func appending(_ step: Step) -> FieldPath {
        var copy = self
        copy.steps.append(step)
        return copy
    }

    package static func == (left: FieldPath, right: FieldPath) -> Bool {
        left.part == right.part && left.side == right.side && left.steps == right.steps
    }

    /// Fields that differ only in their side or part hardly ever meet in one table, and both hash as strings.
    package func hash(into hasher: inout Hasher) {
        hasher.combine(steps)
    }
}

extension FieldPath: CustomStringConvertible {
    package var description: String {
        var text = part == .all ? side.rawValue : "\(side.rawValue).\(part.rawValue)"
        var dot = "."
        for step in steps {
            switch step {
            case .key(let key) where !key.isEmpty && key.utf8.allSatisfy(Self.isBare): text += dot + key
            case .key(let key): text += "[\(JSONString.quote(Bytes(key)).string.printable)]"
            case .index(let index): text += "[\(index)]"
            case .anyKey: text += dot + "*"
            case .anyIndex: text += "[*]"
            case .anyDepth: text += ".."
            }
            dot = step == .anyDepth ? "" : "."
        }
        return text
    }

    static func isBare(_ byte: UInt8) -> Bool {
        byte.isWord || byte.isOne(of: "$@:")
    }
}

extension FieldPath {
    package static let responseBody: FieldPath = FieldPath(.response, .body)
}
