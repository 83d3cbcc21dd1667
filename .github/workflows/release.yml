# Builds the command's archives for a version tag, and attaches them to its release with their checksums.
name: Release

on:
  push:
    tags: ["[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    name: Linux
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container:
      # The archive needs a glibc about as new as the one that it is built with.
      image: swift:6.3-bookworm
      # Docker's default profiles forbid the namespaces that the check makes.
      options: --init --security-opt seccomp=unconfined --security-opt apparmor=unconfined --cap-add SYS_ADMIN --cap-add NET_ADMIN
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the program's version
        run: test "$GITHUB_REF_NAME" = "$(scripts/version)"
      - run: scripts/package archives
      - name: Use the archive where there is no Swift
        run: |
          scripts/require python3
          .ci/checks/archive archives/*.tar.gz
      - uses: actions/upload-artifact@v4
        with: {name: linux, path: archives, if-no-files-found: error}

  macos:
    name: macOS (not run yet)
    runs-on: macos-26
    timeout-minutes: 45
    # Nobody has run this job, so its failure does not hold back the Linux archive.
    continue-on-error: true
    steps:
      - uses: actions/checkout@v4
      - run: scripts/package archives
      - name: Run the demo with the archive
        run: |
          tar -xzf archives/*.tar.gz -C "$RUNNER_TEMP" --strip-components 1
          CASSETTE_BIN=$RUNNER_TEMP/bin/cassette scripts/demo
      - uses: actions/upload-artifact@v4
        with: {name: macos, path: archives, if-no-files-found: error}

  publish:
    name: Attach the archives
    needs: [linux, macos]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: {path: archives, merge-multiple: true}
      - name: Attach them to the release
        working-directory: archives
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NOTES: CHANGELOG.md says what is new. The macOS archive has not been run on any Mac but the one that built it.
        run: |
          sha256sum --check ./*.sha256
          gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1 ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --notes "$NOTES"
          gh release upload "$GITHUB_REF_NAME" ./*
