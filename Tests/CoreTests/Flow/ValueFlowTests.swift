import TestSupport
import Testing

@testable import CassetteCore

@Suite struct ValueFlowTests {
    @Test func aValueBelongsToTheSideThatHadItFirst() throws {
        let flow = ValueFlow([
            try exchange(
                "POST /orders", jsonType, #"{"ref": "ref_7Hq2Lx9Pz4"}"#,
                gives: .json(#"{"id": "ord_81KxP2mQ7v", "ref": "ref_7Hq2Lx9Pz4", "trace_id": "t_5Vb1Nm8Cz3"}"#)),
            try exchange("/orders/ord_81KxP2mQ7v?ref=ref_7Hq2Lx9Pz4", gives: .json("{}")),
        ])
        #expect(flow.holdsValueFromAPI("ord_81KxP2mQ7v") && !flow.holdsValueFromAPI("ref_7Hq2Lx9Pz4"))
        let issued = flow.interactions.indices.flatMap(flow.issued).map(\.value)
        #expect(issued.contains("ord_81KxP2mQ7v") && !issued.contains("t_5Vb1Nm8Cz3"))
        #expect(flow.isSent("ord_81KxP2mQ7v", after: 0) && !flow.isSent("ord_81KxP2mQ7v", after: 1))
    }

    @Test(arguments: [
        (#"{"data":[{"id":7}]}"#, true), (#"{"payload":[{"id":7}]}"#, true), (#"[{"number":7}]"#, true),
        (#"{"response":{"key":"7"}}"#, true), (#"{"team":{"id":7}}"#, false), (#"{"team":{"number":7}}"#, false),
        (#"{"count":7}"#, false),
    ])
    func aShortIDIsIssuedUnderEachWrapperAndName(body: String, isIssued: Bool) throws {
        let flow = ValueFlow([
            Interaction(request: try request("/users"), response: .json(body)),
            Interaction(request: try request("/users/7"), response: .json("{}")),
        ])
        #expect(flow.issued(at: 0).map(\.value) == (isIssued ? ["7"] : []))
    }
}
