import CassetteCore
import CassetteNetwork

extension Command {
    static let ca: Command = Command(
        name: "ca", summary: "Show the certificate that clients must trust for HTTPS through the proxy", usage: [""],
        details: [
            "It prints the certificate's path, and on standard error how to trust it. It never changes a trust store.",
            "The CA is made on first use, in CASSETTE_HOME. The default is 'cassette' in XDG_CONFIG_HOME or ~/.config, and on macOS ~/Library/Application Support/cassette. Only you can read ca-key.pem. Delete ca.pem to get a new CA.",
        ],
        examples: [
            "See how to trust it": "cassette ca",
            "Trust it in the iOS Simulator":
                "xcrun simctl keychain booted add-root-cert \"$(cassette ca 2>/dev/null)\"",
        ],
        run: runCA)
}

private func runCA(_ arguments: Arguments) throws -> ExitStatus {
    guard arguments.operands.isEmpty, arguments.rest == nil else {
        throw arguments.usageError("'ca' takes no arguments")
    }
    let authority = try CertificateAuthority(home: CertificateAuthority.home(environment: Console.environment))
    Console.print(authority.certificatePath)
    let path = authority.certificatePath.shellQuoted
    Console.note(
        """
        a command after -- is told to trust this certificate. For other clients:

          iOS Simulator   xcrun simctl keychain booted add-root-cert \(path)
          macOS           security add-trusted-cert -k ~/Library/Keychains/login.keychain-db \(path)
          Debian, Ubuntu  sudo cp \(path) /usr/local/share/ca-certificates/cassette.crt && sudo update-ca-certificates

        Whoever can read ca-key.pem, beside it, can pose as any site to those clients. Keep it to yourself.
        """)
    return .success
}
