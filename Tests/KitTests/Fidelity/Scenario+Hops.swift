import CassetteCore
import CassetteTesting

extension Scenario {
    static let hops = [
        Scenario("302", ["200 GET", "/echo"]) { app in
            let (body, response) = try await app.session.data(for: app.request("GET", "/302"))
            return [outcome(body, response, nil), response.url?.path ?? ""]
        },
        Scenario("302, delegate", ["redirect 302 to GET /echo", "head 200 /echo", "data GET", "end 200"]) {
            await $0.watch($0.request("GET", "/302"))
        },
        Scenario("a POST that becomes a GET", ["200 GET", "200 GET", "200 GET"]) { app in
            var results: [String] = []
            for path in ["/301", "/302", "/303"] {
                results.append(await app.session.send(app.request("POST", path, "x=1")))
            }
            return results
        },
        Scenario("a POST that stays one", ["200 POST x=1", "200 POST x=1"], foundationBug: "it drops the body") { app in
            let (body, response) = try await app.session.upload(
                for: app.request("POST", "/308"), from: Data("x=1".utf8))
            return [outcome(body, response, nil), await app.session.send(app.request("POST", "/307", "x=1"))]
        },
        Scenario("307 with a body stream", ["200 POST x=1"], foundationBug: "it drops the body") { app in
            var request = app.request("POST", "/307")
            request.httpBodyStream = InputStream(data: Data("x=1".utf8))
            return [await app.session.send(request)]
        },
        Scenario("307, declined", ["sent 3", "redirect 307 to POST /echo", "head 307 /307", "data moved", "end 307"]) {
            await $0.watch($0.request("POST", "/307", "x=1"), .init(followsRedirects: false))
        },
        Scenario("a relative Location", ["404 no /folder/new"], foundationBug: "it resolves it against the root") {
            [await $0.get("/folder/old")]
        },
        Scenario("a redirect loop", ["too many redirects"]) { [await $0.get("/loop")] },
        Scenario("a redirect sets a cookie", ["200 theme=dark"]) { [await $0.get("/enter")] },
        Scenario("a redirect removes a cookie", ["200 theme=dark", "200 nobody"], foundationBug: "it still sends it") {
            await [$0.get("/enter"), $0.get("/leave")]
        },
        Scenario("401, answered", ["challenge shop after 0", "challenge shop after 1", "end 200"]) { app in
            await app.watch(app.request("GET", "/private"), .init(passwords: ["wrong", "open"]))
                .filter { $0.hasPrefix("challenge") || $0.hasPrefix("end") }
        },
        Scenario(
            "401, answered, as the delegate hears it",
            ["challenge shop after 0", "head 200 /private", "data welcome", "end 200"],
            foundationBug: "it delivers the 401's head and body as well"
        ) { await $0.watch($0.request("GET", "/private"), .init(passwords: ["open"])) },
        Scenario("401, cancelled", ["end cancelled"]) {
            await $0.watch($0.request("GET", "/private")).suffix(1)
        },
        Scenario("401, with no delegate", ["401 who?"], foundationBug: "it never ends") { [await $0.get("/private")] },
    ]

    static let interruptions = [
        Scenario("a stream", ["head 200 /events", "data data: 1\n\ndata: 2\n\n", "end 200"]) { app in
            await app.watch(
                app.request("GET", "/events"),
                .init(onPiece: { [gotFirstEvent = app.gotFirstEvent] _ in gotFirstEvent.signal { $0 = true } }))
        },
        Scenario("a stream, async", ["200 data: 1\n\ndata: 2\n\n"]) { app in
            app.gotFirstEvent.signal { $0 = true }
            return [await app.get("/events")]
        },
        Scenario(
            "cancelled in a stream", ["head 200 /events", "data data: 1\n\n", "end cancelled"],
            unservable: "the recorded stream may end before the app has cancelled"
        ) { await $0.watch($0.request("GET", "/events"), .init(onPiece: { $0.cancel() })) },
        Scenario("cancelled before it starts", ["200 hello", "cancelled"]) { app in
            await [app.get("/hello")]
                + app.complete { session, done in
                    let task = session.dataTask(with: app.request("GET", "/echo"), completionHandler: done)
                    task.cancel()
                    return task
                }
        },
        Scenario(
            "suspended in a stream", ["head 200 /events", "data data: 1\n\ndata: 2\n\n", "end 200"],
            foundationBug: "it sends the request again"
        ) { app in
            let options = Observer.ObserverOptions(onPiece: { [gotFirstEvent = app.gotFirstEvent] task in
                task.suspend()
                gotFirstEvent.signal { $0 = true }
                DispatchQueue.global().async { task.resume() }
            })
            return await app.watch(app.request("GET", "/events"), options)
        },
        Scenario(
            "a timeout", ["200 hello", "timed out"], unservable: "a server can only drop the connection",
            report: "was silent"
        ) { app in
            var request = app.request("GET", "/silent")
            request.timeoutInterval = 1
            return await [app.get("/hello"), app.session.send(request)]
        },
        Scenario(
            "a body that breaks off", ["head 200 /cut", "data half", "end connection lost"],
            foundationBug: "it reports an unknown error", report: "was lost"
        ) { await $0.watch($0.request("GET", "/cut")) },
    ]
}
