# Sends R's plots to Paddock as pictures.
#
# The default device is a "canvas": a PNG device with a display list. It writes each page to a file when the page ends,
# so neither a new page nor dev.off() loses one. The page that is still open when a command ends stays open for later
# commands to add to, and a copy of it is sent.

# These entries of a display list put no ink on the page.
inkless <- c(
  "C_par", "C_layout", "C_plot_new", "C_plot_window", "C_clip", "C_strWidth", "C_strHeight", "C_locator",
  "palette", "palette2", "requireNamespace",
  "gridDirty", "setGPar", "setviewport", "unsetviewport", "upviewport", "downviewport", "downvppath"
)

# An entry's first argument is a native routine, or the call that was given to recordGraphics().
has_ink <- function(entry) {
  action <- entry[[2L]][[1L]]
  name <- if (is.call(action)) deparse(action[[1L]]) else if (is.list(action)) action$name
  !any(name %in% inkless)
}

# Returns the operations on the current device's open page.
display_list <- function() grDevices::recordPlot()[[1L]]

count_strokes <- function(entries = display_list()) sum(vapply(entries, has_ink, NA))

# A display list of this size holds some 60,000 points.
quick_page_bytes <- 1e6

# Opens a PNG device that needs no X server. `settings` are arguments of png().
open_png <- function(pattern, settings) {
  arguments <- c(list(pattern), settings)
  if (capabilities("aqua")) {
    do.call(grDevices::png, c(arguments, type = "quartz"))
  } else if (capabilities("cairo")) {
    do.call(grDevices::png, c(arguments, type = "cairo"))
  } else if (requireNamespace("ragg", quietly = TRUE)) {
    do.call(ragg::agg_png, arguments)
  } else {
    stop("this R has no cairo to draw with: install.packages(\"ragg\")", call. = FALSE)
  }
}

# Devices read a file name as a format for the page number.
escape_percent <- function(path) gsub("%", "%%", path, fixed = TRUE)

read_bytes <- function(path) readBin(path, "raw", file.size(path))

# Returns the settings of a canvas. A side that is not given is that of 800 by 600 pixels at 96 to the inch.
canvas_settings <- function(width, height, units, res, pointsize, bg) {
  per_unit <- c("in" = res, cm = res / 2.54, mm = res / 25.4, px = 1)[[match.arg(units, c("in", "cm", "mm", "px"))]]
  width <- round(if (is.null(width)) 800 * res / 96 else width * per_unit)
  height <- round(if (is.null(height)) 600 * res / 96 else height * per_unit)
  if (!isTRUE(min(width, height) >= 1 && max(width, height) <= 32767)) {
    stop("cannot draw ", width, " by ", height, " pixels: sizes are in inches unless units = \"px\"", call. = FALSE)
  }
  list(width = width, height = height, res = res, pointsize = pointsize, bg = bg)
}

# R gives a closed device's number to the next one, so a canvas is known by a tag on its entry in R's list of devices,
# which goes when the device is closed.
tag_device <- function(number, tag) {
  devices <- get(".Devices", baseenv())
  attr(devices[[number]], "paddock") <- tag
  assign(".Devices", devices, baseenv())
}

is_open <- function(canvas) {
  identical(attr(get(".Devices", baseenv())[[canvas$number]], "paddock"), canvas$prefix)
}

# Opens a canvas, whose files are in `dir`, and makes it the current device.
new_canvas <- function(dir, settings) {
  canvas <- new.env()
  canvas$prefix <- tempfile("plot-", dir)
  canvas$settings <- settings
  canvas$page <- 1L # The number of the first page that has not been collected.
  canvas$strokes <- 0L # How many of that page's strokes have been sent.
  canvas$sent <- NULL # The bytes that they were sent as.
  open_png(paste0(escape_percent(canvas$prefix), "-%d.png"), settings)
  grDevices::dev.control("enable")
  canvas$number <- grDevices::dev.cur()
  tag_device(canvas$number, canvas$prefix)
  canvas
}

# Evaluates `code`, and then makes the device that was current before it current again.
keeping_device <- function(code) {
  current <- grDevices::dev.cur()
  on.exit(if (current > 1L) grDevices::dev.set(current))
  code
}

# Calls `draw` on a new device like the canvas, and returns the PNG's bytes.
render <- function(canvas, draw) {
  path <- paste0(canvas$prefix, "-copy.png")
  on.exit(unlink(path))
  keeping_device({
    open_png(escape_percent(path), canvas$settings)
    number <- grDevices::dev.cur()
    tryCatch(draw(number), finally = grDevices::dev.off(number))
  })
  read_bytes(path)
}

# Returns the open page as a PNG. Copying draws it again, which must not repeat warnings or use up random numbers.
copy_page <- function(canvas) {
  seed <- globalenv()$.Random.seed
  on.exit(if (!is.null(seed)) assign(".Random.seed", seed, globalenv()))
  render(canvas, function(number) {
    grDevices::dev.set(canvas$number)
    suppressWarnings(grDevices::dev.copy(which = number))
  })
}

# Judges a page that ended without notice, as at dev.off(): it is news unless it was sent as it is, or is blank.
is_news <- function(canvas, bytes) {
  !identical(bytes, canvas$sent) && !identical(bytes, render(canvas, function(number) grid::grid.newpage()))
}

# Sends the pages that have ended. `changed` says whether the first was drawn on since it was sent, if that is known.
send_ended_pages <- function(canvas, send, changed = NA) {
  repeat {
    path <- paste0(canvas$prefix, "-", canvas$page, ".png")
    if (!isTRUE(file.size(path) > 0)) break
    bytes <- read_bytes(path)
    wanted <- if (is.na(changed)) is_news(canvas, bytes) else changed
    unlink(path)
    canvas$page <- canvas$page + 1L
    canvas$strokes <- 0L
    canvas$sent <- NULL
    changed <- NA
    if (wanted) send(bytes)
  }
}

# Sends the open page if it was drawn on since it was last sent. One that cannot be copied is tried only once.
# After an interrupt it is `hurried`: a copy takes as long as the drawing did, and Paddock restarts an R that goes on.
send_open_page <- function(canvas, send, hurried) {
  entries <- keeping_device({
    grDevices::dev.set(canvas$number)
    display_list()
  })
  strokes <- count_strokes(entries)
  if (strokes > 0L && strokes != canvas$strokes) {
    canvas$strokes <- strokes
    if (hurried && utils::object.size(entries) > quick_page_bytes) {
      stop("it is too large to draw again after an interrupt; dev.off() sends it")
    }
    canvas$sent <- copy_page(canvas)
    send(canvas$sent)
  }
}

# Reports a failure as text, since options(warn = 2) would turn a real warning into an error in the user's code.
warn_on_error <- function(code) {
  tryCatch(code, error = function(error) message("Warning: cannot send the plot: ", conditionMessage(error)))
}

# Makes `device` the default, unless the user has chosen another.
set_default_device <- function(device) {
  current <- getOption("device")
  stock <- is.function(current) && isNamespaceLoaded("grDevices") &&
    identical(current, asNamespace("grDevices")$.select_device())
  if (is.null(current) || stock) {
    named <- Sys.getenv(c("R_INTERACTIVE_DEVICE", "R_DEFAULT_DEVICE"))
    named <- named[nzchar(named)]
    options(device = if (length(named) > 0L) named[[1L]] else device)
  }
}

# Installs the default device. Pictures are written to `dir` and announced with `mark(text)`. Returns a list with
# `flush()`, which sends what has been drawn and is to be called whenever a command ends. `before_first_canvas` is
# called once, if anything is ever drawn.
paddock_plots <- function(dir, mark, before_first_canvas) {
  pid <- Sys.getpid()
  canvases <- list()
  has_opened <- FALSE
  pictures <- 0L
  changed <- NA # Whether the page that is about to end was drawn on since it was sent.

  send <- function(bytes) {
    pictures <<- pictures + 1L
    name <- paste0("picture-", pictures, ".png")
    writeBin(bytes, file.path(dir, name))
    mark(paste0("F;", name))
  }

  send_all <- function(hurried) {
    for (canvas in canvases) {
      warn_on_error(send_ended_pages(canvas, send))
      if (is_open(canvas)) warn_on_error(send_open_page(canvas, send, hurried))
    }
    canvases <<- Filter(is_open, canvases)
  }

  flush <- function(hurried = FALSE) {
    if (length(canvases) > 0L && Sys.getpid() == pid) send_all(hurried)
    invisible()
  }

  current_canvas <- function() {
    Find(function(canvas) canvas$number == grDevices::dev.cur() && is_open(canvas), canvases)
  }

  # `ends_page` is evaluated only on a canvas, because asking par() would open a device.
  before_plot <- function(ends_page) {
    changed <<- NA
    canvas <- current_canvas()
    if (is.null(canvas)) return()
    # A forked worker shares the canvas's open file, and must not write to it.
    if (Sys.getpid() != pid) return(grDevices::pdf(NULL))
    grDevices::devAskNewPage(FALSE)
    if (ends_page) {
      warn_on_error(send_ended_pages(canvas, send))
      changed <<- count_strokes() != canvas$strokes
    }
  }

  after_plot <- function() {
    canvas <- current_canvas()
    if (!is.null(canvas)) warn_on_error(send_ended_pages(canvas, send, changed))
  }

  # dev.new() passes on only the arguments that are named here.
  open_device <- function(width = NULL, height = NULL, units = "in", res = 96, pointsize = 12, bg = "white") {
    if (Sys.getpid() != pid) return(grDevices::pdf(NULL))
    settings <- canvas_settings(width, height, units, res, pointsize, bg)
    if (!has_opened) {
      has_opened <<- TRUE
      before_first_canvas()
    }
    flush()
    canvases <<- c(canvases, new_canvas(dir, settings))
    invisible()
  }

  set_default_device(open_device)
  reg.finalizer(environment(), function(frame) flush(), onexit = TRUE) # q() runs this before it closes the devices.
  setHook("before.plot.new", function() before_plot(graphics::par("page")))
  setHook("before.grid.newpage", function() before_plot(TRUE))
  setHook("plot.new", after_plot)
  setHook("grid.newpage", after_plot)
  list(flush = flush)
}
