extension Command {
    static let review: [Command] = []
}
