import CassetteCore

/// Puts our URLProtocol in the way of every URLSession of the process.
///
/// That happens once and is never undone, because Foundation reads what we change with no lock. While no cassette is
/// live, the protocol claims no request.
enum Interception {
    /// Returns only if every URLSession is caught.
    static func require() throws {
        try proof.get()
    }

    fileprivate static let installation: Result<Void, any Error> = Result { try installHooks() }

    private static let proof: Result<Void, any Error> = Result {
        try installation.get()
        #if canImport(FoundationNetworking)
            try InterceptionProbe.run(on: .ephemeral)
        #endif
    }

    /// The error for a Foundation that does not work as we assume.
    static func unsupported(_ finding: String) -> CassetteError {
        CassetteError(
            .couldNotRun,
            "cannot intercept URLSession on this toolchain: \(finding). Update cassette, or use Swift 6.2 or 6.3")
    }
}

/// CProcessStart calls this when the program is loaded. In a static executable Foundation is not yet initialised then,
/// so nothing here may send a request.
@_cdecl("cassette_process_did_start")
package func processDidStart() {
    do {
        try NetworkPolicy.start()
        #if canImport(FoundationNetworking)
            if NetworkPolicy.isDenied { try Interception.installation.get() }
        #else
            // A session is caught only if it is made after this, and a host app makes its sessions before any test.
            // A failure is thrown when a cassette starts.
            _ = Interception.installation
        #endif
    } catch {
        Console.note("error: \(error)")
        _exit(EXIT_FAILURE)
    }
}
