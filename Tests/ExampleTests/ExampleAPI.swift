import CassetteKit

/// The address at which `scripts/record-examples` runs the API to record these cassettes. Replay needs no server.
let exampleAPI = url("http://127.0.0.1:8745")

func url(_ text: String) -> URL {
    URL(string: text) ?? URL(fileURLWithPath: text)
}
