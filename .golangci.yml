version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
  exclusions:
    presets:
      - std-error-handling
    rules:
      # These methods of supervisor are deprecated for other programs, not for Paddock.
      - linters:
          - staticcheck
        text: "SA1019: .* is deprecated: It exists only for package repl\\."
formatters:
  enable:
    - gofmt
