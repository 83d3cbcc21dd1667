import CassetteCore

/// How a command ended. A wrapped command's own status passes through as `ExitStatus(code:)`.
struct ExitStatus: Equatable {
    let code: Int32

    static let success: ExitStatus = ExitStatus(code: 0)
    /// A miss, drift at or above `--fail-on`, or a lint finding.
    static let findings: ExitStatus = ExitStatus(code: 1)
    /// Bad usage or an unreadable file.
    static let badInput: ExitStatus = ExitStatus(code: 2)
    /// Could not record or verify.
    static let couldNotRun: ExitStatus = ExitStatus(code: 3)

    /// The one to report of several that apply: 2, then 1, then 3.
    static func mostSevere(_ statuses: [ExitStatus]) -> ExitStatus {
        [.badInput, .findings, .couldNotRun].first(where: statuses.contains) ?? .success
    }
}

extension ExitStatus {
    init(refresh report: Report, failOn: Severity?) {
        let hasDrift = report.files.compactMap(\.severity).contains { severity in failOn.map { severity >= $0 } ?? false
        }
        let statuses: [ExitStatus] = [hasDrift ? .findings : .success, report.isVerified ? .success : .couldNotRun]
        self = .mostSevere(report.files.compactMap(\.error).map(ExitStatus.init) + statuses)
    }

    init(_ error: any Error) {
        self = (error as? CassetteError)?.kind == .badInput ? .badInput : .couldNotRun
    }
}
