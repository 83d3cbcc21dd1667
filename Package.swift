// swift-tools-version: 6.1
import PackageDescription

let package: Package = Package(
    name: "cassette",
    platforms: [.macOS(.v13), .iOS(.v16), .tvOS(.v16)],
    targets: [
        .target(name: "CassetteCore")
    ]
)
