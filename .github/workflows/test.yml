name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    name: Linux, Swift ${{ matrix.swift }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        swift: ["6.2", "6.3"]
    container:
      image: swift:${{ matrix.swift }}-bookworm
      # Docker's default profiles forbid the namespaces that the tests of isolation make.
      options: --init --security-opt seccomp=unconfined --security-opt apparmor=unconfined --cap-add SYS_ADMIN --cap-add NET_ADMIN
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test
      # SwiftPM 6.4 builds with Swift Build by default.
      - if: matrix.swift == '6.3'
        run: swift build --build-system swiftbuild --build-tests --scratch-path .build/swiftbuild

  macos:
    name: macOS
    runs-on: macos-26
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test
      - run: .ci/checks/miss

  ios:
    name: iOS Simulator
    runs-on: macos-26
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      # The scheme leaves out the executable, whose C libraries iOS lacks. The skipped suites start other programs.
      - run: |
          device=$(xcrun simctl list devices available --json |
            jq -er '[.devices[][] | select(.name | startswith("iPhone"))] | last | .udid')
          xcodebuild test -scheme TestLibraries -destination "id=$device" \
            -skip-testing:KitTests/NginxTests -skip-testing:KitTests/ServingTests
          .ci/checks/miss "$device"
