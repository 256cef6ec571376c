GO ?= go
# A changed tree gets a version of its own, so that people can tell its builds apart.
VERSION ?= $(shell git describe --tags --always --dirty=-$$(git diff HEAD 2>/dev/null | cksum | cut -d' ' -f1) 2>/dev/null)
# A client replaces an idle daemon of an earlier date. A build has its commit's date, or for
# a changed tree, where this is empty, its file's.
RELEASE_TIME ?= $(shell git diff --quiet HEAD 2>/dev/null && git log -1 --format=%ct)
BUILD = -trimpath -ldflags '-s -w -X main.release=$(VERSION) -X main.releaseTime=$(RELEASE_TIME)'
# The race detector needs a C compiler.
RACE ?= $(shell command -v $$($(GO) env CC) >/dev/null && echo -race)
TARGETS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
FUZZTIME ?= 20s

.PHONY: build install test test-windows lint lint-go lint-api cross bench soak fuzz assets grammars

build:
	CGO_ENABLED=0 $(GO) build $(BUILD) -o bin/ ./cmd/paddock ./cmd/paddock-syntax

install:
	CGO_ENABLED=0 $(GO) install $(BUILD) ./cmd/paddock ./cmd/paddock-syntax

# Never from the cache, which cannot see the source of the binary that the tests build.
test:
	$(GO) test $(RACE) -count=1 -timeout 25m ./...

test-windows:
	.ci/wine-test

lint: lint-go lint-api
	.ci/lint-hooks
	.ci/lint-web
	shellcheck -x .ci/run .ci/install .ci/wine-test .ci/wine-exec .ci/macos-test internal/syntax/wasm/build
	actionlint

# Each OS has files of its own.
lint-go:
	for target in $(TARGETS); do \
		export CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/}; \
		$(GO) vet ./... && golangci-lint run ./... || exit; \
	done

# Fails if an exported name of the last release was removed or changed.
lint-api:
	$(GO) run ./internal/apicheck

cross:
	for target in $(TARGETS); do CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} $(GO) build ./... || exit; done

bench: build
	$(GO) run ./internal/bench bin/paddock $(ONLY)

soak:
	PADDOCK_SOAK=10000 $(GO) test -timeout 30m -count=1 -v -run 'TestSoak|TestFault' ./internal/e2e
	PADDOCK_RACES=1000 $(GO) test -timeout 60m -count=1 -parallel 8 -v -run 'TestHookedPresets/.*/racing' ./repl

fuzz:
	for package in $$(git grep -l '^func Fuzz' '*_test.go' | sed 's,^,./,; s,/[^/]*$$,,' | uniq); do \
		for target in $$($(GO) test -list '^Fuzz' $$package | grep ^Fuzz); do \
			$(GO) test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package || exit; \
		done; \
	done

assets:
	webterm/third_party/refresh

# Needs npm, zig and tree-sitter; see docs/syntax.md.
grammars:
	internal/syntax/wasm/build $(ONLY)
