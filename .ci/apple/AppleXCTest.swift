// What Apple's XCTest exports beyond the toolchain's. These are only compiled against, and never run.

@_exported import AppleFoundation
@_exported import XCTest

public final class XCTSourceCodeLocation {
    public init(filePath: String, lineNumber: Int) { fatalError() }
}

public final class XCTSourceCodeContext {
    public init(location: XCTSourceCodeLocation?) { fatalError() }
}

public struct XCTIssue {
    public enum IssueType { case assertionFailure }

    public init(type: IssueType, compactDescription: String, sourceCodeContext: XCTSourceCodeContext) { fatalError() }
}

extension XCTestRun {
    public func record(_ issue: XCTIssue) { fatalError() }
}
