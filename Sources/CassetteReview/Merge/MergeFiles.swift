import CassetteCore

/// Merges three versions of a cassette into the file `ours`, and tells of each conflict.
/// - Parameter original: The cassette that the files are git's copies of, if they are.
/// - Returns: Whether there was no conflict.
package func mergeFiles(base: String, ours: String, theirs: String, copiesOf original: String?, secrets: NamedSecrets)
    throws -> Bool
{
    let path = original ?? ours
    let texts = (base: try Disk.read(base), ours: try Disk.read(ours), theirs: try Disk.read(theirs))
    func read(_ text: Bytes, from file: String, side: String) throws -> Cassette {
        try CassetteReader.read(copy: text, path: original.map { "\($0) (\(side))" } ?? file)
    }
    let sides: (base: Cassette, ours: Cassette, theirs: Cassette)
    let rules: Rules
    do {
        // Git gives an empty base for a file that both sides added.
        sides.base = texts.base.isEmpty ? Cassette() : try read(texts.base, from: base, side: "base")
        sides.ours = try read(texts.ours, from: ours, side: "ours")
        sides.theirs = try read(texts.theirs, from: theirs, side: "theirs")
        rules = try RuleFile.inherited(by: path) + sides.base.rules
    } catch  where original != nil {
        // After a driver fails, git leaves only our side in the file, where theirs is easily lost.
        Console.note("\(error); merging by lines".printable)
        return try GitProcess(["merge-file", "-L", "ours", "-L", "base", "-L", "theirs", "--", ours, base, theirs])
            .finish().succeeded
    }

    let merge = CassetteMerge(base: sides.base, ours: sides.ours, theirs: sides.theirs, rules: rules)
    try Disk.write(try MergedText.text(of: merge, like: sides.ours), to: ours)
    guard merge.hasConflict else { return true }
    let interactions = [sides.base, sides.ours, sides.theirs].flatMap(\.interactions)
    let known = SecretSet(in: interactions, rules: rules + merge.rules, named: secrets)
    for case .conflict(let ours, let theirs, let reason) in merge.parts {
        let title = (ours ?? theirs).map { known.redact($0.request).title } ?? ""
        Console.note("\(path.printable): conflict in \(title): \(reason)")
    }
    if merge.theirRepeat != nil {
        Console.note("\(path.printable): conflict in the rule repeat: both sides changed it")
    }
    return false
}
