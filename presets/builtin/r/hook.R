# The start of the hook, in three stages:
#
# 1. This file runs before the profiles, and sets the defaults that they may change.
# 2. after_profiles() runs when R has read them and attached its default packages.
# 3. The first trigger, which preset.toml's set-up sends, forces a promise that runs console.R's loop for good.
#    R's own prompt cannot tell when a command starts or fails. The loop cannot start sooner, because R sets up
#    its compiler last, nor from a function, whose call would show in the user's errors.

hook <- environment()
trigger <- ".pdk"

# Returns the PADDOCK_HOOK_ variables by the rest of their names, and keeps them from child processes.
take_settings <- function() {
  variables <- Sys.getenv()
  ours <- names(variables)[startsWith(names(variables), "PADDOCK_HOOK_")]
  Sys.unsetenv(c(ours, "R_TESTS"))
  structure(as.list(unclass(variables)[ours]), names = sub("PADDOCK_HOOK_", "", ours, fixed = TRUE))
}

settings <- take_settings()
folder <- settings[["DIR"]]

load_part <- function(name, into = hook) {
  for (definition in parse(file.path(folder, name), keep.source = FALSE)) {
    eval(definition, into)
  }
  into
}

# Gives a new value to a variable of a package, whose bindings are locked.
set_in <- function(package, name, value) {
  if (exists(name, package, inherits = FALSE) && bindingIsLocked(name, package)) {
    unlockBinding(name, package)
    on.exit(lockBinding(name, package))
  }
  assign(name, value, package)
}

set_in_base <- function(name, value) set_in(baseenv(), name, value)

set_in_utils <- function(name, value) {
  set_in(asNamespace("utils"), name, value)
  if ("package:utils" %in% search()) {
    set_in(as.environment("package:utils"), name, value)
  }
}

# In the C locale R prints other characters than ASCII as escapes. LC_ALL is taken for a deliberate choice.
prefer_utf8 <- function() {
  if (!Sys.getlocale("LC_CTYPE") %in% c("C", "POSIX") || nzchar(Sys.getenv("LC_ALL"))) {
    return()
  }
  for (locale in c("C.UTF-8", "en_US.UTF-8")) {
    if (nzchar(suppressWarnings(Sys.setlocale("LC_CTYPE", locale)))) {
      return(Sys.setenv(LC_CTYPE = locale)) # The line editor sets the locale again from this.
    }
  }
}

restore_variables <- function() {
  kept <- settings[startsWith(names(settings), "KEEP_")]
  names(kept) <- sub("KEEP_", "", names(kept), fixed = TRUE)
  if (length(kept) > 0L) {
    do.call(Sys.setenv, kept)
  }
}

# R would ask for a mirror. This one redirects to the nearest.
choose_mirror <- function() {
  repositories <- getOption("repos")
  repositories[repositories == "@CRAN@"] <- "https://cloud.r-project.org"
  options(repos = repositories)
}

# R skips the rest of a profile after an error. Only one that nothing has caught leaves a traceback.
report_profile_error <- function() {
  if (exists(".Traceback", baseenv())) {
    text <- iconv(geterrmessage(), "", "UTF-8", sub = "byte")
    mark(paste0("W;", substr(trimws(gsub("[[:space:]]+", " ", text)), 1L, 300L)))
  }
}

attach_default_packages <- .First.sys

after_profiles <- function() {
  set_in_base(".First.sys", attach_default_packages)
  set_in_base("readline", ask_after_plots)
  on.exit(await_first_trigger())
  report_profile_error()
  attach_default_packages()
  setwd(settings[["CWD"]])
  restore_variables()
  choose_mirror()
  show_pages_as_text()
  make_system_interruptible()
  print_warnings_and_leave()
}

await_first_trigger <- function() {
  do.call(delayedAssign, list(trigger, console_loop, hook, .AutoloadEnv))
  state$user_prompt <- getOption("prompt")
  options(prompt = paste0(as_mark("A"), as_mark("P")))
  mark(paste0("H;", Sys.getpid()))
}

for (part in c("terminal.R", "console.R", "pages.R", "system.R")) {
  load_part(part)
}
prefer_utf8()
options(width = default_width, menu.graphics = FALSE)
plots <- load_part("plots.R", new.env(parent = hook))$paddock_plots(folder, mark, function() {
  load_part("questions.R", new.env(parent = hook))$send_plots_before_questions()
})
set_in_base("readline", ask_plainly)
set_in_base(".First.sys", after_profiles)
