/// A request that an event of a stream waits for on replay.
package struct AwaitedRequest: Hashable, Sendable {
    /// The method, path and operation, as in `POST /messages#tools/list`.
    package let name: String
    /// Which of the run's requests with that name it is, from 1.
    package let number: Int

    package init(name: String, number: Int) {
        self.name = name
        self.number = number
    }
}

/// How one piece of a slow body arrived.
package struct BodyPiece: Equatable, Sendable {
    /// The time since the piece before it, or since the head.
    package var milliseconds: Int
    package var byteCount: Int

    package init(milliseconds: Int, byteCount: Int) {
        self.milliseconds = milliseconds
        self.byteCount = byteCount
    }
}

extension BodyPiece {
    /// A body that comes faster than this is played at once, and its pieces are not stored.
    private static let slowMilliseconds: Int = 250
    private static let mostPieces: Int = 50

    /// The size of the pieces in which a body arrives so that its progress can be seen: about a tenth of it.
    static func progressStep(of byteCount: Int) -> Int { max(1024, byteCount / 10 + 1) }

    /// Pieces with no waits between them, for a body that came too fast for its pace to be stored.
    static func evenPace(of byteCount: Int) -> [BodyPiece] {
        let step = progressStep(of: byteCount)
        return stride(from: 0, to: byteCount, by: step).map { _ in BodyPiece(milliseconds: 0, byteCount: step) }
    }

    /// The pace of a body whose reads had these sizes, at these times since the head.
    package static func pace(ofSizes sizes: [Int], at times: [Int]) -> [BodyPiece] {
        guard let total = times.last, total >= slowMilliseconds, sizes.count > 1 else { return [] }
        let shortestGap = max(20, total / mostPieces)
        var pieces: [BodyPiece] = []
        var pieceTime = 0
        for (size, time) in zip(sizes, times) where size > 0 {
            if pieces.isEmpty || time - pieceTime >= shortestGap {
                pieces.append(BodyPiece(milliseconds: time - pieceTime, byteCount: 0))
                pieceTime = time
            }
            pieces[pieces.count - 1].byteCount += size
        }
        return pieces
    }
}
