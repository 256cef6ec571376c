# Lints the R files that are named on the command line.
local({
  files <- commandArgs(trailingOnly = TRUE)

  # The hook's files are loaded into one environment, so each may use the names that another defines.
  for (definition in unlist(lapply(files, parse))) {
    if (is.call(definition) && identical(definition[[1L]], quote(`<-`)) && is.name(definition[[2L]])) {
      assign(as.character(definition[[2L]]), function(...) NULL, globalenv())
    }
  }

  linters <- lintr::linters_with_defaults(lintr::line_length_linter(120L), cyclocomp_linter = NULL)
  found <- lapply(files, lintr::lint, linters = linters, parse_settings = FALSE)
  lapply(Filter(length, found), print)
  quit(status = as.integer(any(lengths(found) > 0L)))
})
