package repl_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func parallelRDesk(t *testing.T) *desk {
	t.Parallel()
	testkit.Need(t, "R")
	return newDesk(t)
}

func TestRAnswersAsItsPromptDoes(t *testing.T) {
	c := parallelRDesk(t).start(t, "r", "")
	for _, step := range []struct {
		code string
		exit int
		want string
	}{
		{"ls(all.names = TRUE)", 0, "character(0)"},
		{"grep('PADDOCK_HOOK|R_TESTS', names(Sys.getenv()), value = TRUE)", 0, "character(0)"},
		{"1; invisible(2); x <- 3; (y <- 4); NULL", 0, "[1] 1\n[1] 4\nNULL"},
		{"x <- 5; .Last.value", 0, "[1] 5"},
		{"sys.nframe(); sys.call(); parent.frame()", 0, "[1] 0\nNULL\n<environment: R_GlobalEnv>"},
		{"print.fig <- function(x) writeLines('a fig'); structure(1, class = 'fig')", 0, "a fig"},
		{"setClass('Pear', 'numeric'); setMethod('show', 'Pear', function(object) writeLines('a pear')); new('Pear')", 0, "a pear"},
		{"function(a)  a # kept\n(function(a) {\n  a # kept\n})", 0, "function(a)  a\nfunction(a) {\n  a # kept\n}"},
		{"alist(a = )$a; 2", 0, "[1] 2"},
		{"(function() sys.calls()[[1]])()", 0, "console()"},
		{"compiler::enableJIT(-1)", 0, "[1] 3"},
		{"1; stop('cold'); 2", 1, "[1] 1\nError: cold"},
		{"f <- function() g(); g <- function() stop('cold'); f()", 1, "Error in g() : cold"},
		{"length(.traceback()); unlist(.traceback())", 0, "[1] 3\n[1] \"stop(\\\"cold\\\")\" \"g()\"            \"f()\""},
		{"geterrmessage()", 0, `[1] "Error in g() : cold\n"`},
		{"warning('damp'); 1", 0, "Warning message:\ndamp\n[1] 1"},
		{"h <- function() warning('wet'); h()", 0, "Warning message:\nIn h() : wet"},
		{"warnings()", 0, "Warning message:\nIn h() : wet"},
		{"{ h(); g() }", 1, "Error in g() : cold\nIn addition: Warning message:\nIn h() : wet"},
		{"options(warn = 2); h(); 1", 1, "Error in h() : (converted from warning) wet"},
		{"options(warn = 0, error = quote(writeLines('handled'))); g()", 1, "Error in g() : cold\nhandled"},
		{"options(error = function() traceback(2)); g()", 1, "Error in g() : cold\n3: (function ()\n   traceback(2))()\n2: stop(\"cold\") at <text>#1\n1: g()"},
		{"options(error = NULL); writeLines('writeLines(sys.frame(1)$ofile)', 'own.R'); source('own.R')", 0, "own.R"},
		{"length(capture.output(print(as.data.frame(t(1:30)))))", 0, "[1] 2"},
	} {
		r := c.eval(step.code).exits(step.exit)
		got := strings.TrimSpace(strings.ReplaceAll(r.out, " \n", "\n"))
		r.must(got == step.want, step.want)
	}
	c.eval("x <- 6; 1 +* 2").exits(1).has("unexpected '*'")
	c.eval("x").prints("[1] 5")
	wide := c.eval("as.data.frame(t(1:300))").ok().has("V300")
	wide.must(strings.Count(wide.out, "\n") == 1, "a header and one row")
	c.eval("getOption('width')").prints("[1] 200")
	c.enter("nchar('a\r  b')").has("[1] 5")
	if runtime.GOOS != "windows" {
		c.eval("system('echo out'); print(system('exit 3')); system2('echo', 'in', stdout = TRUE)").ok().is("out\n[1] 3\n[1] \"in\"")
		c.eval("system('no-such-program')").ok().has("error in running command")
		c.answer(c.eval("system('printf \"Name? \"; read name; echo hi $name')").in(supervisor.Input), "ada").ok().has("hi ada")
	}
}

func TestRQuestionsAndDebugger(t *testing.T) {
	c := parallelRDesk(t).start(t, "r", "")
	c.answer(c.eval("menu(c('fig', 'pear'))").in(supervisor.Input).has("2: pear"), "2").ok().has("[1] 2")
	c.answer(c.eval("scan(n = 1) + 1").in(supervisor.Input), "6").ok().has("[1] 7")

	outer := c.eval("f <- function(n) { browser(); n }; f(7)\n'after'").in(supervisor.Input)
	c.eval("n +\n1").is("[1] 8")
	c.eval("stop('inside')").has("inside")
	c.eval("c")
	c.await(supervisor.Wait{Command: outer.command}).ok().has("[1] 7").has("after")

	outer = c.eval("browser(); 5").in(supervisor.Input)
	c.eval("c")
	c.await(supervisor.Wait{Command: outer.command}).ok().has("[1] 5").lacks("debug")

	outer = c.eval("g <- function(n) { n <- n + 1; n }; debug(g); g(1); print('unreached')").in(supervisor.Input)
	c.eval("n\nn\nprint(n)").has("[1] 2")
	c.evalWithin(300*time.Millisecond, "Sys.sleep(60)").in(supervisor.Timeout)
	c.eval("Q")
	c.await(supervisor.Wait{Command: outer.command}).exits(1).lacks("unreached")
	c.eval("undebug(g); g(2)").prints("[1] 3")
}

func TestRPrintsPages(t *testing.T) {
	d := parallelRDesk(t)
	writeFiles(t, d.home, ".Rprofile", "options(pager = 'less', help_type = 'html', browser = 'false')\n")
	writeFiles(t, d.dir, "notes.txt", "né _\bf_\bi_\bg\n", "doc/figs.Rnw", "All about figs\n")
	c := d.start(t, "r", "")
	c.eval("?sum").ok().has("Sum of Vector Elements").has("Examples:")
	c.eval("file.show('notes.txt')").prints("né fig")
	c.eval("View(iris)").ok().has("virginica")
	c.eval("browseURL('notes.txt')").prints("Not opened in a browser: notes.txt")
	// Debian's R comes without vignettes, so this makes what vignette() returns.
	c.eval("structure(list(Dir = '.', Title = 'Figs', File = 'figs.Rnw', PDF = 'figs.pdf'), class = 'vignette')").ok().is("Figs\n./doc/figs.pdf\n\nAll about figs")
}

func TestRLeavesNoFiles(t *testing.T) {
	d := parallelRDesk(t)
	c := d.start(t, "r", "")
	c.eval("saved <- 1; save.image()").ok()
	c.reset()
	c.eval("exists('saved'); unlink('.RData')").prints("[1] FALSE")
	quit := c.eval("q(status = 3)").in(supervisor.Exited)
	quit.must(quit.Exit != nil && *quit.Exit == 3, "status 3")
	if entries, err := os.ReadDir(d.dir); len(entries) != 1 {
		t.Errorf("want only the desk's own folder, got %v, %v", entries, err)
	}
}

func TestRFindsStartUpFiles(t *testing.T) {
	d := parallelRDesk(t)
	writeFiles(t, d.home, ".Rprofile", "from <- 'home'\n", "named.R", "from <- Sys.getenv('FRUIT'); options(width = 60)\n")
	writeFiles(t, d.dir, ".Rprofile", "from <- 'project'; options(repos = c(CRAN = '@CRAN@'))\n")
	d.setenv("LANG=C")
	c := d.start(t, "r", "")
	c.eval("from; '@CRAN@' %in% getOption('repos'); toupper('é')").ok().is("[1] \"project\"\n[1] FALSE\n[1] \"É\"")
	writeFiles(t, d.dir, ".Renviron", "FRUIT=fig\nR_PROFILE_USER='"+filepath.ToSlash(d.home)+"/named.R'\n")
	c.reset()
	c.eval("from").prints(`[1] "fig"`)
	folded := c.eval("as.data.frame(t(1:30))").ok()
	folded.must(strings.Count(folded.out, "\n") > 1, "the user's width")
}

func TestRTellsOfAnErrorInTheProfile(t *testing.T) {
	d := parallelRDesk(t)
	writeFiles(t, d.home, ".Rprofile", "try(stop('caught'), silent = TRUE)\n")
	c := d.start(t, "r", "")
	first := c.eval("1").prints("[1] 1")
	first.must(first.Warning == "", "no warning of an error that was caught")
	for mistake, message := range map[string]string{"library(notthere)": "no package called", "1 +* 2": "unexpected '*'"} {
		writeFiles(t, d.home, ".Rprofile", "before <- 1\n"+mistake+"\nafter <- 2\n")
		c.reset()
		first = c.eval("ls()").prints(`[1] "before"`)
		first.must(strings.Contains(first.Warning, message), "a warning with "+message)
		second := c.eval("1")
		second.must(second.Warning == "", "the warning once only")
	}
}

func TestRProfileMayAsk(t *testing.T) {
	d := parallelRDesk(t)
	writeFiles(t, d.dir, ".Rprofile", "name <- readline('Who? ')\n")
	c, err := d.try(t, "r", "")
	wantError(t, err, "Who?")
	if c.repl.Session().Interactive() {
		t.Error("the question looks like another program that has taken the terminal")
	}
	c.send("ada\r")
	testkit.Eventually(t, "the REPL is ready", c.repl.AtPrompt)
	c.eval("name").prints(`[1] "ada"`)
}

// TestRPackages installs from a repository in a folder.
func TestRPackages(t *testing.T) {
	d := parallelRDesk(t)
	description := func(version string) string {
		return "Package: fig\nVersion: " + version + "\nTitle: Fig\nDescription: A fig.\nLicense: MIT\nByteCompile: no\nAuthor: Tests\nMaintainer: Tests <tests@example.invalid>\n"
	}
	writeFiles(t, d.dir, "fig/DESCRIPTION", description("1.0"), "fig/NAMESPACE", "", "repository/src/contrib/.keep", "", "library/.keep", "",
		"DESCRIPTION", "Package: shop\nDepends: R (>= 4.0)\nImports: stats,\n  fig (>= 1.0)\n",
		".Rprofile", `.libPaths('library')
options(repos = paste0('file:', normalizePath('repository', '/')), pkgType = 'source')
publish <- function(version) {
  tar(sprintf('repository/src/contrib/fig_%s.tar.gz', version), 'fig', 'gzip', tar = 'internal')
  tools::write_PACKAGES('repository/src/contrib', type = 'source')
}
`)
	c := d.start(t, "r", "")
	c.eval("publish('1.0')").ok()
	c.pkg("add", "missing").fails().has("not available")
	c.pkg("instantiate").ok()
	c.pkg("status", "fig").ok().has("fig 1.0")
	writeFiles(t, d.dir, "fig/DESCRIPTION", description("2.0"))
	c.eval("publish('2.0')").ok()
	c.pkg("update").ok()
	c.pkg("status").ok().has(" 2.0 ")
	c.pkg("rm", "fig").ok()
	c.pkg("status", "fig").fails().has("no package called")
	c.pkg("add", "./fig").ok()
	c.eval("library(fig)").ok()
	if info := c.info(); info["modules"] != "fig" || filepath.Base(info["environment"]) != "library" {
		t.Errorf("want fig and its library in %q", info)
	}
	c.eval("kept <- file('sunk', 'w'); sink(kept); sink(kept, type = 'message')").ok()
	if info := c.info(); info["modules"] != "fig" {
		t.Errorf("want the info to get past the sink, got %q", info)
	}
	c.pkg("test").fails().has("no tests/testthat")
	c.eval("print(1); message(2); sink(); sink(type = 'message'); close(kept); writeLines(readLines('sunk'))").ok().is("[1] 1\n2")
}
