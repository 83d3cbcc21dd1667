#if os(Linux)
    import CassetteCore
    import CassetteServer
    import CassetteTesting
    import TestSupport

    @testable import CassetteKit

    @Suite struct SocketGuardTests {
        let folder: Folder
        let origin: Origin

        init() throws {
            folder = try Folder()
            origin = try Origin { _ in .json("{}") }
            try folder.write("shared.json", answering: [origin.url + "/price": "{}"])
        }

        private func run(_ test: String, _ variables: Variables = [:]) throws -> (passed: Bool, log: String) {
            try ChildTests.runAll("SocketSubject/" + test, api: origin.url, in: folder, variables)
        }

        @Test(arguments: [[:], Variables.check, .refresh, .learn, ["CASSETTE_NETWORK": "allow"]])
        func aConnectionToARecordedOriginFailsTheTest(variables: Variables) throws {
            let (passed, log) = try run("swallowed", variables)
            #expect(!passed && log.includes("refused a connection to 127.0.0.1:\(origin.port)"), "\(log)")
            #expect(log.includes("replay.serve(target: \"\(origin.url)\")"), "\(log)")
            #expect(try origin.settledConnectionCount() == 0)
        }

        @Test func anotherPortStaysOpen() throws {
            try folder.write("shared.json", answering: ["https://shop.test/price": "{}"])
            #expect(try run("swallowed").passed)
            #expect(try run("outside").log.includes("connected: true"))
            #expect(origin.requests.count == 2)
        }

        @Test func aProxyIsAWayToTheWeb() throws {
            try folder.write("shared.json", answering: ["https://shop.test/price": "{}"])
            let proxy = ["https_proxy": "localhost:\(origin.port)"]
            #expect(try !run("swallowed", proxy).passed)
            #expect(try run("outside", proxy).log.includes("connected: false"))
            #expect(try origin.settledConnectionCount() == 0)
        }

        @Test(arguments: [("passedThrough", 1), ("live", 1), ("blocked", 0), ("served", 0)])
        func whatTheTestAsksForPasses(test: String, requestCount: Int) throws {
            let (passed, log) = try run(test)
            #expect(passed, "\(log)")
            #expect(origin.requests.count == requestCount)
        }

        @Test func recordingLetsItThrough() throws {
            #expect(try run("swallowed", .record).passed)
            #expect(origin.requests.count == 1)
        }

        @Test func aNameIsRefusedBeforeItIsResolved() throws {
            let (passed, log) = try run("resolved")
            #expect(!passed && log.includes("aaa.test:443: its client does not use URLSession"), "\(log)")
        }

        @Test func aPermitIsForOneHostAndPort() throws {
            func isPermitted(_ hosts: String..., port: Int) -> Bool {
                Permits.contains(Endpoint(hosts: hosts, port: port))
            }
            Permits.add(try #require(HTTPURL("https://permitted.test:7")))
            #expect(isPermitted("192.0.2.1", port: 7), "no look-up has shown the name's address")
            Permits.noteLookUp(of: "permitted.test")
            #expect(isPermitted("permitted.test", "192.0.2.1", port: 7))
            #expect(!isPermitted("permitted.test", "192.0.2.1", port: 9))
            #expect(!isPermitted("other.test", "192.0.2.2", port: 7))
        }

        /// This only asks the guard, and connects to nothing.
        @Test func theWebsPortsAndAnOriginsAddressesAreRefused() async throws {
            try folder.write(answering: ["https://shop.test:8443/price": "{}"])
            func mayConnect(_ host: String, _ port: Int) throws -> Bool {
                SocketGuard.mayConnect(to: try #require(SocketAddress(numericHost: host, port: port)), onQueue: "")
            }
            let message = await errorMessage {
                try await folder.session { _ in
                    SocketGuard.didResolve("shop.test", to: [try SocketAddress(host: "127.0.0.9", port: 0)])
                    #expect(
                        try [80, 443, 8443, 5432].map { try mayConnect("127.0.0.8", $0) } == [false, false, true, true])
                    #expect(try [8443, 5432].map { try mayConnect("127.0.0.9", $0) } == [false, true])
                    #expect(
                        [nil, 8443, 5432].map { SocketGuard.mayResolve("shop.test", port: $0) } == [false, false, true])
                    #expect(SocketGuard.mayResolve("database.test", port: nil))
                }
            }
            #expect(message.includes("serve(target: \"https://shop.test:8443\")"), "\(message)")
            #expect(message.includes("serve(target: \"http://127.0.0.8\")"), "\(message)")
        }
    }
#endif
