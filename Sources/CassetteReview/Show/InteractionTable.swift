import CassetteCore

/// A cassette with one line for each interaction. The request comes last, since its width has no bound.
package enum InteractionTable {
    private static let heads: [String] = ["#", "STATUS", "TYPE", "BYTES", "MS", "REQUEST"]
    private static let numberColumns: Set<Int> = [0, 3, 4]

    package static func text(of interactions: [Interaction], in path: String) -> String {
        let title = "\(path.printable): \(counted(interactions.count, "interaction"))"
        guard !interactions.isEmpty else { return title }
        let rows = [heads] + interactions.enumerated().map { cells(of: $1, number: $0 + 1) }
        let widths = heads.indices.dropLast().map { column in rows.map { $0[column].count }.max() ?? 0 }
        let lines = rows.map { row in
            row.enumerated().map { column, cell in
                let gap = String(repeating: " ", count: column < widths.count ? widths[column] - cell.count : 0)
                return "  " + (numberColumns.contains(column) ? gap + cell : cell + gap)
            }.joined()
        }
        return ([title] + lines).joined(separator: "\n")
    }

    private static func cells(of interaction: Interaction, number: Int) -> [String] {
        let response = interaction.response
        return [
            String(number), interaction.outcome, response?.headers.mediaType?.shortened(to: 32).printable ?? "-",
            response.map { grouped($0.body.bytes.count) } ?? "-", interaction.milliseconds.map(grouped) ?? "-",
            interaction.request.title + (interaction.isPinned ? " (pinned)" : ""),
        ]
    }
}
