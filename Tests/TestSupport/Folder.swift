import CassetteCore
import Foundation

/// A scratch folder that is removed with its last reference.
package final class Folder: Sendable {
    package let path: String

    package init() throws {
        let made = FileManager.default.temporaryDirectory.appendingPathComponent("cassette-\(UUID())").path
        try FileManager.default.createDirectory(atPath: made, withIntermediateDirectories: true)
        path = Paths.resolved(made) ?? made
    }

    deinit {
        try? FileManager.default.removeItem(atPath: path)
    }

    package subscript(name: String) -> String { path + "/" + name }

    @discardableResult
    package func write(_ name: String, _ content: Bytes) throws -> String {
        try Disk.makeFolder(Paths.folder(of: self[name]))
        try content.data.write(to: URL(fileURLWithPath: self[name]))
        return self[name]
    }

    /// No child is started meanwhile. It would inherit the open file, and running the script would fail as busy.
    package func writeScript(_ name: String, _ content: Bytes) throws {
        _ = chmod(try Child.spawning.withLock { _ in try write(name, content) }, 0o755)
    }

    package func read(_ name: String) throws -> String { try Disk.read(self[name]).string }
    package func has(_ name: String) -> Bool { Paths.exists(self[name]) }

    /// The root of this package's checkout.
    package static let repository = Paths.folder(of: Paths.folder(of: Paths.folder(of: #filePath)))
}
