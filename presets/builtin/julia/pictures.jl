# Hands Paddock whatever is displayed and can be shown as a PNG or a JPEG.

struct PictureDisplay <: AbstractDisplay end

const PNG, JPEG = MIME"image/png", MIME"image/jpeg"
const PICTURE_COUNT = Threads.Atomic{Int}(0)

function take_pictures()
    # Plots puts its own display just above the REPL's, and so below this one.
    pushdisplay(PictureDisplay())
    haskey(ENV, "GKSwstype") || (ENV["GKSwstype"] = "nul") # GR then opens no window.
end

"Passes the value on to the next display."
decline(@nospecialize(arguments::Any...)) = throw(MethodError(display, arguments))

# Makie opens no window if a display has this method.
function Base.display(pictures::PictureDisplay, mime::Union{PNG,JPEG}, @nospecialize(value::Any))
    busy || decline(pictures, mime, value) # A picture belongs to a command.
    data = repr(mime, value)
    number = Threads.atomic_add!(PICTURE_COUNT, 1) + 1
    name = string("picture-", number, mime isa PNG ? ".png" : ".jpg")
    write(hook_file(name), data)
    Libc.flush_cstdio()
    mark("F;" * name)
    nothing
end

showing_result::Bool = false

"Displays a command's value. The REPL's own report of an interrupt there takes seconds to compile."
function display_result(@nospecialize(value::Any))
    global showing_result = true
    try
        Base.invokelatest(display, value)
    catch problem
        problem isa InterruptException || rethrow()
        listen_for_interrupts(false)
        hooked_repl.waserror = true
        println(stderr, "ERROR: InterruptException while showing the value")
    finally
        global showing_result = false
    end
    nothing
end

function Base.display(pictures::PictureDisplay, @nospecialize(value::Any))
    busy && !showing_result && !Base.active_repl_backend.in_eval && return display_result(value)
    try
        busy && showable(PNG(), value) && return Base.invokelatest(display, pictures, PNG(), value)
        busy && showable(JPEG(), value) && return Base.invokelatest(display, pictures, JPEG(), value)
    catch problem
        problem isa InterruptException && rethrow()
        Base.invokelatest(warn_of_picture, value, problem)
    end
    decline(pictures, value)
end

function warn_of_picture(@nospecialize(value::Any), @nospecialize(problem::Any))
    println(stderr, "Cannot show this ", nameof(typeof(value)), " as a picture: ", sprint(showerror, problem))
end
