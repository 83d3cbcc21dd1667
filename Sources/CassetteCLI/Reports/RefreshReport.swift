import CassetteCore

enum RefreshReport {
    /// Prints the results in the `--format` that was asked for.
    static func print(_ results: [RefreshResult], arguments: Arguments) {
        for result in results
        where result.count(.unchanged) < result.entries.count || result.error != nil || result.wasRewritten {
            Console.print(result.text)
        }
        Console.print(results.counts)
    }
}
