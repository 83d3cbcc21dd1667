extension Command {
    static let interchange: [Command] = []
}
