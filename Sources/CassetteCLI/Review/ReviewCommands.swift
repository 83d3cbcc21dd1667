extension Command {
    static let review: [Command] = [.diff, .show, .lint, .merge, .gitSetup]
}
