import CassetteCore

/// The short form of a report, which text and Markdown share.
extension Report {
    package typealias FileItem = (file: File, item: Item)

    /// A change that at least this many interactions have is stated once. Two still read well side by side.
    private static let repeatCount: Int = 3

    /// The items of all files, with the breaking rows before all others, and with each repeated row stated once.
    package var digest: [FileItem] {
        var all = files.flatMap { file in file.items.map { (file: file, item: $0) } }
        var places: [String: [(item: Int, row: Int)]] = [:]
        for (index, (_, item)) in all.enumerated() {
            for (position, row) in item.rows.enumerated() {
                if let change = row.change { places[change, default: []].append((index, position)) }
            }
        }
        var repeated: [Int: Set<Int>] = [:]
        for places in places.values {
            let items = places.map(\.item).distinct { $0 }
            guard items.count >= Self.repeatCount, let first = places.first else { continue }
            all[first.item].item.rows[first.row].note(alsoIn: items.dropFirst().compactMap { all[$0].item.entry })
            for place in places where place.item != first.item { repeated[place.item, default: []].insert(place.row) }
        }

        var breaking: [FileItem] = []
        var others: [FileItem] = []
        for (index, (file, item)) in all.enumerated() {
            let rows = item.rows.enumerated().filter { repeated[index]?.contains($0.offset) != true }.map(\.element)
            if item.rows.isEmpty { others.append((file, item)) }
            if let part = item.keeping(rows.filter { $0.level == .breaking }) { breaking.append((file, part)) }
            if let part = item.keeping(rows.filter { $0.level != .breaking }) { others.append((file, part)) }
        }
        return breaking + others
    }
}

extension Report.Item {
    /// The item with only these rows, or nil if there are none.
    func keeping(_ rows: [Report.Row]) -> Report.Item? {
        rows.map(\.level).min().map { Report.Item(level: $0, rows: rows, entry: entry) }
    }
}

extension Report.Row {
    /// A breaking row names the other operations, because each of them breaks a client.
    fileprivate mutating func note(alsoIn others: [Report.Entry]) {
        text += "; in \(grouped(others.count + 1)) interactions"
        guard level == .breaking else { return }
        let names = others.compactMap { ($0.new ?? $0.old)?.request }.map { request in
            Route(withOperationOf: request).general(.ids).description
        }
        text += ", also " + names.distinct { $0 }.joined(separator: ", ").printable
    }
}
