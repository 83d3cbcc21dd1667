// An app that links nothing of cassette. It sends the same order twice to the API that `API_URL` names.

import Foundation

#if canImport(FoundationNetworking)
    import FoundationNetworking
#endif

let base = ProcessInfo.processInfo.environment["API_URL"] ?? ""
guard base.hasPrefix("http"), let url = URL(string: base + "/orders?coupon=c2F2ZQ==&filter=size=large") else {
    print("Set API_URL")
    exit(2)
}
var order = URLRequest(url: url)
order.httpMethod = "POST"
order.httpBody = Data(#"{"item":"pizza"}"#.utf8)
order.setValue("application/json", forHTTPHeaderField: "Content-Type")

for _ in 1...2 {
    let status = (try await URLSession.shared.data(for: order).1 as? HTTPURLResponse)?.statusCode ?? 0
    print(status == 200 ? "Order placed" : "Something went wrong (\(status))")
}
