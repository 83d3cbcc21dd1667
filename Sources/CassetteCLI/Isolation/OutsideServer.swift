import CassetteCore
import CassetteServer

/// A server that an isolated command may reach with plain TCP, because a `passThrough` rule names its host and port.
struct OutsideServer: Sendable {
    static let hostsFile: String = "/etc/hosts"

    let host: String
    let port: Int
    let addresses: [SocketAddress]

    /// What the command's hosts file needs for this server's name, because no name server can be reached from inside.
    var hostsLines: [String] {
        guard !SocketAddress.isLiteral(host), !Self.isInHostsFile(host) else { return [] }
        return addresses.map { address in address.host.filter { $0 != "[" && $0 != "]" } + " " + host }
    }

    private static func isInHostsFile(_ name: String) -> Bool {
        guard let text = try? Disk.read(hostsFile) else { return false }
        return text.lines.contains { line in
            let entry = line.slice(from: 0, to: line.find(UInt8(ascii: "#"))).string.lowercased()
            return entry.split(whereSeparator: \.isWhitespace).contains(name[...])
        }
    }
}
