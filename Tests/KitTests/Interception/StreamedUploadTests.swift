import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.takesTurns) struct StreamedUploadTests {
    /// Gives nothing until it is ended, as the body of a client that first waits for the response.
    private final class OpenStream: InputStream {
        let isEnded = Locked(false)

        override func read(_ buffer: UnsafeMutablePointer<UInt8>, maxLength: Int) -> Int {
            isEnded.wait { $0 }
            return 0
        }
    }

    @Test(.enabled(if: ChildTests.canRun, "Apple's InputStream is a class cluster"))
    func anUploadThatWaitsForItsResponseFailsTheTestAndDoesNotHang() async {
        let stream = OpenStream(data: Data())
        defer { stream.isEnded.signal { $0 = true } }
        var request = URLRequest("POST", "https://shop.test/audio")
        request.httpBodyStream = stream
        request.timeoutInterval = 0.05
        let message = await errorMessage {
            try await withStubs { replay in
                replay.stub(.any, with: .status(200))
                #expect(await replay.urlSession.send(request) == "timed out")
            }
        }
        #expect(message.includes("end the upload before you wait for the response"), "\(message)")
    }
}
