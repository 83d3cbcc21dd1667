import CYAML
import CassetteCore

/// Builds a tree from libyaml's events, because libyaml's own loader puts no limit on aliases or on depth.
///
/// Only the `binary`, `file` and `null` tags have an effect. No Ruby or Python object is ever constructed from a tag.
struct YAMLReader {
    private typealias Name = UnsafeMutablePointer<yaml_char_t>?

    private var open: [(node: YAMLNode, anchor: String?)] = []
    private var anchors: [String: YAMLNode] = [:]
    private var root: YAMLNode?
    private var aliasedWeight: Int = 0

    /// The most that aliases may add to a file.
    private static let aliasLimit: Int = 64 << 20

    static func read(_ text: Bytes) throws -> YAMLNode {
        // The parser is on the heap, because libyaml keeps its address for reading the input.
        let parser = UnsafeMutablePointer<yaml_parser_t>.allocate(capacity: 1)
        defer { parser.deallocate() }
        guard yaml_parser_initialize(parser) == 1 else { throw CassetteError(.couldNotRun, "out of memory") }
        defer { yaml_parser_delete(parser) }
        return try text.withPointer { base, count in
            yaml_parser_set_input_string(parser, base, count)
            var reader = YAMLReader()
            while true {
                var event = yaml_event_t()
                guard yaml_parser_parse(parser, &event) == 1 else { throw importError(of: parser.pointee, in: text) }
                defer { yaml_event_delete(&event) }
                if event.type == YAML_STREAM_END_EVENT { return reader.root ?? YAMLNode(.null, at: .offset(0)) }
                try reader.take(event)
            }
        }
    }

    private mutating func take(_ event: yaml_event_t) throws {
        let place = Self.place(event.start_mark)
        switch event.type {
        case YAML_SCALAR_EVENT:
            try add(Self.scalar(event, at: place), anchor: Self.string(event.data.scalar.anchor))
        case YAML_SEQUENCE_START_EVENT:
            open.append((YAMLNode(.list, at: place), Self.string(event.data.sequence_start.anchor)))
        case YAML_MAPPING_START_EVENT:
            open.append((YAMLNode(.map, at: place), Self.string(event.data.mapping_start.anchor)))
        case YAML_SEQUENCE_END_EVENT, YAML_MAPPING_END_EVENT:
            if let (node, anchor) = open.popLast() { try add(node, anchor: anchor) }
        case YAML_ALIAS_EVENT:
            guard let node = Self.string(event.data.alias.anchor).flatMap({ anchors[$0] }) else {
                throw ImportError("this alias names no anchor that ends before it", at: place)
            }
            aliasedWeight += node.weight
            guard aliasedWeight <= Self.aliasLimit else {
                throw ImportError("the aliases expand past the limit of \(byteCount(Self.aliasLimit))", at: place)
            }
            try add(node, anchor: nil)
        default:
            break
        }
        guard open.count + (open.last?.node.height ?? 0) <= Limits.jsonDepth else {
            throw ImportError("nesting is deeper than the limit of \(Limits.jsonDepth)", at: place)
        }
    }

    /// An anchor is known only once its value has ended, so no value can hold itself.
    private mutating func add(_ node: YAMLNode, anchor: String?) throws {
        if let anchor { anchors[anchor] = node }
        if let parent = open.last { return parent.node.append(node) }
        guard node.shape != .null else { return }
        guard root == nil else {
            throw ImportError("a second YAML document starts here; give each its own file", at: node.place)
        }
        root = node
    }

    private static func scalar(_ event: yaml_event_t, at place: Place) throws -> YAMLNode {
        let scalar = event.data.scalar
        let text = Bytes([UInt8](UnsafeBufferPointer(start: scalar.value, count: scalar.length)))
        let tag = string(scalar.tag)
        // Ruby writes the tag as `!binary`, and other tools as `!!binary`.
        if tag == "!binary" || tag == "tag:yaml.org,2002:binary" {
            guard let bytes = text.base64Decoded else {
                throw ImportError("this binary value is not base64", at: place)
            }
            return YAMLNode(.scalar, at: place, text: bytes, isBinary: true)
        }
        let isBare = tag == nil && scalar.style == YAML_PLAIN_SCALAR_STYLE
        let isNull = isBare && text.count <= 4 && ["", "~", "null", "Null", "NULL"].contains(text)
        return YAMLNode(
            isNull || tag == "tag:yaml.org,2002:null" ? .null : .scalar, at: place, text: text, isBare: isBare,
            namesFile: tag == "!file")
    }

    private static func importError(of parser: yaml_parser_t, in text: Bytes) -> ImportError {
        let problem = parser.problem.map { String(cString: $0) } ?? "out of memory"
        // An error in decoding the bytes has an offset and no mark.
        guard parser.error != YAML_READER_ERROR else {
            return ImportError("this is not YAML text in UTF-8: \(problem)", at: .offset(parser.problem_offset))
        }
        let context = parser.context.map { " " + String(cString: $0) } ?? ""
        // The cause may be one line above the place that libyaml reports, so both lines are searched for a hint.
        let lines = text.ranges(separatedBy: .lineFeed).prefix(parser.problem_mark.line + 1).suffix(2).map(text.slice)
        var hint = ""
        if lines.contains(where: { $0.find(":\u{A0}") != nil }) { hint = "; a no-break space follows a colon" }
        if lines.last?.prefix(while: \.isSpace).contains(.tab) == true { hint = "; indent with spaces, not tabs" }
        return ImportError("this is not YAML: \(problem)\(context)\(hint)", at: place(parser.problem_mark))
    }

    private static func place(_ mark: yaml_mark_t) -> Place { .line(mark.line + 1, column: mark.column + 1) }
    private static func string(_ name: Name) -> String? { name.map { String(cString: $0) } }
}
