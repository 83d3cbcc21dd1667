import CassetteCore
import TestSupport
import Testing

@Suite(.serialized) struct JavaClientTests {
    /// It prints a property of the user's, and then gets each URL with both of the JDK's clients.
    static let program: Bytes = """
        import java.net.URI;
        import java.net.http.*;

        class Get {
            public static void main(String[] urls) throws Exception {
                System.out.print(System.getProperty("greeting", ""));
                for (String url : urls) {
                    System.out.print(new String(URI.create(url).toURL().openStream().readAllBytes()));
                    HttpRequest request = HttpRequest.newBuilder(URI.create(url)).build();
                    System.out.print(HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body());
                }
            }
        }
        """

    let folder: Folder
    let nginx: Nginx

    init() throws {
        folder = try Folder()
        nginx = try Nginx()
        try nginx.put("a.json", "[1]")
        try folder.write("Get.java", Self.program)
    }

    @Test func recordsAndReplaysHTTPSAndKeepsTheUsersOptions() throws {
        let environment = ["JAVA_TOOL_OPTIONS": "-Dgreeting='hi there'", "CASSETTE_HOME": folder["Ann's \"own\" home"]]
        let command = ["--", "java", "Get.java", nginx.secureURL + "/a.json", nginx.url + "/a.json"]
        let record = ["record", "c.json", "--cacert", nginx.certificate]
        let live = try folder.start(record + command, environment: environment).wait()
        #expect(live.status == 0, "\(live.errors)")
        #expect(live.output == "hi there[1][1][1][1]")
        #expect(try folder.outcomes(in: "c.json").count == 4)

        nginx.stop()
        let replayed = try folder.start(["replay", "c.json", "--strict"] + command, environment: environment).wait()
        #expect(replayed.status == 0, "\(replayed.errors)")
        #expect(replayed.output == live.output)
    }

    @Test(arguments: ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", nil])
    func theUsersOwnProxyIsNotAWayPastReplay(variable: String?) throws {
        let proxy = try Origin.echoingPaths()
        try folder.writeEchoes([proxy.url + "/a"])
        let options = ["-Dhttp.proxyHost=127.0.0.1", "-Dhttp.proxyPort=\(proxy.port)", "-Dgreeting=hi"]
        let result = try folder.start(
            ["replay", "c.json", "--", "java"] + (variable == nil ? options : []) + ["Get.java", proxy.url + "/a"],
            environment: variable.map { [$0: options.joined(separator: " ")] } ?? [:]
        ).wait()
        #expect(result.output == #"hi["/a"]["/a"]"#, "\(result.errors)")
        #expect(proxy.connectionCount == 0)
    }

    @Test(arguments: ["JKS", "PKCS12"]) func theUsersOwnStoreIsStillTrusted(type: String) throws {
        let store = ["-keystore", "own store", "-storetype", type, "-storepass", "sesame"]
        let key = ["-genkeypair", "-keyalg", "EC", "-dname", "CN=ann", "-keypass", "sesame"]
        for step in [key, ["-importcert", "-noprompt", "-alias", "api", "-file", nginx.certificate]] {
            try #require(try Child.run(["keytool"] + step + store, in: folder.path).status == 0)
        }
        try folder.writeEchoes(["https://127.0.0.1:\(nginx.securePort)/a"])
        let options = "\"-Djavax.net.ssl.trustStore=own store\" -Djavax.net.ssl.trustStorePassword=sesame"
        let urls = [nginx.secureURL + "/a.json", "https://127.0.0.1:\(nginx.securePort)/a"]
        let result = try folder.start(
            ["replay", "c.json", "--pass-through", "localhost", "--", "java", "Get.java"] + urls,
            environment: ["JAVA_TOOL_OPTIONS": options]
        ).wait()
        #expect(result.output == #"[1][1]["/a"]["/a"]"#, "\(result.errors)")
    }

    @Test(arguments: [Bytes("no store"), Bytes([0xFE, 0xED, 0xFE, 0xED, 0, 0, 0, 2, 0xFF, 0xFF, 0xFF, 0xFF, 0])])
    func aStoreThatCannotBeReadIsAWarning(content: Bytes) throws {
        try folder.writeEchoes([])
        try folder.write("own", content)
        let environment = ["JAVA_TOOL_OPTIONS": "-Djavax.net.ssl.trustStore=own"]
        let result = try folder.cassette("replay", "c.json", "--", "true", environment: environment)
        #expect(result.status == 0)
        #expect(result.errors.includes("warning: Java will not trust the certificates in own"))
    }
}
