// The C targets call these functions when the program is loaded, in either order. In a static executable Foundation is
// not yet initialised then, so nothing here may send a request.

import CassetteCore

/// Prepares any program that links CassetteKit.
@_cdecl("cassette_process_did_start")
package func processDidStart() {
    exitOnError {
        try NetworkPolicy.start()
        #if canImport(FoundationNetworking)
            if NetworkPolicy.isDenied { try Interception.installation.get() }
        #else
            // A session is caught only if it is made after this, and a host app makes its sessions before any test.
            // A failure is thrown when a cassette starts.
            _ = Interception.installation
        #endif
    }
}

/// Seals a program that links one of the two test libraries.
@_cdecl("cassette_test_process_did_start")
package func testProcessDidStart() {
    NetworkPolicy.markAsTestProcess()
    TestRunUsage.start()
    for framework in TestFrameworks.linked { framework.start() }
    exitOnError {
        if case .failure(let error) = Interception.installation, NetworkPolicy.isSealed { throw error }
    }
}

private func exitOnError(_ work: () throws -> Void) {
    do {
        try work()
    } catch {
        Console.note("error: \(error)")
        _exit(EXIT_FAILURE)
    }
}
