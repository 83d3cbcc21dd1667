import CassetteCore

/// Holds tasks back until a number of them have arrived.
final class Barrier: Sendable {
    private let count: Int
    private let waiting = Locked([CheckedContinuation<Void, Never>]())

    init(count: Int) {
        self.count = count
    }

    func arrive() async {
        await withCheckedContinuation { continuation in
            waiting.withLock { all in
                all.append(continuation)
                if all.count == count { for each in all { each.resume() } }
            }
        }
    }
}
