import CassetteCore

extension Arguments {
    /// What `record` and `replay` ask of an engine alike, but for the upstream, which must know our port.
    func engineOptions(mode: Engine.Mode, reporter: RunReporter) throws -> Engine.Options {
        var options = Engine.Options()
        options.mode = mode
        options.rules = try rules()
        options.secrets = try secrets()
        options.target = try target()
        options.maxBody = try maxBody()
        options.acceptsErrors = has(.acceptErrors)
        options.observer = { reporter.tell($0) }
        return options
    }
}
