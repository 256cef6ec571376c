# On Unix, system() and system2() wait in the C library's system(), which ignores Ctrl-C. After a timeout had ended
# the program, the code would go on with its next line. These copies wait for a pipe, and so take the interrupt.

stock_system <- system

# Does the work of R's internal system() for a program whose output is not captured. That goes to the terminal, as
# stderr does, and only the status is captured. R 4.5 would keep the program of a pipe() from reading the terminal.
run_and_wait <- function(command) {
  script <- paste("trap : INT; /bin/sh -c", shQuote(command[1L]), ">&2; echo $?")
  printed <- suppressWarnings(stock_system(script, intern = TRUE))
  status <- if (length(printed) == 1L) as.integer(printed) else 1L # The shell itself was killed.
  if (status == 127L) {
    warning("error in running command", call. = FALSE, domain = "R")
  }
  invisible(status)
}

# Takes the first arguments of R's internal system(). With capture or a time limit, R waits in other ways.
ignores_interrupts <- function(command, intern, timeout, ...) {
  isFALSE(intern) && isTRUE(timeout == 0) && is.character(command) && isTRUE(nzchar(command[1L]))
}

# Returns the code with run_and_wait() in front of each call of R's internal system().
with_interrupts <- function(code) {
  if (!is.call(code) || !".Internal" %in% all.names(code)) {
    return(code)
  }
  if (!identical(code[[1L]], quote(.Internal)) || !identical(code[[2L]][[1L]], quote(system))) {
    return(as.call(lapply(code, with_interrupts)))
  }
  arguments <- as.list(code[[2L]])[-1L]
  bquote({
    on.exit(take_pending_interrupt(), add = TRUE)
    if (ignores_interrupts(..(arguments))) run_and_wait(.(arguments[[1L]])) else .(code)
  }, splice = TRUE)
}

make_system_interruptible <- function() {
  if (.Platform$OS.type != "unix") {
    return()
  }
  helpers <- mget(c("ignores_interrupts", "run_and_wait", "take_pending_interrupt"), hook)
  scope <- list2env(helpers, parent = .BaseNamespaceEnv)
  for (name in c("system", "system2")) {
    original <- baseenv()[[name]]
    set_in_base(name, as.function(c(formals(original), with_interrupts(body(original))), scope))
  }
}
