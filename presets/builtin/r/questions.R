# Has the open page sent before R waits for an answer. This file is loaded with the first plot.

# Takes what readLines() or scan() is to read from.
flush_if_keyboard <- function(input) {
  name <- if (inherits(input, c("terminal", "file"))) summary.connection(input)$description else input
  if (identical(name, "stdin") || identical(input, "")) {
    plots$flush()
  }
}

# Returns a copy of the function that evaluates `first` before its own code. A wrapper would show in error messages.
preceded_by <- function(first, original) {
  helpers <- list(flush_plots = plots$flush, flush_if_keyboard = flush_if_keyboard)
  scope <- list2env(helpers, parent = environment(original))
  as.function(c(formals(original), call("{", first, body(original))), scope)
}

# browser() must be called by the frame that it is to show, so the page is sent when its name is looked up.
find_browser <- function() {
  plots$flush()
  browser
}

send_plots_before_questions <- function() {
  set_in_base("readLines", preceded_by(quote(if (!is.null(con)) flush_if_keyboard(con)), readLines))
  set_in_base("scan", preceded_by(quote(if (missing(text) && !is.null(file)) flush_if_keyboard(file)), scan))
  set_in_utils("menu", preceded_by(quote(flush_plots()), utils::menu))
  makeActiveBinding("browser", find_browser, .AutoloadEnv)
}
