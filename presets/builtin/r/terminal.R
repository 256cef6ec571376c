# Marks, the prompt, and the lines that a person types.

# Tests often replace this function of base R.
read_line <- readline

# Stands for readline() while the profiles run. Paddock would take the line editor for a program that has taken over.
ask_plainly <- function(prompt = "") {
  cat(prompt)
  terminal <- file("stdin")
  on.exit(close(terminal))
  trimws(paste(readLines(terminal, 1L), collapse = ""))
}

# Stands for readline() after that, since a question may be about the plot. questions.R has the other ways to ask.
ask_after_plots <- function(prompt = "") {
  force(prompt)
  plots$flush()
  .Internal(readline(prompt))
}

without_controls <- function(text) gsub("[\001-\037\177]", "", text, useBytes = TRUE)

as_mark <- function(message) paste0(settings[["OPEN"]], without_controls(message), settings[["CLOSE"]])

# Marks go to stderr, because a sink of messages can be lifted and put back, whereas sinks of output form a stack.
mark <- function(message) {
  diverted_to <- sink.number("message")
  if (diverted_to != 2L) {
    sink(type = "message")
    on.exit(sink(getConnection(diverted_to), type = "message"))
  }
  writeLines(as_mark(message), stderr(), sep = "", useBytes = TRUE)
  flush(stderr())
}

# Tells Paddock what was typed. A piece grows up to threefold by its escapes.
mark_typed <- function(lines) {
  text <- iconv(paste(lines, collapse = "\n"), "", "UTF-8", sub = "byte")
  starts <- seq.int(1L, nchar(text), by = 300L)
  pieces <- gsub("%", "%25", substring(text, starts, starts + 299L), fixed = TRUE)
  pieces <- gsub("\n", "%0A", pieces, fixed = TRUE)
  for (piece in gsub("\t", "%09", pieces, fixed = TRUE)) {
    mark(paste0("I;", piece))
  }
  mark("S")
}

read_first_line <- function() {
  prompt <- getOption("prompt")
  mark("A")
  mark(paste0("B;", prompt))
  line <- read_line(prompt)
  if (!nzchar(line) && !isatty(stdin())) {
    quit("no") # The terminal has gone, and every further read would be empty too.
  }
  line
}

# Returns what is still open at the end of the lines: "string", "expression" or "nothing".
left_open <- function(lines) {
  problem <- tryCatch(suppressWarnings(parse(text = lines, keep.source = FALSE)), error = conditionMessage)
  if (!is.character(problem)) {
    "nothing"
  } else if (grepl("^[^\n]*INCOMPLETE_STRING", problem, useBytes = TRUE)) {
    "string"
  } else if (startsWith(problem, sprintf("<text>:%d:0:", length(lines) + 1L))) {
    "expression"
  } else {
    "nothing"
  }
}

# Reads on until the lines are complete. In a string it uses scan(), since readline() drops the outer blanks.
read_further_lines <- function(lines) {
  repeat {
    remember(lines[length(lines)])
    line <- switch(left_open(lines),
      nothing = return(lines),
      expression = read_line(getOption("continue")),
      string = scan(
        stdin(), "",
        nlines = 1L, sep = "\n", quote = "", na.strings = character(), blank.lines.skip = FALSE, quiet = TRUE
      )
    )
    lines <- c(lines, paste(line, collapse = ""))
  }
}

# Adds a line to what the Up key recalls.
remember <- function(line) utils::timestamp(line, prefix = "", suffix = "", quiet = TRUE)

# R's own prompt has put the first trigger in the history. An R without a line editor has none, and says so by an error.
forget_trigger <- function() {
  path <- file.path(folder, "history")
  on.exit(unlink(path))
  tryCatch(
    {
      utils::savehistory(path)
      lines <- readLines(path)
      writeLines(lines[lines != trigger], path)
      utils::loadhistory(path)
    },
    error = function(condition) NULL
  )
}
