/// Operations on paths as text, and questions to the file system.
package enum Paths {
    package static func folder(of path: String) -> String {
        guard let slash = path.utf8.lastIndex(of: .slash) else { return "." }
        return slash == path.startIndex ? "/" : String(path[..<slash])
    }

    package static func name(of path: String) -> String {
        path.utf8.lastIndex(of: .slash).map { String(path[path.utf8.index(after: $0)...]) } ?? path
    }

    package static func join(_ folder: String, _ name: String) -> String {
        folder == "." ? name : folder.hasSuffix("/") ? folder + name : folder + "/" + name
    }

    /// The path from the root, with no `.` and no `..`. It need not exist.
    package static func absolute(_ path: String) -> String {
        URL(fileURLWithPath: path).standardizedFileURL.path
    }

    /// The way from a folder to a path. Both are absolute.
    static func relative(_ path: String, to folder: String) -> String {
        let target = path.split(separator: "/")
        let start = folder.split(separator: "/")
        let shared = zip(target, start).prefix { $0 == $1 }.count
        return (start.dropFirst(shared).map { _ in ".." } + target.dropFirst(shared).map(String.init)).joined(
            separator: "/")
    }

    /// The absolute path with every link followed, or nil if nothing is there.
    package static func resolved(_ path: String) -> String? {
        guard let pointer = realpath(path, nil) else { return nil }
        defer { free(pointer) }
        return String(cString: pointer)
    }

    /// The file that a link leads to, or the path itself if it is no link.
    static func followingLink(_ path: String) -> String {
        guard !isIrregular(path) else { return path }
        var current = path
        // The target need not exist yet. The limit ends a loop of links.
        for _ in 0..<40 {
            guard let target = try? FileManager.default.destinationOfSymbolicLink(atPath: current) else { break }
            current = target.hasPrefix("/") ? target : join(folder(of: current), target)
        }
        return current == path ? path : resolved(current) ?? current
    }

    /// Whether the path is a pipe, a device, a folder or anything else that exists and is no regular file.
    static func isIrregular(_ path: String) -> Bool {
        var status = stat()
        return stat(path, &status) == 0 && status.st_mode & S_IFMT != S_IFREG
    }

    package static func exists(_ path: String) -> Bool {
        access(path, F_OK) == 0
    }

    package static func checkExists(_ path: String) throws {
        guard exists(path) else { throw CassetteError(.badInput, "cannot read \(path): \(systemMessage())") }
    }

    /// Returns the folders above a path, starting with the nearest. The last one is "/", or "." for a relative path.
    package static func folders(above path: String) -> [String] {
        Array(sequence(first: folder(of: path)) { $0 == folder(of: $0) ? nil : folder(of: $0) })
    }

    /// Returns the names in a folder. There are none if it cannot be read.
    package static func names(in folder: String) -> [String] {
        (try? FileManager.default.contentsOfDirectory(atPath: folder)) ?? []
    }

    package static func isFolder(_ path: String) -> Bool {
        var status = stat()
        return stat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFDIR
    }

    /// Every file below `folder`, sorted. Hidden entries and links to folders are left out.
    package static func files(under folder: String) throws -> [String] {
        guard let names = try? FileManager.default.contentsOfDirectory(atPath: folder) else {
            throw CassetteError(.badInput, "cannot read the folder \(folder): \(systemMessage())")
        }
        return try names.filter { !$0.hasPrefix(".") }.sorted().flatMap { name -> [String] in
            let path = join(folder, name)
            guard isFolder(path) else { return [path] }
            var status = stat()
            return lstat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFLNK ? [] : try files(under: path)
        }
    }
}
