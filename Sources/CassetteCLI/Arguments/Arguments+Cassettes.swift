import CassetteCore
import CassetteReview

extension Option {
    static let at: Option = Option(
        name: "--at", value: "REF",
        help: "Read the cassettes as they were at this git tag or commit, such as that of a release.")
}

/// The cassettes that a command's paths name, on the disk or in a commit.
struct CassetteSource: Sendable {
    let paths: [String]
    let load: @Sendable (_ path: String) throws -> CassetteFile
}

extension Arguments {
    func cassettes() throws -> CassetteSource {
        guard let name = value(.at) else {
            return CassetteSource(paths: try CassetteFile.find(in: paths)) { try .load($0) }
        }
        let all = try Revision(name, for: Option.at.name).cassettes(in: paths)
        let files = Dictionary(all.map { ($0.path, $0.file) }) { first, _ in first }
        return CassetteSource(paths: all.map(\.path)) { path in try files[path]?.get() ?? .load(path) }
    }
}
