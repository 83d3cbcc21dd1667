import CassetteCore
import CassetteEngine

extension Engine {
    /// Opens the cassettes of a run, with the handler of its mode.
    /// - Parameter paths: The cassette files. A run on stubs alone has none. Recording takes one, which need not exist
    ///   yet.
    package convenience init(paths: [String], options: RunOptions) throws {
        let load = options.mode.fileAccess == .create ? CassetteFile.loadIfPresent : CassetteFile.load
        let files = try paths.map(load)
        let cassettes = CassetteSet(files, options: options)
        let handler: any ModeHandler =
            switch options.mode {
            case .replay: Replayer()
            case .learn: RuleLearner(cassettes)
            case .record: try Recorder(cassettes, options: options, recordsOnlyMissing: false)
            case .recordMissing: try Recorder(cassettes, options: options, recordsOnlyMissing: true)
            case .check: Verifier(cassettes, options: options, givesLiveAnswers: false)
            case .refresh: Verifier(cassettes, options: options, givesLiveAnswers: true)
            }
        self.init(cassettes, options: options, handler: handler) { succeeded, report in
            options.expectations.finish(files.first, options: options, succeeded: succeeded, report: &report)
        }
    }
}
