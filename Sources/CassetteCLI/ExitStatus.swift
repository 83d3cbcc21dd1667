import CassetteCore
import CassetteDrift

/// How a command ended. A wrapped command's own status passes through as `ExitStatus(code:)`.
struct ExitStatus: Equatable {
    let code: Int32

    static let success: ExitStatus = ExitStatus(code: 0)
    /// There was a miss, drift at or above `--fail-on`, or a lint finding.
    static let findings: ExitStatus = ExitStatus(code: 1)
    /// The usage was wrong, or a file could not be read.
    static let badInput: ExitStatus = ExitStatus(code: 2)
    /// The command could not record or verify.
    static let couldNotRun: ExitStatus = ExitStatus(code: 3)

    /// Returns the status to report when several apply. 2 wins over 1, and 1 wins over 3.
    static func mostSevere(_ statuses: [ExitStatus]) -> ExitStatus {
        [.badInput, .findings, .couldNotRun].first(where: statuses.contains) ?? .success
    }
}

extension ExitStatus {
    init(refresh report: Report, failOn: Severity?) {
        let hasDrift = report.files.contains { $0.severity?.reaches(failOn) == true }
        let statuses: [ExitStatus] = [hasDrift ? .findings : .success, report.isVerified ? .success : .couldNotRun]
        self = .mostSevere(report.files.compactMap(\.error).map(ExitStatus.init) + statuses)
    }

    init(_ error: any Error) {
        self = (error as? CassetteError)?.kind == .badInput ? .badInput : .couldNotRun
    }
}
