import CassetteCore
import Testing

@Suite struct ResponseHeaderTests {
    @Test(
        arguments: [
            "Date", "x-amzn-RequestId", "x-amzn-requestid", "X-RateLimit-Remaining", "x-rate-limit-reset",
            "traceparent",
            "traceresponse", "x-amz-cf-pop", "x-mws-timestamp", "X-Cache-Hits", "X-MSEdge-Ref", "openai-processing-ms",
        ])
    func aHeaderOfOneCallIsVolatile(name: String) {
        #expect(HeaderKinds.isVolatileInResponse(name))
    }

    @Test(arguments: ["X-Ledger-Version", "X-Knowledge-Base", "X-Refund-Policy", "X-Timezone", "X-Lifespan", "X-Paid"])
    func aPartOfAWordExcusesNoHeader(name: String) {
        #expect(!HeaderKinds.isVolatileInResponse(name))
    }

    @Test(arguments: ["ETag", "Content-MD5", "x-goog-hash", "x-amz-checksum-crc32c", "Repr-Digest"])
    func aChecksumFollowsTheBody(name: String) {
        #expect(HeaderKinds.followsBody(name))
    }
}
