package repl_test

import "runtime"

// rSpawn runs the program in the variable CHILD.
const rSpawn = "system2(Sys.getenv('CHILD'), c('-paddock-helper', 'hold', shQuote(Sys.getenv('LOCK')), 'sleep'))"

func init() {
	const (
		tick   = "cat('x', file = 'ticks', append = TRUE)"
		ticker = "for (i in 1:3000) { " + tick + "; Sys.sleep(0.02) }"
	)
	// R has no threads, so its background work is in other processes.
	inBackground := func(code string) string {
		return `system2(file.path(R.home('bin'), 'Rscript'), c('--vanilla', '--default-packages=NULL', '-e', shQuote("` + code + `")), wait = FALSE)`
	}
	h := hazards{
		older:     inBackground("for (i in 1:3000) { cat('x', file = 'older', append = TRUE); Sys.sleep(0.02) }"),
		lingering: []string{ticker + "\n" + ticker, inBackground(ticker) + "; Sys.sleep(60)"},
		stubborn:  []string{"repeat tryCatch(" + ticker + ", interrupt = identity)"},
		catching:  "repeat tryCatch({ " + tick + "; " + rSpawn + " }, interrupt = identity)",
		printing:  "repeat print('x')",
		brief:     []string{"Sys.sleep(0.01)", "until <- Sys.time() + 0.01; while (Sys.time() < until) NULL"},
		meddling: []string{`setwd('~'); Sys.setenv(PAGER = 'less')
options(prompt = '\001\033[35m\002mine> \001\033[0m\002', continue = 'more> ', pager = 'less', warn = 2, keep.source = FALSE)
.First <- function() { setwd('~'); options(prompt = paste('first', getOption('prompt'))) }
stop('a mistake')`},
		fatal:  []string{"q()"},
		where:  "writeLines(paste(basename(getwd()), Sys.getenv('PAGER')))",
		decoys: []string{"hook.R", "console.R", "actions.R", "code.R", ".RData"},
		decoy:  "file.create('ran')\n",
		sabotage: []string{
			"rm(list = setdiff(ls(all.names = TRUE), 'v'))",
			"cat <- print <- parse <- eval <- readline <- readBin <- getwd <- paste0 <- options <- invokeRestart <- function(...) stop('stub')",
			"closeAllConnections(); base::options(warn = 2, OutDec = ',', encoding = 'latin1', prompt = 'new> ', interrupt = NULL)",
			"for (name in setdiff(search(), c('.GlobalEnv', 'package:base'))) detach(name, character.only = TRUE)",
			"invokeRestart <- NULL; base::invokeRestart('abort')",
			"deep <- function() deep(); deep()",
		},
		lasting: [][3]string{
			{"6 * 7", ".Last.value", "[1] 42"},
			{"sink('sunk'); print(1)", "print(2); sink(); toString(readLines('sunk'))", `[1] "[1] 1, [1] 2"`},
			{"said <- file('said', 'w'); sink(said, type = 'message')", "message('a'); sink(type = 'message'); close(said); readLines('said')", `[1] "a"`},
			{"globalCallingHandlers(message = function(m) { writeLines('heard'); invokeRestart('muffleMessage') })", "message('a')", "heard"},
		},
	}
	if runtime.GOOS != "windows" {
		h.lingering = append(h.lingering,
			"parallel::mclapply(1:2, function(job) "+ticker+", mc.cores = 2)",
			"repeat system('printf x >>ticks; sleep 0.02')",
			"repeat system('printf x >>ticks; sleep 0.02', intern = TRUE)")
	}
	hazardsOf["r"] = h
}
