import CassetteKit

/// Where `scripts/record-examples` runs the API that these cassettes were recorded from. Replay needs no server.
let exampleAPI = url("http://127.0.0.1:8745")

func url(_ text: String) -> URL {
    URL(string: text) ?? URL(fileURLWithPath: text)
}
