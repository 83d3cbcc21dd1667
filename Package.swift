// swift-tools-version: 6.2
import Foundation
import PackageDescription

/// SwiftPM warns of a missing `.pc` file even those who use only the test libraries, so it is named only where Homebrew
/// has it. Elsewhere the compiler finds the library by itself.
func homebrewPackage(_ name: String) -> String? {
    let prefixes: [String] = ["/opt/homebrew", "/usr/local"]
    return prefixes.contains { FileManager.default.fileExists(atPath: "\($0)/lib/pkgconfig/\(name).pc") } ? name : nil
}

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
        .target(name: "CassetteServer", dependencies: ["CassetteCore"]),
        .target(name: "CassetteKit", dependencies: ["CassetteCore", "CassetteServer"]),
        .target(name: "CProcessStart", dependencies: ["CassetteKit"]),
        .target(name: "CTestProcess", dependencies: ["CassetteKit", "CProcessStart"]),
        .target(name: "CassetteXCTest", dependencies: ["CassetteKit", "CTestProcess"]),
        .target(name: "CassetteTesting", dependencies: ["CassetteKit", "CTestProcess"]),
        .target(
            name: "CassetteNetwork",
            dependencies: ["CassetteCore", "CassetteServer", "CCurl", "CNghttp2", "COpenSSL"]),
        .target(name: "CassetteInterchange", dependencies: ["CassetteCore", "CYAML"]),
        .target(name: "CassetteReview", dependencies: ["CassetteCore"]),
        .target(name: "CassetteOpenAPI", dependencies: ["CassetteCore", "CassetteInterchange"]),
        .executableTarget(
            name: "CassetteCLI",
            dependencies: [
                "CassetteCore", "CassetteServer", "CassetteNetwork", "CassetteInterchange", "CassetteReview",
                "CassetteOpenAPI", "CNamespace",
            ]),

        .systemLibrary(name: "CCurl"),
        .systemLibrary(name: "CNamespace"),
        .systemLibrary(name: "CNghttp2", pkgConfig: homebrewPackage("libnghttp2")),
        .systemLibrary(name: "COpenSSL", pkgConfig: homebrewPackage("openssl")),
        .systemLibrary(name: "CYAML", pkgConfig: homebrewPackage("yaml-0.1")),

        .target(name: "TestSupport", dependencies: ["CassetteCore"], path: "Tests/TestSupport"),
        .testTarget(name: "CoreTests", dependencies: ["CassetteCore", "TestSupport"]),
        .testTarget(name: "ServerTests", dependencies: ["CassetteServer", "CassetteNetwork", "TestSupport"]),
        .testTarget(name: "InterchangeTests", dependencies: ["CassetteInterchange", "CassetteNetwork", "TestSupport"]),
        .testTarget(name: "ReviewTests", dependencies: ["CassetteReview", "TestSupport"]),
        .testTarget(name: "CommandTests", dependencies: ["CassetteCore", "TestSupport"], exclude: ["Fixtures"]),
        .testTarget(
            name: "KitTests",
            dependencies: ["CassetteCore", "CassetteServer", "CassetteXCTest", "CassetteTesting", "TestSupport"]),
        .executableTarget(name: "ExampleApp", path: "Tests/ExampleApp"),
        .executableTarget(name: "InProcessBenchmark", dependencies: ["CassetteKit"], path: "Tests/InProcessBenchmark"),
        .testTarget(name: "ExampleTests", dependencies: ["CassetteXCTest", "CassetteTesting"]),
    ]
)
