extension FieldSet {
    package init(_ rules: [Rule], for request: HTTPRequest) {
        guard !rules.isEmpty else {
            self.init([])
            return
        }
        let applying = rules.filter { $0.applies(to: request) }
        self.init(
            applying.compactMap { $0.part == nil ? $0.field : nil },
            parts: applying.compactMap { rule in rule.part.flatMap { part in rule.field.map { (FieldSet([$0]), part) } }
            })
    }
}
