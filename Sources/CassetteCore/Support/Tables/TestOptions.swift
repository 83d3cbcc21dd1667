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
        "--only-use-versions-from-resolved-file", "--disable-keychain", "--disable-netrc", "--netrc-file",
        "--security-path", "--disable-dependency-cache", "--manifest-cache", "--auto-index-store",
        "--enable-experimental-prebuilts", "--disable-experimental-prebuilts", "--enable-test-discovery",
        "--parallel", "--no-parallel", "--num-workers", "--experimental-maximum-parallelization-width",
        "-v", "--verbose", "--vv", "--very-verbose", "-q", "--quiet", "--color-diagnostics", "--no-color-diagnostics",
        "--enable-code-coverage", "--disable-code-coverage", "--xunit-output", "--experimental-xunit-message-failure",
        "--event-stream-output-path", "--event-stream-version", "--attachments-path",
    ]

    /// These excuse too. The value of each is an option of another tool.
    private static let forOtherTools: Set<Substring> = [
        "-Xswiftc", "-Xcc", "-Xcxx", "-Xlinker", "-Xmanifest", "-Xbuild-tools-swiftc",
    ]

    package static func keepAllTests(_ arguments: [String]) -> Bool {
        var rest = arguments[...]
        while let argument = rest.popFirst() {
            let name = argument.prefix { $0 != "=" }
            if forOtherTools.contains(name) {
                let isValueNext = name == argument
                if isValueNext { rest = rest.dropFirst() }
            } else if name.hasPrefix("-"), !keepingAllTests.contains(name) {
                return false
            }
        }
        return true
    }
}
