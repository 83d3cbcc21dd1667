// swift-tools-version: 6.2
import PackageDescription

let package = Package(
    name: "Coins",
    platforms: [.macOS(.v13)],
    dependencies: [.package(path: "../cassette")],
    targets: [
        .testTarget(
            name: "CoinTests",
            dependencies: [
                .product(name: "CassetteXCTest", package: "cassette"),
                .product(name: "CassetteTesting", package: "cassette"),
            ])
    ]
)
