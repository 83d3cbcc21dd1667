extension Command {
    static let traffic: [Command] = []
}
