/// Work that runs on a thread of its own until its result is needed.
package final class BackgroundWork<Output>: Sendable {
    private let output: Locked<Output?> = Locked(nil)

    /// - Parameter work: It must not touch anything that another thread changes.
    package init(_ work: @escaping () -> Output) {
        nonisolated(unsafe) let work = work
        let run: @Sendable () -> Void = { [output] in
            let made = work()
            output.signal { $0 = made }
        }
        do { try startThread(run) } catch { run() }
    }

    /// Waits until the work is done.
    package var result: Output {
        while true {
            output.wait { $0 != nil }
            if let made = output.withLock({ $0 }) { return made }
        }
    }
}

extension Array {
    /// Below this number of elements, starting a thread costs more than it saves.
    package static var smallestPart: Int { 500 }

    /// Cuts a large array into one part for each core, and works on the parts at once.
    /// - Parameters:
    ///   - smallestPart: The fewest elements that are worth a thread.
    ///   - work: It must not change anything that the parts share.
    /// - Returns: The result of each part, in order.
    package func inParallel<Output>(
        smallestPart: Int = Self.smallestPart, _ work: @escaping (ArraySlice<Element>) -> Output
    ) -> [Output] {
        guard count >= 2 * smallestPart else { return [work(self[...])] }
        let partCount = Swift.max(1, Swift.min(count / smallestPart, sysconf(Int32(_SC_NPROCESSORS_ONLN))))
        let parts = (0..<partCount).map { self[$0 * count / partCount..<($0 + 1) * count / partCount] }
        let others = parts.dropFirst().map { part in BackgroundWork { work(part) } }
        return [work(parts[0])] + others.map(\.result)
    }

    /// Like `map`, on all cores if the array is large.
    package func mapInParallel<Output>(_ transform: @escaping (Element) -> Output) -> [Output] {
        inParallel { $0.map(transform) }.flatMap { $0 }
    }
}
