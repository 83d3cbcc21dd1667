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
        #expect(flow.isIssued("ord_81KxP2mQ7v") && !flow.isIssued("t_5Vb1Nm8Cz3"))
        #expect(flow.isSent("ord_81KxP2mQ7v", after: 0) && !flow.isSent("ord_81KxP2mQ7v", after: 1))
    }
}
