# The loop that reads commands and evaluates them as R's own prompt would.
#
# No handler or function of the hook's is on the stack while the user's code runs, since each expression is a
# promise. So R itself reports errors and warnings, and obeys options(error) and options(warn). It then jumps to
# the top level, and the exit code of the one frame that a turn has stops that jump. The frame has no call,
# so no message names it. The wrappers of these .Internal functions would each add a frame that has one.

default_width <- 200L
widest <- 10000L

state <- new.env()
state$step <- "open" # The function that the next turn calls.
state$queue <- list() # The expressions of the command that have not begun.
state$status <- 0L
state$jit_level <- NULL # The user's level, while the hook has turned the compiler off.

# Interrupts are held back between turns, where they would end the loop. Each turn has a new frame, because a
# browser() at the top level leaves the one below it in single steps.
console_loop <- quote({
  .Internal(interruptsSuspended(TRUE))
  repeat .Internal(eval(turn, list(), hook))
})

# A step returns TRUE if it has made the promise `evaluated`. The compiler is off for the hook's own functions,
# which would take far longer to compile than they ever run.
turn <- quote({
  on.exit(return())
  if (is.null(state$jit_level)) {
    state$jit_level <- .Internal(enableJIT(0L))
  }
  if (isTRUE(steps[[state$step]]())) state$result <- .Internal(withVisible(evaluated))
})

# Stands for sys.calls(). Code that reads the stack, such as rlang's, fails at a frame without a call.
list_calls <- function() {
  calls <- .Internal(sys.calls())
  if (length(calls) > 0L && is.null(calls[[1L]])) {
    calls[[1L]] <- call("console")
  }
  calls
}

allow_interrupts <- function() .Internal(interruptsSuspended(FALSE))

# R looks for an interrupt only now and then, but always when it sleeps.
take_pending_interrupt <- function() .Internal(Sys.sleep(0))

# R prints the warnings that it has collected, and keeps them for warnings(), on its way to the top level.
print_warnings_and_leave <- function() invokeRestart("abort")

# Has the turn evaluate the expression, and go on with the step `then`. That finds state$result, or NULL after a jump.
evaluate_in_turn <- function(expression, where, then) {
  frame <- sys.frame(1L)
  do.call(delayedAssign, list("evaluated", expression, where, frame))
  # Scripts find their own path in sys.frame(1)$ofile, which is source()'s at R's own prompt.
  makeActiveBinding("ofile", function() sys.frame(2L)$ofile, frame)
  state$result <- NULL
  state$step <- then
  level <- state$jit_level
  state$jit_level <- NULL
  .Internal(enableJIT(level))
  .Internal(interruptsSuspended(FALSE))
  TRUE
}

open_console <- function() {
  state$step <- "take_code"
  rm(list = trigger, envir = .AutoloadEnv)
  # With an interrupt option, Ctrl-C does not call options(error), which may ask a question.
  options(prompt = state$user_prompt, interrupt = getOption("interrupt", note_interrupt))
  set_in_base("sys.calls", list_calls)
  set_in_base(".traceback", list_traceback)
  forget_trigger()
  addTaskCallback(flush_in_browser, name = "plots")
  FALSE
}

# In the debugger an interrupt leads back to its prompt, and does not end the command.
note_interrupt <- function() {
  if (is.null(findRestart("browser"))) {
    state$status <- 130L
  }
}

# Only the prompt of browser() calls task callbacks now.
flush_in_browser <- function(...) {
  plots$flush()
  TRUE
}

read_command <- function() {
  allow_interrupts()
  line <- read_first_line()
  if (line == trigger) {
    state$step <- "take_code"
  } else if (nzchar(line)) {
    lines <- read_further_lines(line)
    .Internal(interruptsSuspended(TRUE))
    begin_command()
    mark_typed(lines)
    enqueue(lines)
  }
  FALSE
}

take_code <- function() {
  begin_command()
  mark("T")
  path <- file.path(folder, "code.R")
  code <- rawToChar(readBin(path, "raw", file.size(path)))
  if (grepl("^#pdk [a-z]+\n$", code, useBytes = TRUE)) {
    state$queue <- list(as.call(list(act, trimws(substring(code, 6L)))))
    state$step <- "begin_expression"
  } else {
    lines <- strsplit(code, "\n", fixed = TRUE, useBytes = TRUE)[[1L]]
    Encoding(lines) <- "UTF-8"
    enqueue(lines)
  }
  FALSE
}

act <- function(action) invisible(load_part("actions.R", new.env(parent = hook))$run_action(action))

# Until its last expression has ended, a command counts as failed.
begin_command <- function() {
  state$status <- 1L
  state$step <- "draw"
}

# Nothing runs unless all of the code parses.
enqueue <- function(lines) {
  source <- if (isTRUE(getOption("keep.source"))) srcfilecopy("<text>", lines) else "<text>"
  parsed <- tryCatch(parse(text = lines, srcfile = source), error = conditionMessage)
  if (is.character(parsed)) {
    writeLines(paste("Error:", parsed), stderr())
    return()
  }
  state$queue <- as.list(parsed)
  state$step <- "begin_expression"
}

begin_expression <- function() {
  state$step <- "draw"
  if (length(state$queue) == 0L) {
    state$status <- 0L
    return(FALSE)
  }
  queue <- state$queue
  state$queue <- queue[-1L]
  evaluate_in_turn(queue[[1L]], globalenv(), then = "show_value")
}

# A table is not folded, unless the user has chosen a width. No variable can hold the empty symbol as a value.
show_value <- function() {
  state$step <- "draw"
  result <- state$result
  if (is.null(result)) {
    return(FALSE)
  }
  set_in_base(".Last.value", result$value)
  if (!result$visible) {
    end_expression()
  }
  if ((is.data.frame(result$value) || is.array(result$value)) && identical(getOption("width"), default_width)) {
    state$narrow <- options(width = widest)
  }
  scope <- new.env(parent = globalenv())
  delayedAssign("x", result$value, assign.env = scope)
  scope$print <- printer_of(result$value)
  evaluate_in_turn(quote(print(x)), scope, then = "end_expression")
}

printer_of <- function(value) {
  if (isS4(value)) {
    methods::show
  } else if (is.object(value) || is.function(value)) {
    print
  } else {
    print.default
  }
}

restore_width <- function() {
  if (!is.null(state$narrow)) {
    options(state$narrow)
    state$narrow <- NULL
  }
}

end_expression <- function() {
  state$step <- "draw"
  if (is.null(state$result)) {
    return(FALSE)
  }
  restore_width()
  allow_interrupts()
  take_pending_interrupt()
  state$step <- "begin_expression"
  print_warnings_and_leave()
}

# Takes the frame of the turn off the end of a traceback.
without_turn <- function(calls) {
  last <- length(calls)
  if (last == 0L || !(is.null(calls[[last]]) || identical(calls[[last]], "NULL"))) {
    return(calls)
  }
  if (last > 1L) calls[-last]
}

trim_traceback <- function() {
  calls <- baseenv()$.Traceback
  if (length(calls) > 0L) {
    set_in_base(".Traceback", without_turn(calls))
  }
}

stock_traceback <- .traceback

# Stands for .traceback(). A number asks for the present stack without that many calls, and this one is another.
list_traceback <- function(x = NULL, ...) {
  if (!is.numeric(x)) {
    return(stock_traceback(x, ...))
  }
  calls <- stock_traceback(x + 1L, ...)
  without_turn(calls)
}

# Follows every command, however it has ended.
draw <- function() {
  state$step <- "end_command"
  state$queue <- list()
  state$result <- NULL
  restore_width()
  trim_traceback()
  allow_interrupts()
  plots$flush(hurried = state$status == 130L)
  print_warnings_and_leave()
}

end_command <- function() {
  state$step <- "read_command"
  mark(paste0("E;", state$status, ";", getwd()))
  FALSE
}

steps <- list(
  open = open_console, read_command = read_command, take_code = take_code,
  begin_expression = begin_expression, show_value = show_value, end_expression = end_expression,
  draw = draw, end_command = end_command
)
