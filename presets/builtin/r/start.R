# Loads the hook into an environment that sees only base R, so that no global name can mask what it calls.
# Source references are left out, because R would attach them to the calls of the user's code.
sys.source(
  file.path(Sys.getenv("PADDOCK_HOOK_DIR"), "hook.R"),
  envir = new.env(parent = baseenv()),
  keep.source = FALSE
)
