import CassetteCore

/// Runs work after a test's `tearDown`, while a failure can still be recorded for it.
///
/// XCTest has no such hook. Teardown blocks run before `tearDown`, and observers are told only once the test's run has
/// stopped. So the run's `stop()` is replaced, once.
enum TestEnd {
    /// It is told whether the test has passed so far, and returns further failures.
    typealias Work = @Sendable (_ succeeded: Bool) -> [String]

    private struct Step: Sendable {
        let work: Work
        let file: StaticString
        let line: UInt
    }

    private static let steps: Locked<[ObjectIdentifier: [Step]]> = Locked([:])
    private static let installation: Result<Void, any Error> = Result { try replaceStop() }

    static func require() throws {
        if case .failure(let error) = installation { throw ReplayError(.couldNotRun, "\(error)") }
    }

    /// The work that was added last runs first.
    static func add(to test: XCTestCase, file: StaticString, line: UInt, _ work: @escaping Work) {
        let step = Step(work: work, file: file, line: line)
        if let run = test.testRun, hasReplacedStop(run) {
            steps.withLock { $0[ObjectIdentifier(run), default: []].append(step) }
            return
        }
        // Teardown blocks run after the test's body, so the two never overlap.
        nonisolated(unsafe) let test = test
        test.addTeardownBlock {
            for failure in work(hasSucceeded(test.testRun)) { XCTFail(failure, file: file, line: line) }
        }
    }

    fileprivate static func runSteps(of run: XCTestRun) {
        let added = steps.withLock { $0.removeValue(forKey: ObjectIdentifier(run)) } ?? []
        for step in added.reversed() {
            for failure in step.work(hasSucceeded(run)) { record(failure, in: run, at: step) }
        }
    }

    private static func hasSucceeded(_ run: XCTestRun?) -> Bool {
        run.failuresSoFar == 0 && run?.hasBeenSkipped != true
    }

    #if canImport(FoundationNetworking)
        private static func replaceStop() throws {
            try MethodTable.copyOverrides(
                of: EndingRun.self, into: XCTestCaseRun.self, unchanged: UnchangedRun.self, count: 1)
        }

        /// A subclass has a table of methods of its own, which still has the old `stop()`.
        private static func hasReplacedStop(_ run: XCTestRun) -> Bool {
            type(of: run) == XCTestCaseRun.self
        }

        private static func record(_ failure: String, in _: XCTestRun, at step: Step) {
            XCTFail(failure, file: step.file, line: step.line)
        }
    #else
        private static func replaceStop() throws {
            let selector = NSSelectorFromString("stop")
            guard let method = class_getInstanceMethod(XCTestCaseRun.self, selector) else {
                throw ReplayError(.couldNotRun, "cannot see the end of a test, because XCTestCaseRun has no stop()")
            }
            typealias Method = @convention(c) (XCTestRun, Selector) -> Void
            typealias Block = @convention(block) (XCTestRun) -> Void
            let original = unsafeBitCast(method_getImplementation(method), to: Method.self)
            let replacement: Block = { run in
                runSteps(of: run)
                original(run, selector)
            }
            method_setImplementation(method, imp_implementationWithBlock(replacement))
        }

        private static func hasReplacedStop(_ run: XCTestRun) -> Bool {
            run is XCTestCaseRun
        }

        /// `XCTFail` may end the test by an exception, which nothing would catch this late.
        private static func record(_ failure: String, in run: XCTestRun, at step: Step) {
            let location = XCTSourceCodeLocation(filePath: "\(step.file)", lineNumber: Int(step.line))
            let context = XCTSourceCodeContext(location: location)
            run.record(XCTIssue(type: .assertionFailure, compactDescription: failure, sourceCodeContext: context))
        }
    #endif
}

#if canImport(FoundationNetworking)
    // These subclasses are never instantiated. `MethodTable` copies the override into XCTest's own class.

    class UnchangedRun: XCTestCaseRun {}

    class EndingRun: XCTestCaseRun {
        override func stop() {
            TestEnd.runSteps(of: self)
            super.stop()
        }
    }
#endif
