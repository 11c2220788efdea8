# Builds the packages of a release, and installs and runs them on each platform. It publishes
# nothing: the packages are the artifacts of the run. docs/releasing.md has the other steps.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  web:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: |
          package=$(cargo pkgid --package ferrosol-cli)
          test "$GITHUB_REF_NAME" = "v${package##*@}"
      - run: cargo xtask web
      - uses: actions/upload-artifact@v4
        with:
          name: web
          path: target/web
          if-no-files-found: error

  packages:
    name: ${{ matrix.platform }}
    needs: web
    strategy:
      fail-fast: false
      matrix:
        # The container decides which glibc a binary needs.
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, container: "rust:1.95-bookworm" }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025 }
          - { platform: win32-arm64, runner: windows-11-arm }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - if: matrix.container
        run: apt-get update -qq && apt-get install -y -qq python3-venv
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Require the same output as on every other platform
        run: cargo test --locked --workspace --test properties recorded_outputs
      - uses: actions/download-artifact@v4
        with:
          name: web
          path: target/web
      - run: cargo xtask dist
      - name: Install each package, and run it
        run: cargo xtask check install
        env:
          FERROSOL: target/dist-build/release/ferrosol${{ runner.os == 'Windows' && '.exe' || '' }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/dist/${{ matrix.platform }}
          if-no-files-found: error
      - if: matrix.platform == 'linux-x64'
        uses: actions/upload-artifact@v4
        with:
          name: common
          path: target/dist/common
          if-no-files-found: error
