import CassetteTesting

struct ReceiptsService {
    enum Failure: Error {
        case badRequest, signedOut, forbidden, noSuchUser, serverDown, tooSlow, noConnection
    }

    let session: URLSession

    func receipts(of user: UUID) async throws -> [String] {
        do {
            let (body, response) = try await session.data(from: url("https://shop.test/users/\(user)/receipts"))
            switch (response as? HTTPURLResponse)?.statusCode {
            case 200: return try JSONDecoder().decode([String].self, from: body)
            case 400: throw Failure.badRequest
            case 401: throw Failure.signedOut
            case 403: throw Failure.forbidden
            case 404: throw Failure.noSuchUser
            case 504: throw Failure.tooSlow
            default: throw Failure.serverDown
            }
        } catch let error as URLError {
            throw error.code == .timedOut ? Failure.tooSlow : Failure.noConnection
        }
    }
}

struct ReceiptsTests {
    @Test(.stubs) func listsReceipts() async throws {
        let replay = try ReplaySession.current
        replay.stub(.path("/users/*/receipts"), with: .json(["coffee", "train"]))

        #expect(try await ReceiptsService(session: replay.urlSession).receipts(of: UUID()) == ["coffee", "train"])
    }

    @Test func mapsEveryFailure() async throws {
        let expected: [StubFailure: ReceiptsService.Failure] = [
            .status(400): .badRequest, .status(401): .signedOut, .status(403): .forbidden, .status(404): .noSuchUser,
            .status(500): .serverDown, .status(504): .tooSlow, .timeout: .tooSlow, .offline: .noConnection,
        ]
        try await forEachFailure(of: .path("/users/*/receipts")) { replay, failure in
            let error = try #require(expected[failure])
            await #expect(throws: error) {
                try await ReceiptsService(session: replay.urlSession).receipts(of: UUID())
            }
        }
    }
}
