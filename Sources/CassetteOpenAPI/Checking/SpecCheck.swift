import CassetteCore
import CassetteDrift

/// Holds cassettes against a spec, and gathers the findings by operation.
package struct SpecCheck {
    private struct Group {
        let title: String
        let nameInRule: String
        let operation: SpecOperation?
        var paths: Set<String> = []
        var findings: [Finding] = []
    }

    private let spec: Spec
    private let older: Spec?
    private var groups: [String: Group] = [:]
    private var unknownCount: Int = 0
    private var unmodelledCount: Int = 0
    private var schemalessCount: Int = 0
    private var accepted: Set<String> = []

    /// - Parameter older: An earlier version of the spec. What holds for that too is left out.
    package init(_ spec: Spec, since older: Spec?) {
        self.spec = spec
        self.older = older
    }

    /// Whether some request is in the spec, or was.
    package var hasCheckedAnything: Bool {
        groups.values.contains { $0.operation != nil || $0.findings.contains { $0.isBreaking } }
    }

    package mutating func add(_ file: CassetteFile, rules: Rules, secrets: NamedSecrets) throws {
        let rules = file.rules + rules
        let known = SecretSet(in: file.cassette.interactions, rules: rules, named: secrets)
        for recorded in file.cassette.interactions {
            try add(known.redact(recorded), of: file.path, accepting: rules[.accept])
        }
    }

    /// - Parameter unread: The cassettes that did not load.
    package func report(specName: String, unread: [Report.File]) -> Report {
        var file = Report.File(path: specName)
        file.entries = groups.values.sorted { $0.title < $1.title }.map(entry)
        var report = Report(
            command: "check", sides: ("cassettes", "spec"), verdicts: [.unchanged, .changed, .unverified],
            files: [file] + unread)
        let recorded = groups.values.compactMap(\.operation)
        var parts = ["\(grouped(recorded.count)) of \(counted(spec.operations.count, "operation")) recorded"]
        if case let count = recorded.count(where: \.isDeprecated), count > 0 {
            parts.append("\(grouped(count)) deprecated")
        }
        if unknownCount > 0 {
            parts.append("\(counted(unknownCount, "request is", plural: "requests are")) not in the spec")
        }
        parts.append("\(counted(unmodelledCount, "response")) had no model to judge")
        if schemalessCount > 0 { parts.append("\(counted(schemalessCount, "response")) had no schema to judge") }
        if !accepted.isEmpty { parts.append("\(counted(accepted.count, "finding")) accepted") }
        report.statedSummary = parts.joined(separator: "; ")
        return report
    }

    private mutating func add(_ interaction: Interaction, of path: String, accepting rules: [Rule]) throws {
        let now = try InteractionCheck(interaction, against: spec, comparesVersions: older != nil)
        let before = try older.map { try InteractionCheck(interaction, against: $0, comparesVersions: true) }
        var findings = before.map(now.findings(since:)) ?? now.findings
        if now.lacksSchema { schemalessCount += 1 }
        if now.lacksModel { unmodelledCount += 1 }
        if now.operation == nil {
            unknownCount += 1
            if before == nil {
                findings = [
                    Finding(evidence: .specDisagrees, field: InteractionCheck.wholeRequest, claim: "is not in the spec")
                ]
            } else if before?.operation != nil {
                findings = [
                    Finding(
                        evidence: .specBreaks, field: InteractionCheck.wholeRequest,
                        claim: "the operation is gone from the spec")
                ]
            }
        }
        let named = now.operation ?? before?.operation
        let route = Route(of: interaction.request).general(.ids).description
        let key = now.operation?.identity ?? named?.title ?? route
        let nameInRule = named?.nameInRule ?? route
        var group =
            groups.removeValue(forKey: key)
            ?? Group(title: named?.title ?? route, nameInRule: nameInRule, operation: now.operation)
        group.paths.insert(path)
        // A `*` also stands for slashes, so only an operation's own name keeps a rule from the paths below it.
        let ownRules = rules.filter { $0.pattern?.description == nameInRule || $0.applies(to: interaction.request) }
        let acceptedFields = Set(ownRules.compactMap(\.field))
        var unaccepted: [Finding] = []
        for finding in findings {
            if acceptedFields.contains(finding.field) {
                accepted.insert("\(key) \(finding.field)")
            } else {
                unaccepted.append(finding)
            }
        }
        group.findings += unaccepted.onceForEachOrigin
        groups[key] = group
    }

    private func entry(of group: Group) -> Report.Entry {
        let distinct = group.findings.distinct { "\($0.rank) \($0.field) \($0.claim) \($0.consequence ?? "")" }
        let findings = distinct.sorted { $0.rank < $1.rank }
        func key(_ finding: Finding) -> String { "\(finding.rank) \(finding.field)" }
        let byField = Dictionary(grouping: findings, by: key)
        var entry = Report.Entry(.unchanged)
        if let worst = findings.first { entry.verdict = worst.isUnverified ? .unverified : .changed }
        entry.heading = "\(group.title)  (\(counted(group.paths.count, "cassette")))".printable
        entry.differences = findings.distinct(by: key).map { first in
            var text = Self.text(of: byField[key(first)] ?? [])
            if !first.isWarning {
                text += " (to accept: --accept \("\(group.nameInRule) \(first.field)".shellQuoted))"
            }
            return Change(first.field, stating: text, because: first.evidence)
        }
        return entry
    }

    /// Joins the findings of one field, as in `may be "a" or "b"; Pull does not know it`.
    private static func text(of findings: [Finding]) -> String {
        let mostClaims = 6
        return findings.map(\.consequence).distinct(by: \.self).map { consequence in
            let claims = findings.filter { $0.consequence == consequence }.map(\.claim)
            let later = claims.dropFirst().prefix(mostClaims).map {
                $0.hasPrefix("may be ") && claims[0].hasPrefix("may be ") ? String($0.dropFirst("may be ".count)) : $0
            }
            let more = claims.count > mostClaims + 1 ? ["\(claims.count - mostClaims - 1) more"] : []
            return (claims.prefix(1) + later + more).joined(separator: " or ") + (consequence.map { "; " + $0 } ?? "")
        }.joined(separator: "; ")
    }
}
