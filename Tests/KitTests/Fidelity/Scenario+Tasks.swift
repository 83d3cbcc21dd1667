import CassetteCore
import CassetteTesting
import TestSupport

extension Scenario {
    static let tasks = [
        Scenario("data, async", ["200 hello"]) { [await $0.get("/hello")] },
        Scenario("data, completion", ["200 hello"]) { app in
            await app.complete { $0.dataTask(with: app.request("GET", "/hello"), completionHandler: $1) }
        },
        Scenario("data, delegate", ["head 200 /hello", "data hello", "end 200"]) {
            await $0.watch($0.request("GET", "/hello"))
        },
        Scenario("data, async with a delegate", ["200 hello", "head 200 /hello", "data hello"]) { app in
            let observer = Observer()
            let session = app.session
            let (body, response) = try await session.data(for: app.request("GET", "/hello"), delegate: observer)
            await withCheckedContinuation { done in session.delegateQueue.addOperation { done.resume() } }
            return [outcome(body, response, nil)] + observer.events
        },
        Scenario("upload, async", ["200 PUT abc"]) { app in
            let (body, response) = try await app.session.upload(
                for: app.request("PUT", "/echo"), from: Data("abc".utf8))
            return [outcome(body, response, nil)]
        },
        Scenario("upload of a file, completion", ["200 POST abc"]) { app in
            let folder = try Folder()
            defer { withExtendedLifetime(folder) {} }
            let file = URL(fileURLWithPath: try folder.write("upload", "abc"))
            return await app.complete {
                $0.uploadTask(with: app.request("POST", "/echo"), fromFile: file, completionHandler: $1)
            }
        },
        Scenario("upload, delegate", ["sent 3", "head 200 /echo", "data POST abc", "end 200"]) { app in
            await Observer().watch(app.configuration) {
                $0.uploadTask(with: app.request("POST", "/echo"), from: Data("abc".utf8))
            }
        },
        Scenario("upload of the delegate's stream", ["sent 3", "head 200 /echo", "data PUT abc", "end 200"]) { app in
            await Observer(.init(bodyStream: "abc")).watch(app.configuration) {
                $0.uploadTask(withStreamedRequest: app.request("PUT", "/echo"))
            }
        },
        Scenario("a body stream", ["200 POST abc"]) { app in
            var request = app.request("POST", "/echo")
            request.httpBodyStream = InputStream(data: Data("abc".utf8))
            return [await app.session.send(request)]
        },
        Scenario("download, async", ["200 hello"]) { app in
            let (file, response) = try await app.session.download(for: app.request("GET", "/hello"))
            return [outcome(consume(file), response, nil)]
        },
        Scenario("download, completion", ["200 hello"]) { app in
            await app.complete { session, done in
                session.downloadTask(with: app.request("GET", "/hello")) { done(consume($0), $1, $2) }
            }
        },
        Scenario("download, delegate", ["wrote 5 of 5", "file hello", "end 200"]) { app in
            await Observer().watch(app.configuration) { $0.downloadTask(with: app.request("GET", "/hello")) }
        },
    ]

    static let messages = [
        Scenario("the head", ["a, b", "\"v3\"", "text/plain", "utf-8", "5"]) { app in
            let head = try await app.session.data(for: app.request("GET", "/hello")).1 as? HTTPURLResponse
            let fields = ["x-tag", "ETag"].map { head?.value(forHTTPHeaderField: $0) }
            return (fields + [head?.mimeType, head?.textEncodingName, head?.expectedContentLength.description]).map {
                $0 ?? ""
            }
        },
        Scenario("HEAD", ["0 bytes of 5"]) { app in
            let (body, head) = try await app.session.data(for: app.request("HEAD", "/hello"))
            return ["\(body.count) bytes of \(head.expectedContentLength)"]
        },
        Scenario("204", ["head 204 /204", "end 204"]) { await $0.watch($0.request("DELETE", "/204")) },
        Scenario("304", ["head 304 /304", "end 304"]) {
            await $0.watch($0.request("GET", "/304", headers: ["If-None-Match": "\"v3\""]))
        },
        Scenario("errors", ["404 no /gone", "500 broken", "401 expired"]) {
            await [$0.get("/gone"), $0.get("/500"), $0.get("/bearer")]
        },
        Scenario("100 Continue", ["201 made", "no X-Hop"]) { app in
            let request = app.request("POST", "/continue", "abc", headers: ["Expect": "100-continue"])
            let (body, head) = try await app.session.data(for: request)
            return [
                outcome(body, head, nil), (head as? HTTPURLResponse)?.value(forHTTPHeaderField: "X-Hop") ?? "no X-Hop",
            ]
        },
        Scenario("any bytes, and many", ["same", "same"]) { app in
            var results: [String] = []
            for count in [1, 60_000] {
                let sent = Data(repeatElement([0xFF, 0x3D, 0x00, 0x26, 0xFE], count: count).joined())
                let (body, _) = try await app.session.upload(for: app.request("POST", "/mirror"), from: sent)
                results.append(body == sent ? "same" : "\(body)")
            }
            return results
        },
        Scenario("httpAdditionalHeaders", ["200 own blue"]) { app in
            app.configuration.httpAdditionalHeaders = ["X-App": "shop", "X-Team": "blue"]
            return [await app.session.send(app.request("GET", "/headers", headers: ["x-app": "own"]))]
        },
        Scenario("the default Content-Type", ["200 application/x-www-form-urlencoded"]) {
            [await $0.session.send($0.request("POST", "/headers", "a=1"))]
        },
        Scenario("cookies", ["200 nobody", "200 in", "200 a=1 b=2", "a", "b"]) { app in
            await [app.get("/me"), app.get("/login"), app.get("/me")]
                + (app.configuration.httpCookieStorage?.cookies ?? []).map(\.name).sorted()
        },
        Scenario("cookies turned off", ["200 in", "200 nobody"]) { app in
            app.configuration.httpShouldSetCookies = false
            return await [app.get("/login"), app.get("/me")]
        },
    ]
}
