/// Reads whole files, and writes them atomically, so that a failure leaves either the old file or the new one.
package enum Disk {
    private static let piecesPerWrite: Int = 256

    package static func read(_ path: String, limit: Int = Limits.file) throws -> Bytes {
        func failure(_ cause: String) -> CassetteError { CassetteError(.badInput, "cannot read \(path): \(cause)") }
        let tooLarge = "it is larger than the limit of \(byteCount(limit))"
        let file = open(path, O_RDONLY | O_CLOEXEC)
        guard file >= 0 else { throw failure(systemMessage()) }
        defer { close(file) }
        var status = stat()
        fstat(file, &status)
        guard status.st_size <= limit else { throw failure(tooLarge) }

        // A regular file arrives in the first block. A pipe has no known size, so it may take several.
        var content: [UInt8] = []
        var blockSize = max(Int(status.st_size), 1 << 16)
        while true {
            let block = try [UInt8](unsafeUninitializedCapacity: blockSize) { buffer, count in
                repeat { count = systemRead(file, buffer.baseAddress, blockSize) } while count < 0 && errno == EINTR
                guard count < 0 else { return }
                count = 0
                throw failure(systemMessage())
            }
            if block.isEmpty { return Bytes(content) }
            if content.isEmpty { content = block } else { content += block }
            guard content.count <= limit else { throw failure(tooLarge) }
            blockSize = 1 << 16
        }
    }

    /// Replaces the file through a temporary one. It keeps the file's permissions, and writes through a link.
    ///
    /// A pipe or a device is written to as it is. The temporary name is fixed, so the next write clears what a killed
    /// one left. Callers that may race hold `withFolderLock`.
    package static func write(_ content: Bytes, to path: String, permissions: mode_t = 0o666) throws {
        try write(pieces: [content], to: path, permissions: permissions)
    }

    /// Writes a file whose content is in pieces, so that a large one need not be in memory a second time.
    static func write(pieces: [Bytes], to path: String, permissions: mode_t = 0o666) throws {
        guard !Paths.isIrregular(path) else { return try write(pieces, into: path) }
        let target = Paths.followingLink(path)
        let folder = Paths.folder(of: target)
        try makeFolder(folder)
        let temporary = Paths.join(folder, ".\(Paths.name(of: target)).tmp")
        unlink(temporary)
        let file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions)
        guard file >= 0 else { throw unwritable(path) }
        defer { close(file) }
        var status = stat()
        if stat(target, &status) == 0 { fchmod(file, status.st_mode & 0o777) }
        guard write(pieces, to: file), fsync(file) == 0, rename(temporary, target) == 0 else {
            defer { unlink(temporary) }
            throw unwritable(path)
        }
    }

    private static func write(_ pieces: [Bytes], into path: String) throws {
        let file = open(path, O_WRONLY | O_CLOEXEC)
        guard file >= 0 else { throw unwritable(path) }
        defer { close(file) }
        guard write(pieces, to: file) else { throw unwritable(path) }
    }

    private static func write(_ pieces: [Bytes], to file: Int32) -> Bool {
        stride(from: 0, to: pieces.count, by: piecesPerWrite).allSatisfy {
            writeAll(Bytes(joining: Array(pieces[$0...].prefix(piecesPerWrite))), to: file) == 0
        }
    }

    /// Whether the file has exactly this content. It is read a block at a time.
    static func holds(_ content: Bytes, at path: String) -> Bool {
        let file = open(path, O_RDONLY | O_CLOEXEC)
        guard file >= 0 else { return false }
        defer { close(file) }
        var offset = 0
        while true {
            let block = Bytes(capacity: 1 << 16) { max(0, systemRead(file, $0, 1 << 16)) }
            guard !block.isEmpty, content.hasPrefix(block, at: offset) else {
                return block.isEmpty && offset == content.count
            }
            offset += block.count
        }
    }

    /// The temporary files that writes which were killed have left in a folder.
    package static func leftovers(in folder: String) -> [String] {
        Paths.names(in: folder).filter { $0.hasPrefix(".") && $0.hasSuffix(".tmp") }.map { Paths.join(folder, $0) }
    }

    /// Writes all of `content` at an offset. If it returns false, `errno` has the cause.
    package static func write(_ content: Bytes, to file: Int32, at offset: Int) -> Bool {
        lseek(file, off_t(offset), SEEK_SET) >= 0 && writeAll(content, to: file) == 0
    }

    /// Adds a line in one write to a file that is opened for appending, so that parallel runs do not mix their lines.
    package static func append(_ line: Bytes, to path: String) throws {
        let file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0o666)
        guard file >= 0 else { throw unwritable(path) }
        defer { close(file) }
        guard writeAll(line, to: file) == 0 else { throw unwritable(path) }
    }

    /// Checks that the folder of `path` can be written to, so that a run fails before it does any work.
    package static func checkWritable(_ path: String) throws {
        let folder = Paths.folders(above: Paths.followingLink(path)).first(where: Paths.exists) ?? "."
        guard Paths.isFolder(folder) else {
            throw CassetteError(.couldNotRun, "cannot write \(path): \(folder) is not a folder")
        }
        var template = Paths.join(folder, ".cassette-XXXXXX").utf8CString.map { $0 }
        let file = mkstemp(&template)
        guard file >= 0 else { throw unwritable(path) }
        close(file)
        unlink(template)
    }

    /// Runs `body` while no other thread or process saves in the folder of `path`. It leaves no lock file.
    package static func withFolderLock<Result>(of path: String, _ body: () throws -> Result) throws -> Result {
        let folder = Paths.folder(of: Paths.followingLink(path))
        try makeFolder(folder)
        let handle = open(folder, O_RDONLY | O_CLOEXEC)
        guard handle >= 0 else { throw unwritable(path) }
        while flock(handle, LOCK_EX) != 0, errno == EINTR {}
        defer {
            fsync(handle)
            // A child forked meanwhile shares the lock until it execs, so closing alone would not release it.
            flock(handle, LOCK_UN)
            close(handle)
        }
        return try body()
    }

    package static func makeFolder(_ folder: String) throws {
        guard !Paths.exists(folder) else { return }
        if Paths.folder(of: folder) != folder { try makeFolder(Paths.folder(of: folder)) }
        guard mkdir(folder, 0o777) == 0 || errno == EEXIST else { throw unwritable(folder) }
    }

    package static func unwritable(_ path: String, code: Int32 = errno) -> CassetteError {
        let isSandboxed = code == EPERM && getenv("APP_SANDBOX_CONTAINER_ID") != nil
        let advice = isSandboxed ? "; the test's host app is sandboxed, so turn App Sandbox off while you record" : ""
        return CassetteError(.couldNotRun, "cannot write \(path): \(systemMessage(code))\(advice)")
    }
}

/// Inside `Disk`, the name `read` means its own method.
private func systemRead(_ file: Int32, _ buffer: UnsafeMutableRawPointer?, _ count: Int) -> Int {
    read(file, buffer, count)
}
