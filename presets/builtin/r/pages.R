# Help pages, files, tables and vignettes are printed, since nobody may be there to close a pager or see a browser.

print_files <- function(files, header = "", title = "", delete_files = FALSE) {
  if (delete_files) {
    on.exit(unlink(files))
  }
  header <- rep_len(header, length(files))
  for (i in seq_along(files)) {
    if (nzchar(header[i])) {
      writeLines(c(header[i], ""))
    }
    lines <- readLines(files[i], warn = FALSE)
    writeLines(gsub("_\b", "", lines, fixed = TRUE, useBytes = TRUE), useBytes = TRUE)
  }
}

# file.show() names its last argument so.
pager <- function(files, header, title, ...) print_files(files, header, title, ..1)

print_address <- function(url) writeLines(paste("Not opened in a browser:", url))

# A vignette is a PDF or a web page, so its source is what can be read here.
print_vignette <- function(x, ...) {
  documents <- file.path(x$Dir, "doc")
  writeLines(c(x$Title, file.path(documents, x$PDF[nzchar(x$PDF)]), ""))
  source <- file.path(documents, x$File)
  print_files(source[utils::file_test("-f", source)])
  invisible(x)
}

# Stands for View().
print_table <- function(x, title) {
  print(x)
  invisible()
}

show_pages_as_text <- function() {
  if (isNamespaceLoaded("utils")) {
    set_in_utils("View", print_table)
  }
  options(pager = pager, browser = print_address, help_type = "text")
  registerS3method("print", "vignette", print_vignette, baseenv())
}
