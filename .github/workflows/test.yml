name: test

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
  # Every check, with every interpreter, and the Windows build under Wine.
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    container:
      image: golang:1.26-bookworm # .ci/run installs Debian's packages
      options: --init
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  # Both scripts set CI, so a missing interpreter fails its tests. The programs that an OS
  # cannot have are listed in internal/testkit/need_*.go.
  macos:
    runs-on: macos-26
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: julia-actions/setup-julia@v2
        with:
          version: "1.12"
      - uses: ruby/setup-ruby@v1
        with:
          ruby-version: "3.3"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/macos-test

  # One job for each kind of pseudoconsole. No runner has Windows 10 itself.
  windows:
    name: windows (${{ matrix.console }})
    strategy:
      fail-fast: false
      matrix:
        include:
          - console: row by row # Build 20348 breaks lines at the margin, as Windows 10 does.
            os: windows-2022
            conpty: ""
          - console: repainting # Build 26100 is that of Windows 11 24H2.
            os: windows-2025
            conpty: ""
          - console: redistributable
            os: windows-2025
            conpty: 1.24.260710001
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: julia-actions/setup-julia@v2
        with:
          version: "1.12"
      - uses: ruby/setup-ruby@v1
        with:
          ruby-version: "3.3"
      - uses: r-lib/actions/setup-r@v2
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: ./.ci/windows-test.ps1 -ConPty '${{ matrix.conpty }}'
        shell: pwsh
