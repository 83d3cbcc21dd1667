import CassetteCore

/// The messages of a live conversation, in the order that they passed.
struct Transcript {
    private var client: [Message] = []
    private var server: [Message] = []
    private var lastTime: Int = uptimeMilliseconds()
    /// After the server's close, only the data that has crossed it is kept.
    private var isClosed: Bool = false
    private(set) var size: Int = 0

    /// The messages of a gRPC call as one body, if its client has finished before any answer.
    var finishedBody: Body? {
        guard server.isEmpty, client.count > 1, client.last?.kind == .end else { return nil }
        return Body(Bytes(joining: client.map(\.bytes)))
    }

    mutating func add(fromClient message: Message) {
        // A client pings by its own clock, and is answered without a recording.
        guard !isClosed || message.isData, message.kind != .ping else { return }
        client.append(stamped(message))
    }

    mutating func add(fromServer message: Message) {
        var stored = stamped(message)
        stored.turn = client.count
        isClosed = isClosed || message.kind == .close
        // The head's place goes without saying if the server's first message comes right after it.
        if server.last?.kind == .head, server.last?.turn == stored.turn { server.removeLast() }
        server.append(stored)
    }

    /// Puts the messages into the interaction that they belong to.
    func store(in interaction: inout Interaction) {
        var messages = server
        if let first = messages.first, first.kind == .head,
            interaction.request.isWebSocket || first.turn == client.count
        {
            messages.removeFirst()
        }
        guard interaction.request.isWebSocket == false || interaction.response?.status == 101 else { return }
        interaction.request.messages = client
        interaction.response?.messages = messages
    }

    private mutating func stamped(_ message: Message) -> Message {
        var stamped = message
        let now = uptimeMilliseconds()
        stamped.milliseconds = min(now - lastTime, Limits.milliseconds)
        lastTime = now
        size += Inbox.size(of: message)
        return stamped
    }
}
