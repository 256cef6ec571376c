# Marks, which go to the terminal wherever code has redirected stdout.

terminal::IO = devnull
keyboard::IO = devnull
mark_opening::String = ""
mark_closing::String = ""
const CONTROL = r"[\x00-\x1f\x7f-\x9f]"
asking::Bool = false

marked(message::String)::String = mark_opening * (occursin(CONTROL, message) ? replace(message, CONTROL => ' ') : message) * mark_closing
mark(message::String) = write(terminal, marked(message))

"Tells Paddock the text of a command that somebody has typed."
function mark_input(text::String)
    escaped = replace(replace(replace(text, "%" => "%25"), "\n" => "%0A"), "\t" => "%09")
    while !isempty(escaped)
        piece = first(escaped, 1000)
        mark("I;" * piece)
        escaped = escaped[sizeof(piece)+1:end]
    end
end

# Julia listens to the terminal even while it sleeps, so only Julia can tell whether a
# task waits for it. The event loop calls this before it blocks.
function before_blocking(::Ptr{Cvoid})::Cvoid
    if busy && asking == isempty((keyboard::Base.TTY).cond.waitq)
        text = marked(asking ? "Q;no" : "Q;yes")
        written = GC.@preserve text ccall(:uv_try_write, Cint, (Ptr{Cvoid}, Ref{NTuple{2,UInt}}, Cuint),
            (terminal::Base.TTY).handle, (UInt(pointer(text)), UInt(sizeof(text))), 1)
        written > 0 && global asking = !asking
    end
    nothing
end

function watch_keyboard()
    UV_PREPARE = 9
    handle = Libc.calloc(1, ccall(:uv_handle_size, Csize_t, (Cint,), UV_PREPARE))
    Base.iolock_begin()
    ccall(:uv_prepare_init, Cint, (Ptr{Cvoid}, Ptr{Cvoid}), Base.eventloop(), handle)
    ccall(:uv_prepare_start, Cint, (Ptr{Cvoid}, Ptr{Cvoid}), handle, @cfunction(before_blocking, Cvoid, (Ptr{Cvoid},)))
    ccall(:uv_unref, Cvoid, (Ptr{Cvoid},), handle)
    Base.iolock_end()
end
