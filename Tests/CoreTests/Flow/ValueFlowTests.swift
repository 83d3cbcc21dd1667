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

    @Test func aUUIDThatTheClientSendsBackInCapitalsIsTheAPIs() throws {
        let (issued, own) = (ResentWriteTests.uuid, ResentWriteTests.otherUUID)
        let flow = ValueFlow([
            try exchange("POST /orders?ref=\(own.uppercased())", gives: .json(#"{"id":"\#(issued)","ref":"\#(own)"}"#)),
            try exchange("/orders/\(issued.uppercased())?ref=\(own)", gives: .json("{}")),
        ])
        #expect(flow.holdsValueFromAPI(Bytes(issued.uppercased())))
        #expect(!flow.holdsValueFromAPI(Bytes(own)) && !flow.holdsValueFromAPI(Bytes(own.uppercased())))
    }

    @Test func aWriteMakesItsOwnIDsAndNoneThatTheRunHadSeen() throws {
        let flow = ValueFlow([
            try exchange("/users", gives: .json(#"[{"id":"usr_4Tg8Hj2Kq9"}]"#)),
            try exchange(
                "POST /orders", gives: .json(#"{"id":"ord_81KxP2mQ7v","owner":{"id":"usr_9Zz8Yy7Xx6"}}"#, status: 201)),
            try exchange("POST /users", gives: .json(#"{"id":"usr_4Tg8Hj2Kq9"}"#, status: 201)),
            try exchange("DELETE /orders/ord_81KxP2mQ7v", gives: .json("{}")),
        ])
        #expect(flow.interactions.indices.map(flow.madeIDs) == [[], ["ord_81KxP2mQ7v"], [], []])
        #expect(flow.usesOfWhatWasMade(at: 1).map(\.mention.value) == ["ord_81KxP2mQ7v"])
    }

    @Test func aLaterListDoesNotChangeWhatAMadeIDStandsFor() throws {
        let flow = ValueFlow([
            try exchange("POST /orders", gives: .json(#"{"id":7}"#, status: 201)),
            try exchange("/orders", gives: .json(#"[{"id":7}]"#)),
            try exchange("/orders/7", gives: .json("{}")),
        ])
        #expect(flow.counterparts(in: .json(#"{"id":41}"#, status: 201), of: 0).map(\.live) == ["41"])
        #expect(flow.counterparts(in: .json(#"[{"id":99}]"#), of: 1).isEmpty)
    }

    @Test func thePiecesOfAnUploadedFileAreNoMentions() throws {
        let file = String(repeating: "iVBORw0K/7/Ggo+AAAA", count: 200)
        let upload = try request("POST /images", jsonType, #"{"data":"\#(file)","link":"users/7"}"#)
        let mentions = MentionReader(subject: RequestSubject(upload)).all(in: upload)
        #expect(mentions.filter { $0.value == "7" }.map(\.field.name) == ["link"])
    }
}
