version: 2
project_name: paddock

before:
  hooks:
    - .ci/release-files bin/release {{ .Version }}

builds:
  - id: paddock
    main: ./cmd/paddock
    env:
      - CGO_ENABLED=0
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X main.release={{ .Version }}
      # A client replaces an idle daemon of an earlier date.
      - -X main.releaseTime={{ if .IsGitDirty }}{{ .Timestamp }}{{ else }}{{ .CommitTimestamp }}{{ end }}
    mod_timestamp: "{{ .CommitTimestamp }}"
  - id: paddock-syntax
    main: ./cmd/paddock-syntax
    binary: paddock-syntax
    env:
      - CGO_ENABLED=0
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X main.release={{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - LICENSE
      - README*
      - docs
      - plugin
      - { src: bin/release/completions, dst: completions }
      - { src: bin/release/man, dst: man }
      - { src: bin/release/licenses, dst: licenses }

checksum:
  name_template: checksums.txt

# Each snapshot has a version of its own, so that people can tell them apart.
snapshot:
  version_template: "{{ incpatch .Version }}-snapshot.{{ .Timestamp }}"

# The archives are built, and published nowhere.
release:
  disable: true
