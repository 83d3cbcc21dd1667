extension FieldSet {
    package init(_ rules: [Rule], for request: HTTPRequest) {
        guard !rules.isEmpty else {
            self.init([])
            return
        }
        let applying = rules.filter { $0.applies(to: request) }
        let byPart = Dictionary(grouping: applying, by: \.part).mapValues { $0.compactMap(\.field) }
        self.init(byPart[nil] ?? [], parts: byPart.compactMap { part, fields in part.map { (FieldSet(fields), $0) } })
    }
}
