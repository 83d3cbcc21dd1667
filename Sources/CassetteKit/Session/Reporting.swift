import CassetteCore

/// Formats the first few lines as an indented list that follows a colon.
func listed(_ lines: [String]) -> String {
    let shown = lines.prefix(10) + (lines.count > 10 ? ["and \(grouped(lines.count - 10)) more"] : [])
    return lines.isEmpty ? " nothing" : shown.map { "\n  " + $0 }.joined()
}

/// Runs work that blocks, without holding up one of the few threads that all tasks share.
package func blocking<Value: Sendable>(_ work: @escaping @Sendable () -> Value) async -> Value {
    await withCheckedContinuation { continuation in
        do {
            try startThread { continuation.resume(returning: work()) }
        } catch {
            continuation.resume(returning: work())
        }
    }
}
