import CassetteCore

/// Puts our URLProtocol in the way of every URLSession of the process.
///
/// That happens once and is never undone, because Foundation reads what we change with no lock. The protocol claims
/// no request that may reach the network.
enum Interception {
    /// Returns only if every URLSession is caught.
    static func require() throws {
        try proof.get()
    }

    static let installation: Result<Void, any Error> = Result { try installHooks() }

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
