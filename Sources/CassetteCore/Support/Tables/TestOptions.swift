/// Which options of `swift test` still run every test. Any other option may leave some out, so the cassettes that such
/// a run did not use are not deleted.
package enum TestOptions {
    /// These excuse, by their exact names. They choose how tests are built, run or reported.
    private static let keepingAllTests: Set<Substring> = [
        "--testing-library", "--test-bundle-path", "--enable-swift-testing", "--enable-xctest",
        "--package-path", "--scratch-path", "--build-path", "--cache-path", "--config-path", "--pkg-config-path",
        "-c", "--configuration", "-j", "--jobs", "--skip-build", "--build-system", "--toolchain", "--sdk", "--arch",
        "--sanitize", "--enable-all-traits", "--disable-sandbox", "--enable-testable-imports",
        "--explicit-target-dependency-import-check", "--enable-index-store", "--disable-index-store",
        "--skip-update", "--force-resolved-versions", "--disable-automatic-resolution",
        "--only-use-versions-from-resolved-file",
        "--parallel", "--no-parallel", "--num-workers", "--experimental-maximum-parallelization-width",
        "-v", "--verbose", "--vv", "--very-verbose", "-q", "--quiet", "--color-diagnostics", "--no-color-diagnostics",
        "--enable-code-coverage", "--disable-code-coverage", "--xunit-output", "--experimental-xunit-message-failure",
        "--event-stream-output-path", "--event-stream-version", "--attachments-path",
    ]

    /// These excuse too. The argument after each is an option of another tool.
    private static let forOtherTools: Set<String> = ["-Xswiftc", "-Xcc", "-Xcxx", "-Xlinker", "-Xbuild-tools-swiftc"]

    package static func keepAllTests(_ arguments: [String]) -> Bool {
        var isForOtherTool = false
        for argument in arguments {
            if isForOtherTool {
                isForOtherTool = false
            } else if forOtherTools.contains(argument) {
                isForOtherTool = true
            } else if argument.hasPrefix("-"), !keepingAllTests.contains(argument.prefix { $0 != "=" }) {
                return false
            }
        }
        return true
    }
}
