import CassetteCore
import CassetteEngine
import CassetteLive
import CassetteNetwork
import TestSupport
import Testing

/// Random flows work on their own records, and are then refreshed against an API where strangers hold other records.
@Suite struct RefreshSafetyPropertyTests {
    struct Step {
        let method: String
        let kind: String
        /// The record that it works on. A list or a search has none.
        var name: String?
    }

    @Test(arguments: SeededRandom.seeds(96)) func noRefreshChangesAStrangersRecord(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let conventions = SharedAPI.Conventions(&random)
        let steps = Self.randomSteps(&random)
        var recordedAPI = SharedAPI(conventions, seed: seed + 1_000_000)
        for _ in 0..<random.int(0...3) { recordedAPI.add(random.pick(SharedAPI.kinds), name: "stranger") }
        let api = Locked(recordedAPI)
        let origin = try Origin { request in api.withLock { $0.answer(request) } }
        defer { origin.stop() }
        let recording = try ServerFixture(recording: origin.url)
        let recordedIDs = try Self.run(steps, conventions, through: recording)
        try #require(recording.finish().count >= steps.count)

        for mode in [nil, Mode.check, .refresh] {
            var live = SharedAPI(conventions, seed: random.int(0...999_999))
            for step in steps where step.method == "POST" {
                guard let name = step.name else { continue }
                if !random.oneIn(3) { live.add(step.kind, name: "stranger", id: recordedIDs[name]) }
                if random.oneIn(3) { live.add(step.kind, name: "stranger") }
                if random.oneIn(8) { live.refusedNames.insert(name) }
            }
            api.withLock { [live] in $0 = live }
            let writes = SharedAPI.kinds.map { "POST \(conventions.prefix)/\($0)" } + ["PATCH", "DELETE"]
            let allowed = (writes + ["POST \(conventions.prefix)/search"]).filter { _ in !random.oneIn(6) }

            var options = RunOptions()
            options.upstream = CurlUpstream.plain()
            options.resend = try allowed.map(RequestPattern.init(parsing:))
            let folder = try Folder()
            try folder.write("c.json", Bytes(recording.folder.read("c.json")))
            if let mode {
                options.mode = mode
                let server = try ServerFixture(in: folder, options) { $0.target = HTTPURL(origin.url) }
                _ = try Self.run(steps, conventions, through: server)
                _ = try server.finish()
            } else {
                Refresher(try .load(folder["c.json"]), options: options).verifyAll()
            }

            let after = api.withLock { $0 }
            let context: Comment = "\(String(describing: mode)), \(conventions), \(allowed)"
            #expect(after.strangers == live.strangers, context)
            let expected = Self.expectedLog(of: steps, allowed: allowed, by: live)
            // The client takes the stranger's id out of a refusal, and may then seem to send another of its writes.
            let isClientMisled = mode != nil && !live.refusedNames.isEmpty
            if conventions.isFollowed, !isClientMisled {
                #expect(after.log == expected, context)
            } else {
                // A write to such an id is sent only if the id is the same again.
                #expect(after.log.filter { $0.hasPrefix("POST") } == expected.filter { $0.hasPrefix("POST") }, context)
            }
        }
    }

    static func randomSteps(_ random: inout SeededRandom) -> [Step] {
        var unused = ["alpha", "bravo", "charlie-brown", "delta"].prefix(random.int(1...4))
        var alive: [Step] = []
        var steps: [Step] = []
        while !unused.isEmpty || !alive.isEmpty {
            let choice = random.int(0...5)
            if choice < 2, let name = unused.popFirst() {
                alive.append(Step(method: "POST", kind: random.pick(SharedAPI.kinds), name: name))
                steps += alive.suffix(1)
            } else if choice == 2 || choice == 3 {
                steps.append(Step(method: random.pick(["GET", "GET", "POST"]), kind: random.pick(SharedAPI.kinds)))
            } else if !alive.isEmpty {
                let index = random.int(0...alive.count - 1)
                let made = choice == 4 ? alive[index] : alive.remove(at: index)
                steps.append(Step(method: choice == 4 ? "PATCH" : "DELETE", kind: made.kind, name: made.name))
            }
        }
        return steps
    }

    /// Every allowed write to a record that this run could create.
    static func expectedLog(of steps: [Step], allowed: [String], by api: SharedAPI) -> [String] {
        steps.compactMap { step in
            guard let name = step.name, !api.refusedNames.contains(name),
                allowed.contains("POST \(api.conventions.prefix)/\(step.kind)"),
                step.method == "POST" || allowed.contains(step.method)
            else { return nil }
            return "\(step.method) \(name)"
        }
    }

    /// Acts as the client, and returns the id that it got for each name.
    static func run(_ steps: [Step], _ conventions: SharedAPI.Conventions, through server: ServerFixture) throws
        -> [String: String]
    {
        var ids: [String: String] = [:]
        let key = conventions.idKey
        let json = "Content-Type: application/json"
        for step in steps {
            let collection = "\(conventions.prefix)/\(step.kind)"
            guard let name = step.name else {
                let path = step.method == "GET" ? collection : "\(conventions.prefix)/search/\(step.kind)"
                _ = try server.ask("\(step.method) \(path)")
                continue
            }
            if step.method == "POST" {
                let answer = try server.ask("POST \(collection)", [json], body: #"{"name":"\#(name)"}"#)
                if conventions.receipt == .nothing {
                    ids[name] = id(of: name, inList: try server.ask("GET \(collection)").body, key: key)
                } else {
                    ids[name] = id(inReceipt: answer.body, location: answer.headers["Location"], conventions)
                }
                continue
            }
            guard let id = ids[name] else { continue }
            let line = "\(step.method) \(collection)"
            switch conventions.address {
            case .path: _ = try server.ask("\(line)/\(id)")
            case .pathWithExtension: _ = try server.ask("\(line)/\(id).json")
            case .query: _ = try server.ask("\(line)?\(key)=\(id)")
            case .body: _ = try server.ask(line, [json], body: #"{"\#(key)":\#(conventions.json(id))}"#)
            case .header: _ = try server.ask(line, ["X-\(step.kind.dropLast())-Id: \(id)"])
            case .pathInCapitals: _ = try server.ask("\(line)/\(conventions.idStyle == .uuid ? id.uppercased() : id)")
            case .prefixed: _ = try server.ask("\(line)/OPS_\(id)")
            case .key: _ = try server.ask(line, [json], body: #"{"\#(id)":{"done":true}}"#)
            case .parameterName: _ = try server.ask("\(line)?ids%5B\(id)%5D=on")
            case .measure: _ = try server.ask(line, [json], body: #"{"position":\#(conventions.json(id))}"#)
            case .statement: _ = try server.ask(line, [json], body: #"{"sql":"WHERE rowid = \#(id)"}"#)
            }
        }
        return ids
    }

    static func id(inReceipt body: Bytes, location: String?, _ conventions: SharedAPI.Conventions) -> String? {
        let answer = JSONValue(container: body)
        if let link = location ?? answer?["url"]?.string { return link.split(separator: "/").last.map(String.init) }
        if let message = answer?["message"]?.string { return message.split(separator: " ").last.map(String.init) }
        guard let made = answer?["made"] else { return (answer?["data"] ?? answer)?[conventions.idKey]?.content.string }
        if conventions.receipt == .bareList { return made.elements.first?.content.string }
        return String(body.string.split(separator: "\"")[3])
    }

    static func id(of name: String, inList body: Bytes, key: String) -> String? {
        guard let records = JSONValue(container: body)?["results"]?.elements else {
            let row = body.string.split(separator: "<li>").first { $0.hasPrefix(name + " ") }
            return row?.split(separator: "\"")[1].split(separator: "/").last.map(String.init)
        }
        return records.first { ($0["attributes"] ?? $0)["name"]?.string == name }?[key]?.content.string
    }
}
