# The actions that preset.toml calls: info and pkg. This file is loaded when one is used.

arguments <- function() readLines(file.path(folder, "args"), encoding = "UTF-8")

fail <- function(...) stop(..., call. = FALSE, domain = NA)

# renv sets this variable when a profile activates the project.
uses_renv <- function() nzchar(Sys.getenv("RENV_PROJECT")) && isNamespaceLoaded("renv")

# The class of an active binding is not looked up, since that would run its code.
describe <- function(name) {
  kind <- if (bindingIsActive(name, globalenv())) "active binding" else class(globalenv()[[name]])[1L]
  sprintf("%s (%s)", name, kind)
}

info <- function() {
  writeLines(c(
    paste("version:", getRversion()),
    paste("environment:", if (uses_renv()) Sys.getenv("RENV_PROJECT") else .libPaths()[1L]),
    paste("variables:", toString(vapply(ls(globalenv()), describe, ""))),
    paste("modules:", toString(sort(setdiff(.packages(), c("base", getOption("defaultPackages")))))),
    paste("pid:", Sys.getpid())
  ))
}

# Returns the library to install in. Where the first cannot be written, R would ask whether to make the user's own.
writable_library <- function() {
  if (file.access(.libPaths()[1L], 2L) != 0L) {
    personal <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep, fixed = TRUE)[[1L]][1L]
    dir.create(personal, recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(personal, .libPaths()))
  }
  .libPaths()[1L]
}

# R's installer only warns of a package that is missing or does not build. This lets it finish, and then fails.
failing_on_warnings <- function(work) {
  problems <- character()
  withCallingHandlers(work, warning = function(condition) {
    problems <<- c(problems, conditionMessage(condition))
    invokeRestart("muffleWarning")
  })
  if (length(problems) > 0L) {
    fail(paste(problems, collapse = "\n"))
  }
}

# A package's name has neither a slash nor an underscore, which that of its archive has.
install <- function(packages) {
  is_path <- grepl("[/\\\\_]|^[.~]", packages)
  into <- writable_library()
  failing_on_warnings({
    if (!all(is_path)) {
      utils::install.packages(packages[!is_path], into)
    }
    if (any(is_path)) {
      utils::install.packages(packages[is_path], into, repos = NULL, type = "source")
    }
  })
}

# Returns the library that each package would be loaded from.
libraries_of <- function(packages) dirname(find.package(packages, .libPaths()))

uninstall <- function(packages) {
  libraries <- libraries_of(packages)
  failing_on_warnings(Map(utils::remove.packages, packages, libraries))
}

list_packages <- function(packages) {
  libraries_of(packages) # This fails for one that is not installed.
  installed <- utils::installed.packages(noCache = TRUE)
  wanted <- if (length(packages) > 0L) installed[, "Package"] %in% packages else !installed[, "Priority"] %in% "base"
  shown <- installed[wanted, , drop = FALSE]
  writeLines(paste(format(shown[, "Package"]), format(shown[, "Version"]), shown[, "LibPath"]))
}

# Without names, it updates only the library that add installs in.
update <- function(packages) {
  libraries_of(packages)
  into <- writable_library()
  failing_on_warnings(if (length(packages) > 0L) {
    utils::update.packages(instlib = into, oldPkgs = packages, ask = FALSE)
  } else {
    utils::update.packages(into, ask = FALSE)
  })
}

refuse_packages <- function(action) {
  if (length(arguments()) > 0L) {
    fail("pkg ", action, " works on the whole project, and takes no packages")
  }
}

install_dependencies <- function() {
  if (!file.exists("DESCRIPTION")) {
    fail("there is no DESCRIPTION in ", getwd(), ", and no renv project is active")
  }
  fields <- read.dcf("DESCRIPTION", c("Depends", "Imports", "LinkingTo"))
  needed <- trimws(sub("[(].*", "", unlist(strsplit(fields[!is.na(fields)], ",", fixed = TRUE))))
  install(setdiff(needed, c("", "R", .packages(all.available = TRUE))))
}

# The tests run in an R of their own, so that they leave the session's variables alone.
test <- function() {
  refuse_packages("test")
  if (!dir.exists(file.path("tests", "testthat"))) {
    fail("there is no tests/testthat in ", getwd())
  }
  code <- if (file.exists("DESCRIPTION")) "testthat::test_local()" else "testthat::test_dir('tests/testthat')"
  if (system2(file.path(R.home("bin"), "Rscript"), c("-e", shQuote(code))) != 0L) {
    fail("the tests failed")
  }
}

# renv takes NULL for all packages.
named_or_all <- function() if (length(arguments()) > 0L) arguments()

actions <- list(
  info = info,
  test = test,
  add = function() if (uses_renv()) renv::install(arguments(), prompt = FALSE) else install(arguments()),
  rm = function() if (uses_renv()) renv::remove(arguments()) else uninstall(arguments()),
  status = function() if (uses_renv() && is.null(named_or_all())) renv::status() else list_packages(arguments()),
  update = function() if (uses_renv()) renv::update(named_or_all(), prompt = FALSE) else update(arguments()),
  instantiate = function() {
    refuse_packages("instantiate")
    if (uses_renv()) renv::restore(prompt = FALSE) else install_dependencies()
  }
)

# What an action prints is its reply, so it gets past the user's sinks, which are then as they were.
run_action <- function(name) {
  if (stdout() != 1L) {
    sink(getConnection(1L))
    on.exit(sink())
  }
  diverted_to <- sink.number("message")
  if (diverted_to != 2L) {
    sink(type = "message")
    on.exit(sink(getConnection(diverted_to), type = "message"), add = TRUE)
  }
  actions[[name]]()
}
