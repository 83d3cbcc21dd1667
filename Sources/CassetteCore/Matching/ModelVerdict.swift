/// What the app's models make of a difference.
package struct ModelVerdict: Equatable, Sendable {
    /// The models that no longer decode because of it.
    var broken: [String] = []
    /// The models that read the field, and still decode.
    var accepting: [String] = []
    var unaware: [String] = []
    /// The decoder's own words, if a test has decoded the live response.
    var reason: String?

    var text: String {
        let (words, names) =
            !broken.isEmpty
            ? ("breaks", broken) : !accepting.isEmpty ? ("accepted by", accepting) : ("not read by", unaware)
        return "\(words) \(names.joined(separator: ", "))" + (reason.map { ": " + $0 } ?? "")
    }
}
