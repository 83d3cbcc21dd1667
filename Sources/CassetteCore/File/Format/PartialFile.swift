/// The file `FILE.partial`, a cassette that grows during a recording so that something remains if the run fails.
///
/// Each append writes over the closing brackets, so the file is a whole cassette between writes.
package final class PartialFile {
    /// It becomes a name of this run's own if another live run has the usual one.
    package private(set) var path: String
    private let cassettePath: String
    private var file: Int32?
    /// The offset at which the closing brackets start.
    private var end: Int = 0

    private static let interactionEnd: Bytes = "\n    }"
    private static let closingBrackets: Bytes = "\n  ]\n}\n"

    package init(beside cassettePath: String) {
        self.cassettePath = cassettePath
        path = cassettePath + CassetteFile.partialSuffix
    }

    deinit {
        release()
    }

    /// Lets go of the file for the final save, which looks only at the usual name.
    package func handOver() {
        if path == cassettePath + CassetteFile.partialSuffix { release() } else { remove() }
    }

    /// Deletes the file, unless another live run is writing it.
    package func remove() {
        release()
        if !isHeldByAnother { unlink(path) }
    }

    /// A child that is being started shares the lock until it runs its program, so closing alone would not release it.
    private func release() {
        guard let held = file else { return }
        flock(held, LOCK_UN)
        close(held)
        file = nil
    }

    /// A run holds a lock on its file for as long as it has that open.
    private var isHeldByAnother: Bool {
        let other = open(path, O_RDONLY | O_CLOEXEC)
        guard other >= 0 else { return false }
        defer { close(other) }
        return flock(other, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK
    }

    /// Repairs the text of a file that was cut off during an append, by closing it after its last whole interaction.
    static func closing(_ text: Bytes) -> Bytes? {
        var end: Int?
        while let next = text.find(interactionEnd, from: end ?? 0) { end = next + interactionEnd.count }
        return end.map { Bytes(joining: [text.slice(0..<$0), closingBrackets]) }
    }

    package var content: Bytes? { file == nil ? nil : try? Disk.read(path) }

    /// Starts the file again. The cassette must hold an interaction.
    package func replace(with cassette: Cassette) throws {
        var writer = CassetteWriter(sideFolder: nil)
        let text = writer.text(of: cassette.placed(at: path))
        release()
        try Disk.withFolderLock(of: path) {
            if isHeldByAnother { path = "\(cassettePath).\(UUID().uuidString.prefix(8))\(CassetteFile.partialSuffix)" }
            try Disk.write(text, to: path)
            let opened = open(path, O_WRONLY | O_CLOEXEC)
            guard opened >= 0 else { throw Disk.unwritable(path) }
            flock(opened, LOCK_EX | LOCK_NB)
            file = opened
        }
        end = text.count - Self.closingBrackets.count
    }

    package func append(_ interactions: [Interaction]) throws {
        var writer = CassetteWriter(sideFolder: nil)
        var text: [UInt8] = []
        for interaction in interactions {
            text.append(text: ",\n    ")
            writer.output(interaction).append(to: &text, layout: .standard, depth: 2)
        }
        text.append(Self.closingBrackets)
        guard let file, Disk.write(Bytes(text), to: file, at: end) else { throw Disk.unwritable(path) }
        end += text.count - Self.closingBrackets.count
    }
}
