import CassetteCore
import Testing

@Suite struct RouteTests {
    @Test func escapesAndTheQueryAreNoPartOfARoute() throws {
        let route = Route(of: try request("/caf%C3%A9/a?x=1"))
        #expect(try route == Route(of: request("/caf%c3%a9/%61")))
        #expect(try route != Route(of: request("POST /caf%C3%A9/a")))
    }

    @Test func eachLevelOfGeneralityLetsMoreSegmentsVary() throws {
        let route = Route(of: try request("/v2/users/7/keys/3f2b8c1e-9d4a-4e7b-8a55-0c6f1d2e3a4b"))
        let general = [Route.Generality.generated, .ids, .versions].map { route.general($0).description }
        #expect(general == ["GET /v2/users/7/keys/*", "GET /v2/users/*/keys/*", "GET /*/users/*/keys/*"])
    }

    @Test(arguments: [
        ("/users/ann", true), ("/users/ann/keys", false), ("/teams/ann", false), ("POST /users/ann", false),
    ])
    func aGeneralRouteCoversAnyValueOfOneSegment(line: String, isCovered: Bool) throws {
        let general = Route(of: try request("/users/7")).general(.ids)
        #expect(general.covers(Route(of: try request(line))) == isCovered)
    }
}
