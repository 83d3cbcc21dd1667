import CassetteCore

/// Tells which added cassettes are deleted ones under another name, by the requests that they hold.
///
/// Git goes by lines, so it misses a file that was moved and recorded again, and any that is not yet staged.
enum Renames {
    /// The most deleted files that are considered for one request. A request that all of them hold, such as a login,
    /// does not identify a file anyway.
    private static let fileLimit: Int = 16

    private struct Traits {
        let name: String
        let text: Bytes?
        let requests: Set<String>

        init(_ file: CassetteFile) {
            name = Paths.name(of: file.path)
            text = file.text
            requests = Set(file.cassette.interactions.map(\.request.title))
        }
    }

    /// Returns each file once, with its other version or with nil if it has none.
    static func pairs(deleted: [CassetteFile], added: [CassetteFile]) -> [(CassetteFile?, CassetteFile?)] {
        let before = deleted.map(Traits.init)
        let after = added.map(Traits.init)
        var oldIndices = [Int?](repeating: nil, count: added.count)
        var left = Set(deleted.indices)
        let keys: [(Traits) -> [AnyHashable]] = [
            { [$0.text, $0.name] }, { [$0.text] }, { [$0.requests, $0.name] }, { [$0.requests] },
        ]
        for key in keys {
            var waiting = Dictionary(grouping: left.sorted()) { key(before[$0]) }.mapValues { $0[...] }
            for index in added.indices where oldIndices[index] == nil {
                oldIndices[index] = waiting[key(after[index])]?.popFirst().flatMap { left.remove($0) }
            }
        }

        var filesByRequest: [String: [Int]] = [:]
        for index in left.sorted() {
            for request in before[index].requests where filesByRequest[request, default: []].count < fileLimit {
                filesByRequest[request, default: []].append(index)
            }
        }
        for index in added.indices where oldIndices[index] == nil {
            let candidates = after[index].requests.flatMap { filesByRequest[$0] ?? [] }.filter(left.contains)
            let shared = Dictionary(candidates.map { ($0, 1) }, uniquingKeysWith: +)
            guard let (oldIndex, count) = shared.max(by: { ($0.value, $1.key) < ($1.value, $0.key) }),
                count * 2 > max(before[oldIndex].requests.count, after[index].requests.count)
            else { continue }
            oldIndices[index] = left.remove(oldIndex)
        }
        return zip(oldIndices, added).map { oldIndex, file in (oldIndex.map { deleted[$0] }, file) }
            + left.map { (deleted[$0], nil) }
    }
}
