// swift-tools-version: 6.2
import Foundation
import PackageDescription

/// SwiftPM warns of a missing `.pc` file even those who use only the test libraries, so it is named only where Homebrew
/// has it. Elsewhere the compiler finds the library by itself.
func homebrewPackage(_ name: String) -> String? {
    let prefixes: [String] = ["/opt/homebrew", "/usr/local"]
    return prefixes.contains { FileManager.default.fileExists(atPath: "\($0)/lib/pkgconfig/\(name).pc") } ? name : nil
}

/// The modules on which the front ends stand, the lowest first.
let layers: [Target.Dependency] = ["CassetteCore", "CassetteDrift", "CassetteEngine", "CassetteLive"]

let package: Package = Package(
    name: "cassette",
    platforms: [.macOS(.v13), .iOS(.v16), .tvOS(.v16)],
    products: [
        .library(name: "CassetteXCTest", targets: ["CassetteXCTest"]),
        .library(name: "CassetteTesting", targets: ["CassetteTesting"]),
        .library(name: "CassetteKit", targets: ["CassetteKit", "CProcessStart"]),
        .executable(name: "cassette", targets: ["CassetteCLI"]),
    ],
    targets: [
        .target(name: "CassetteCore"),
        .target(name: "CassetteDrift", dependencies: ["CassetteCore"]),
        .target(name: "CassetteEngine", dependencies: ["CassetteCore", "CassetteDrift"]),
        .target(name: "CassetteLive", dependencies: ["CassetteCore", "CassetteDrift", "CassetteEngine"]),

        .target(name: "CassetteServer", dependencies: ["CassetteCore", "CassetteEngine"]),
        .target(name: "CassetteKit", dependencies: layers + ["CassetteServer"]),
        .target(name: "CProcessStart", dependencies: ["CassetteKit"]),
        .target(name: "CTestProcess", dependencies: ["CassetteKit", "CProcessStart"]),
        .target(name: "CassetteXCTest", dependencies: ["CassetteKit", "CTestProcess"]),
        .target(name: "CassetteTesting", dependencies: ["CassetteKit", "CTestProcess"]),
        .target(
            name: "CassetteNetwork",
            dependencies: ["CassetteCore", "CassetteServer", "CCurl", "CNghttp2", "COpenSSL"]),
        .target(name: "CassetteInterchange", dependencies: ["CassetteCore", "CassetteEngine", "CYAML"]),
        .target(name: "CassetteReview", dependencies: ["CassetteCore", "CassetteDrift", "CassetteEngine"]),
        .target(name: "CassetteOpenAPI", dependencies: ["CassetteCore", "CassetteDrift", "CassetteInterchange"]),
        .executableTarget(
            name: "CassetteCLI",
            dependencies: layers + [
                "CassetteServer", "CassetteNetwork", "CassetteInterchange", "CassetteReview", "CassetteOpenAPI",
                "CNamespace",
            ]),

        .systemLibrary(name: "CCurl"),
        .systemLibrary(name: "CNamespace"),
        .systemLibrary(name: "CNghttp2", pkgConfig: homebrewPackage("libnghttp2")),
        .systemLibrary(name: "COpenSSL", pkgConfig: homebrewPackage("openssl")),
        .systemLibrary(name: "CYAML", pkgConfig: homebrewPackage("yaml-0.1")),

        .target(name: "TestSupport", dependencies: ["CassetteCore"], path: "Tests/TestSupport"),
        .testTarget(name: "CoreTests", dependencies: layers + ["TestSupport"]),
        .testTarget(name: "ServerTests", dependencies: layers + ["CassetteServer", "CassetteNetwork", "TestSupport"]),
        .testTarget(
            name: "InterchangeTests", dependencies: layers + ["CassetteInterchange", "CassetteNetwork", "TestSupport"]),
        .testTarget(name: "ReviewTests", dependencies: ["CassetteReview", "TestSupport"]),
        .testTarget(name: "CommandTests", dependencies: ["CassetteCore", "TestSupport"], exclude: ["Fixtures"]),
        .testTarget(
            name: "KitTests",
            dependencies: layers + ["CassetteServer", "CassetteXCTest", "CassetteTesting", "TestSupport"]),
        .executableTarget(name: "ExampleApp", path: "Tests/ExampleApp"),
        .executableTarget(name: "InProcessBenchmark", dependencies: ["CassetteKit"], path: "Tests/InProcessBenchmark"),
        .testTarget(name: "ExampleTests", dependencies: ["CassetteXCTest", "CassetteTesting"]),
    ]
)
