import CassetteCore

extension Arguments {
    /// What `record` and `replay` ask of an engine alike, but for the upstream, which must know our port.
    func engineOptions(mode: Engine.Mode, reporter: RunReporter) throws -> Engine.Options {
        var options = Engine.Options()
        (options.mode, options.rules, options.secrets) = (mode, try rules(), try secrets())
        (options.target, options.maxBody, options.acceptsErrors) = (try target(), try maxBody(), has(.acceptErrors))
        options.observer = { reporter.tell($0) }
        return options
    }
}
