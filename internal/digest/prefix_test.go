package digest

import (
	"bytes"
	"strings"
	"testing"
)

var prefixCases = []struct{ name, prefix, source, level string }{
	{"BOM", "\ufeff", "", ""},
	{"GitHub and Azure", "2025-03-04T10:11:12.1234567Z ", "", ""},
	{"BOM and time", "\ufeff2025-03-04T10:11:12.1234567Z ", "", ""},
	{"ISO with offset", "2025-03-04T10:11:12+01:00 ", "", ""},
	{"ISO with space", "2025-03-04 10:11:12,123 ", "", ""},
	{"ISO with colon", "2025-03-04 10:11:12 +0100: ", "", ""},
	{"ISO with UTC", "2025-03-04 10:11:12.5 +0000 UTC ", "", ""},
	{"Go's log", "2025/03/04 10:11:12 ", "", ""},
	{"American", "3/4/2025, 1:11:12 PM ", "", ""},
	{"German", "04.03.2025 10:11:12 ", "", ""},
	{"Bamboo's date", "04-Mar-2025 10:11:12\t", "", ""},
	{"date(1)", "Tue Mar  4 10:11:12 CET 2025 ", "", ""},
	{"RFC 1123", "Tue, 04 Mar 2025 10:11:12 GMT ", "", ""},
	{"ts(1)", "Mar 04 10:11:12 ", "", ""},
	{"clock", "10:11:12 ", "", ""},
	{"clock with fraction", "10:11:12.345 ", "", ""},
	{"Jenkins console", "10:11:12  ", "", ""},
	{"Jenkins pipeline", "[2025-03-04T10:11:12.123Z] ", "", ""},
	{"bracketed clock", "[10:11:12] ", "", ""},
	{"bracketed 12 hours", "[1:11:12 PM] ", "", ""},
	{"kernel", "[   12.345678] ", "", ""},
	{"Open Build Service", "[  12s] ", "", ""},
	{"TeamCity", "[10:11:12]W:\t [Step 1/2] ", "Step 1/2", ""},
	{"TeamCity's short form", "[10:11:12][Step 2/3] ", "Step 2/3", ""},
	{"time against a name", "[10:11:12][web] ", "web", ""},
	{"Vagrant and Packer", "==> amazon-ebs.shop: ", "amazon-ebs.shop", ""},
	{"Terraform", "null_resource.db (local-exec): ", "null_resource.db", ""},
	{"Terraform with an index", `module.a["eu"].aws_instance.web[0] (remote-exec): `, `module.a["eu"].aws_instance.web[0]`, ""},
	{"GitLab", "2025-03-04T10:11:12.123456Z 00O ", "", ""},
	{"GitLab continued", "2025-03-04T10:11:12.123456Z 01E+", "", ""},
	{"container runtime", "2025-03-04T10:11:12.123456789Z stderr F ", "", ""},
	{"syslog", "Mar  4 10:11:12 box-1 shop[812]: ", "shop", ""},
	{"journal", "2025-03-04T10:11:12+0000 box kernel: ", "kernel", ""},
	{"Heroku", "2025-03-04T10:11:12.123456+00:00 app[web.1]: ", "web.1", ""},
	{"gh", "test (linux, 1.26)\tRun tests\t2025-03-04T10:11:12.1234567Z ", "test (linux, 1.26)\tRun tests", ""},
	{"gh with BOM", "test\tCheck ERROR codes\t\ufeff2025-03-04T10:11:12.1234567Z ", "test\tCheck ERROR codes", ""},
	{"Cloud Build", `Step #1 - "unit tests": `, `Step #1 - "unit tests"`, ""},
	{"act", "[CI/test]   | ", "CI/test", ""},
	{"Compose", "web-1  | ", "web-1", ""},
	{"Compose with time", "shop_db_1 | 2025-03-04T10:11:12.123456789Z ", "shop_db_1", ""},
	{"foreman", "10:11:12 web.1    | ", "web.1", ""},
	{"Paddock", "api | ", "api", ""},
	{"name with colon", "watch:css | ", "watch:css", ""},
	{"foreign name", "сервер | ", "сервер", ""},
	{"pm2", "0|shop     | ", "shop", ""},
	{"concurrently", "[0] ", "0", ""},
	{"concurrently with name", "[dev:api ] ", "dev:api", ""},
	{"kubectl", "[pod/web-5d9c/app] ", "pod/web-5d9c/app", ""},
	{"Ant", "    [javac] ", "javac", ""},
	{"Turborepo", "web:build: ", "web:build", ""},
	{"Turborepo with scope", "@shop/ui:test:unit: ", "@shop/ui:test:unit", ""},
	{"pnpm", "packages/web test:unit: ", "packages/web test:unit", ""},
	{"Lerna", "@shop/ui: ", "@shop/ui", ""},
	{"git's remote", "remote: ", "remote", ""},
	{"MSBuild", "12>", "12", ""},
	{"MSBuild padded", "     1:7>", "1:7", ""},
	{"CTest", "3: ", "3", ""},
	{"Nix", "hello-2.12> ", "hello-2.12", ""},
	{"Nix's quote", "       > ", "", ""},
	{"mock", "DEBUG util.py:446:  ", "", ""},
	{"mock with one space", "DEBUG util.py:446: ", "", ""},
	{"Docker", "#8 0.301 ", "#8", ""},
	{"Docker's recap", "0.301 ", "", ""},
	{"Docker's late recap", "123.4 ", "", ""},
	{"Docker on a terminal", " => => # ", "", ""},
	{"Gradle's stderr", "2025-03-04T10:11:12.123+0000 [ERROR] [system.err] ", "", ""},
	{"Gradle's lifecycle", "10:11:12.123 [LIFECYCLE] [class org.gradle.Build] ", "", "info"},
	{"Gradle's error", "10:11:12.123 [ERROR] [org.gradle.api.Task] ", "", "error"},
	{"sbt's info", "[info] ", "", "info"},
	{"sbt's warning", "[warn] ", "", "warning"},
	{"sbt's error", "[error] ", "", "error"},
	{"GitHub's annotation", "##[error]", "", "error"},
	{"Maven's info", "[INFO] ", "", "info"},
	{"logcat", "03-04 10:11:12.123  1234  1235 E Shop    : ", "Shop", "error"},
	{"logcat brief", "W/Shop( 1234): ", "Shop", "warning"},
	{"klog", "E0304 10:11:12.123456       1 cart.go:12] ", "", "error"},
	{"stack", "build\tImage\t2025-03-04T10:11:12.1234567Z #8 12.34 web:build: ", "web:build", ""},
	{"stack of services", "db  | pg-1  | [10:11:12] [0] ", "pg-1", ""},
}

func TestPrefixesComeOffAndIndentationStays(t *testing.T) {
	for _, c := range prefixCases {
		var scanner prefixScanner
		for _, text := range []string{"make[2]: *** stop", "fatal error: no", " one", "    four", "\ttab", "- want", "   12 | code", "      | ^~~", ""} {
			got := scanner.split([]byte(c.prefix + text))
			if string(got.text) != text || string(got.source) != c.source || got.level != c.level {
				t.Errorf("%s: %q gives text %q, source %q, level %q", c.name, c.prefix+text, got.text, got.source, got.level)
			}
		}
		if got := scanner.split([]byte(strings.TrimRight(c.prefix, " \t"))); len(got.text) > 0 {
			t.Errorf("%s: the prefix alone leaves %q", c.name, got.text)
		}
	}
}

var lookalikes = []string{
	`12 | puts("error: none")`, "   12 | code", "   | ^^^", "> 12 | code", "Line |", "E   | ValueError: no", "| a | b |", "ERROR | disk full",
	"[ERROR] Failed to execute goal", "[WARNING] old", "[Error] no", "[FAILED] Expected", "[  FAILED  ] Cart.Adds", "[ 50%] Building", "[3/4] RUN go build",
	"[vite]: no", "[!] no", "[]", "    [1] an element", "##[group]Run make",
	"file.c:3: error: no", "cart.go:12:5: undefined: x", "Makefile:3: *** stop", "cart.c:main: no", "ld:warning: old", "ERROR:root: no", "error:cart: no",
	"Errno::ENOENT: no", "std::sort: no", "node:events:497", "go: go.mod not found", "make: *** stop", "clang-14: error: no", "error: > 3 items",
	"src/cart error: no", "/usr/bin/ld final: no", "fatal error: no", "npm error code 1", "E/cart.cs(12): error CS1: no",
	"#8 ERROR: no", "#8 DONE 0.3s", "#0 0x55d in main", "   0: rust_begin_unwind", "  12:5  error  no", "2>&1", "1.5 seconds", "3 examples, 1 failure",
	"10:11:12:cart", "2025-03-04 was the day", "May fail", "FAIL\tshop/cart\t0.004s", "ok  \tshop/cart\t0.004s", "error> no", "--> src/main.rs:3:5",
}

func TestLookalikesStayWhole(t *testing.T) {
	var scanner prefixScanner
	for _, line := range lookalikes {
		if got := scanner.split([]byte(line)); string(got.text) != line || got.sourceID != 0 {
			t.Errorf("%q gives text %q and source %q", line, got.text, got.source)
		}
	}
}

func TestPrefixesThatEarlierLinesShow(t *testing.T) {
	var scanner prefixScanner
	for _, c := range [][2]string{
		{"web |   padded   ", "  padded"},
		{"web: before", "web: before"},
		{"web: > web@1.0.0 build", "> web@1.0.0 build"},
		{"web:   after", "  after"},
		{"    box: before", "    box: before"},
		{"==> box: Booting", "Booting"},
		{"    box:   after", "  after"},
		{"==> ERROR: no", "==> ERROR: no"},
		{"api: other", "api: other"},
		{"api build: before", "api build: before"},
		{"api build$ tsc", "api build$ tsc"},
		{"api build: after", "after"},
		{"test\tRun\tbefore", "test\tRun\tbefore"},
		{"test\tRun\t2025-03-04T10:11:12Z first", "first"},
		{"test\tRun\tsecond", "second"},
	} {
		if got := scanner.split([]byte(c[0])); string(got.text) != c[1] {
			t.Errorf("%q gives %q, want %q", c[0], got.text, c[1])
		}
	}
}

func TestTaggedTextKeepsWhatTheToolMayHavePrinted(t *testing.T) {
	for line, want := range map[string]string{
		"web | [error] a.js: no":      "[error] a.js: no",
		"[error] [cart] no":           "[error] [cart] no",
		"1:11:12 PM [vite] no":        "[vite] no",
		"10:11:12 cart:total: FAIL":   "cart:total: FAIL",
		"[web] [vite] no":             "[vite] no",
		"[web] 10:11:12 no":           "no",
		"2025-03-04T10:11:12Z   text": "  text",
	} {
		var scanner prefixScanner
		if got := scanner.split([]byte(line)).tagged; string(got) != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

func TestSourcesAreToldApartByAllTheirNames(t *testing.T) {
	var scanner prefixScanner
	id := func(line string) uint64 { return scanner.split([]byte(line)).sourceID }
	if id("10:11:12 web | [0] a") != id("10:11:13 web   | [0] b") {
		t.Error("the time or the padding changes the source")
	}
	if id("web | [0] a") == id("api | [0] a") || id("web | [0] a") == id("web | [1] a") {
		t.Error("two sources count as one")
	}
}

func TestSplittingDoesNotAllocate(t *testing.T) {
	var lines [][]byte
	for _, c := range prefixCases {
		lines = append(lines, []byte(c.prefix+"web: > text"))
	}
	var scanner prefixScanner
	allocations := testing.AllocsPerRun(10, func() {
		for _, line := range lines {
			scanner.split(line)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func FuzzSplitPrefix(f *testing.F) {
	for _, c := range prefixCases {
		for size := range len(c.prefix) + 1 {
			if size%3 == 0 || size > len(c.prefix)-3 {
				f.Add([]byte(c.prefix[:size]))
			}
		}
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		var scanner prefixScanner
		got := scanner.split(line[:len(line):len(line)])
		line = bytes.TrimRight(line, " ")
		if !bytes.HasSuffix(line, got.tagged) || !bytes.HasSuffix(got.tagged, got.text) {
			t.Fatalf("text %q and tagged text %q are not ends of the line", got.text, got.tagged)
		}
		if !bytes.Contains(line[:len(line)-len(got.text)], got.source) || (len(got.source) == 0) != (got.sourceID == 0) {
			t.Fatalf("source %q, with id %d, is not a name in the prefixes", got.source, got.sourceID)
		}
	})
}

func BenchmarkSplitPrefix(b *testing.B) {
	for _, c := range []struct{ name, prefix string }{
		{"none", ""},
		{"time", "2025-03-04T10:11:12.1234567Z "},
		{"stack", "build\tImage\t2025-03-04T10:11:12.1234567Z #8 12.34 web:build: "},
	} {
		var lines [][]byte
		for _, line := range fixture(b, "builds/cmake.log") {
			lines = append(lines, []byte(c.prefix+line))
		}
		b.Run(c.name, func(b *testing.B) {
			var scanner prefixScanner
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				scanner.split(lines[i%len(lines)])
			}
		})
	}
}
