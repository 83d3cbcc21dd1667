import CassetteCore
import CassetteEngine

/// Updates `FILE.partial` during a recording. It has a thread of its own, so that no request waits for the disk.
final class PartialFileWriter: Sendable {
    private struct State {
        var waiting: [Interaction] = []
        /// The responses that are still coming, by the sequence numbers of their requests.
        var captures: [Int: ResponseCapture] = [:]
        var isClosing: Bool = false
        var isClosed: Bool = false
    }

    private let state: Locked<State> = Locked(State())

    /// The pause between two writes, and so about what a killed run loses.
    private static let intervalMilliseconds: Int = 250
    /// A new secret makes a write search the whole file. The pause after it is so many times as long as the write,
    /// which leaves the processor to the run.
    private static let pauseFactor: Int = 20
    /// However slow a write was, a killed run loses no more than this.
    private static let longestMilliseconds: Int = 10_000

    init(beside file: CassetteFile, places: PlaceholderPlaces, options: RunOptions) throws {
        try startThread { [state] in
            var writer = Writer(
                file: PartialFile(beside: file.path), places: places,
                builder: SecretSetBuilder(rules: file.rules + options.rules, named: options.secrets),
                rules: file.cassette.rules + options.rules)
            var isLast = false
            var lastWriteMilliseconds = 0
            while !isLast {
                let pause = min(
                    max(Self.intervalMilliseconds, Self.pauseFactor * lastWriteMilliseconds), Self.longestMilliseconds)
                state.wait(milliseconds: pause) { $0.isClosing }
                let (batch, captures) = state.withLock { state in
                    defer { state.waiting = [] }
                    isLast = state.isClosing
                    return (state.waiting, state.captures)
                }
                guard !isLast else { break }
                let start = uptimeMilliseconds()
                // A failed write is tried again with the next batch, and the final save reports its own errors.
                try? writer.write(batch, open: captures.sorted { $0.key < $1.key }.compactMap(\.value.openInteraction))
                lastWriteMilliseconds = uptimeMilliseconds() - start
            }
            writer.file.handOver()
            state.signal { $0.isClosed = true }
        }
    }

    func add(_ interaction: Interaction) {
        state.withLock { if !$0.isClosing { $0.waiting.append(interaction) } }
    }

    /// Has what a stream delivers written while it is open. Nil ends that.
    func watch(_ capture: ResponseCapture?, as sequence: Int) {
        state.withLock { $0.captures[sequence] = capture }
    }

    /// Stops writing. What is still waiting is dropped, since the caller now saves everything.
    func close() {
        state.signal {
            $0.isClosing = true
            $0.waiting = []
        }
        state.wait { $0.isClosed }
    }

    private struct Writer {
        let file: PartialFile
        let places: PlaceholderPlaces
        let builder: SecretSetBuilder
        let rules: Rules
        var all: [Interaction] = []
        /// Whether the file holds everything so far. It is false before the first write and after a failed one.
        var isWhole: Bool = false

        /// What the file holds of the streams that were open at the last write.
        var openResponses: [HTTPResponse?] = []

        mutating func write(_ batch: [Interaction], open: [Interaction]) throws {
            guard !batch.isEmpty || !open.isEmpty && open.map(\.response) != openResponses else { return }
            // Open streams stand at the end of the file, so nothing can be appended while it has some.
            if !open.isEmpty || !openResponses.isEmpty { isWhole = false }
            openResponses = open.map(\.response)
            let knownCount = builder.replacedEverywhere.count
            for interaction in batch + open { builder.learn(interaction, hiding: places) }
            let secrets = builder.build()
            all += batch

            var newSecrets = ValueScanner()
            for value in builder.replacedEverywhere.dropFirst(knownCount) { newSecrets.add(value, as: 0) }
            let canAppend = isWhole && (newSecrets.isEmpty || file.content.map(newSecrets.occurs) == false)
            isWhole = false
            let redaction = Redaction(of: canAppend ? batch : all + open, hiding: secrets)
            let cassette = try redaction.cassette(rules: rules, for: file.path)
            try canAppend ? file.append(cassette.interactions) : file.replace(with: cassette)
            isWhole = true
        }
    }
}
