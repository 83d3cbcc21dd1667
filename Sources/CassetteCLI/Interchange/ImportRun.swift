import CassetteCore
import CassetteEngine
import CassetteInterchange

/// Imports a file or a folder. Every file is read before any is written, so that an error leaves nothing half done.
struct ImportRun {
    let arguments: Arguments
    let options: Import.Options

    private struct Job {
        let input: String
        let output: String
        let result: Import
    }

    func run(from input: String, to output: String) throws {
        guard output != "-" else { throw arguments.usageError("a cassette goes to a file, not to standard output") }
        let isFolder = Paths.isFolder(input)
        let intoFolder = Paths.isFolder(output) || output.hasSuffix("/")
        let file = intoFolder ? Paths.join(output, stem(of: Paths.name(of: input)) + ".json") : output
        let jobs = isFolder ? try jobs(in: input, to: output) : [try job(from: input, to: file, options: options)]

        let inputs = Set(jobs.compactMap { Paths.resolved($0.input) })
        var sources: [String: String] = [:]
        for job in jobs where !job.result.cassette.interactions.isEmpty {
            guard Paths.resolved(job.output).map(inputs.contains) != true else {
                throw arguments.usageError("the import would replace its own source, \(job.output.printable)")
            }
            // Names that differ only by case are one file on a Mac.
            if let other = sources.updateValue(job.input, forKey: job.output.lowercased()) {
                let clash = "\(other) and \(job.input) would both become \(job.output); rename one"
                throw CassetteError(.badInput, clash.printable)
            }
            try arguments.checkReplaceable(job.output)
            try Disk.checkWritable(job.output)
        }
        for job in jobs { try finish(job) }
        guard !sources.isEmpty else {
            throw CassetteError(.badInput, "\(input.printable) holds nothing to import, so nothing was written")
        }
        if isFolder { Console.note("wrote \(counted(sources.count, "cassette")) in \(output.printable)") }
    }

    private func jobs(in folder: String, to output: String) throws -> [Job] {
        let prefix = Paths.join(folder, "")
        return try Paths.files(under: folder).compactMap { path in
            let name = stem(of: Bytes(path).slice(from: prefix.utf8.count).string)
            var options = options
            if let base = options.request?.url {
                let tail = Bytes(name).percentEncoded { $0.isWord || $0.isOne(of: "/.~") }
                let query = base.query.map { "?\($0)" } ?? ""
                options.request?.url = HTTPURL("\(base.base)/\(tail)\(query)") ?? base
            }
            do {
                return try job(from: path, to: Paths.join(output, name + ".json"), options: options)
            } catch let other as Import.NotARecording {
                Console.note("skipped \(path.printable): \(other.cause.message)")
                return nil
            }
        }
    }

    private func job(from input: String, to output: String, options: Import.Options) throws -> Job {
        var options = options
        options.inheritedRules = try RuleFile.inherited(by: output)
        return Job(input: input, output: output, result: try Import(path: input, options: options))
    }

    private func finish(_ job: Job) throws {
        let result = job.result
        let count = job.result.cassette.interactions.count
        if count > 0, arguments.has(.force) {
            try CassetteFile.overwrite(job.output, with: result.cassette)
        } else if count > 0 {
            try CassetteFile.update(job.output) { _ in
                // The check is repeated under the lock, because another process may have created the file meanwhile.
                try arguments.checkReplaceable(job.output)
                return result.cassette
            }
        }
        let source = "\(job.input) (\(result.format))".printable
        let skipped = result.skipped.isEmpty ? "" : ", and skipped \(grouped(result.skipped.count))"
        let target = count > 0 ? " into \(job.output.printable)" : ""
        Console.note("imported \(counted(count, "interaction")) from \(source)\(target)\(skipped)")
        for warning in result.fileWarnings { Console.note("warning: \(warning)") }
        tell(result.skipped, as: "skipped")
        tell(result.warnings, as: "warning")
        if !result.redactedNames.isEmpty { Console.note(RunRenderer.summary(ofPlaceholders: result.redactedNames)) }
        for note in result.guessNotes { Console.note(note) }
    }

    /// Prints each reason once, with its entries below it.
    private func tell(_ remarks: [Import.Remark], as kind: String) {
        let groups = Dictionary(grouping: remarks, by: \.text).values
        for group in groups.sorted(by: { ($0[0].number, $0[0].text) < ($1[0].number, $1[0].text) }) {
            let lines = group.map { "  entry \($0.number)" + ($0.title.map { ": " + $0 } ?? "") }
            Console.note((["\(kind): \(group[0].text)"] + lines).joined(separator: "\n"))
        }
    }

    /// The path without its extension.
    private func stem(of path: String) -> String {
        let name = Paths.name(of: path)
        return name.dropFirst().lastIndex(of: ".").map { String(path.dropLast(name[$0...].count)) } ?? path
    }
}
