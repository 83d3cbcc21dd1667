import CassetteCore
import CassetteNetwork
import CassetteServer

extension Arguments {
    /// Makes the libcurl upstream from the flags in `Option.upstream`.
    /// - Parameter ownAddress: Where our own server listens, which the upstream then never connects to.
    /// - Parameter socketForAddress: Gives the socket for an address that an ordinary one would not reach.
    func upstream(ownAddress: SocketAddress? = nil, socketForAddress: CurlUpstream.SocketSource? = nil) throws
        -> CurlUpstream
    {
        var options = CurlUpstream.Options()
        options.caFile = value(.cacert)
        guard has(.cert) || !has(.key) else { throw usageError("--key goes with --cert") }
        options.clientCertificate = try value(.cert).map { try ClientCertificate(certificate: $0, key: value(.key)) }
        options.isInsecure = has(.insecure)
        options.ownAddress = ownAddress
        options.socketForAddress = socketForAddress
        options.silenceMilliseconds = try timeoutMilliseconds()
        options.maxBody = try maxBody()
        if let file = options.caFile, access(file, R_OK) != 0 {
            throw CassetteError(.badInput, "--cacert: cannot read \(file): \(systemMessage())")
        }
        return CurlUpstream(options: options)
    }
}
