# The part of the toolset that runs in Julia. worker.go loads it into each new process, and
# calls `serve` once for each operation.
module __AgentREPL

# Compiling this for one session would take longer than running it ever does.
Base.Experimental.@compiler_options compile = min optimize = 0 infer = false

const Hook = Main.__Paddock
const Pkg = Base.require(Hook.PKG)
const REVISE = Base.PkgId(Base.UUID("295af30f-e4ad-537b-8983-00126c2a3abe"), "Revise")
"The file that stack traces name for an eval's code."
const CODE_FILE = "julia_eval"
"How many characters of a value the terminal shows."
const SHOWN_CHARACTERS = 2000

"The running operation's reply. A name may come more than once."
const FIELDS = Dict{String,Vector{String}}()
"What the REPL is to make `ans`."
answer::Any = nothing

field(name::String, text::String) = push!(get!(FIELDS, name, String[]), text)

"""
Runs an operation, with stderr going to the file `stderr` in `folder`. Then it shows the
outcome on the terminal, and writes the fields to the file `fields`. An operation with the
field `error` is a failure in the session's history.
"""
function serve(folder::String, @nospecialize(operation::Function), @nospecialize(arguments::Any...))
    empty!(FIELDS)
    global answer = Base.MainInclude.ans
    terminal_output, terminal_errors = stdout, stderr
    errors = open(joinpath(folder, "stderr"), "a")
    UNBUFFERED = 1000 # Child processes write to the file too, and a crash must lose nothing.
    ccall(:ios_bufmode, Cint, (Ptr{Cvoid}, Cint), errors.ios, UNBUFFERED)
    try
        redirect_stderr(errors)
        operation(arguments...)
        Hook.listen_for_interrupts(false)
    catch problem
        Hook.listen_for_interrupts(false)
        Base.invokelatest(report_error, problem, catch_backtrace())
    finally
        stdout === terminal_output || redirect_stdout(terminal_output) # Later calls must not lose their output.
        redirect_stderr(terminal_errors)
        close(errors)
    end
    Libc.flush_cstdio()
    field("revise", string(haskey(Base.loaded_modules, REVISE)))
    show_outcome(read(joinpath(folder, "stderr"), String))
    write_fields(joinpath(folder, "fields"))
    Hook.hooked_repl.waserror = haskey(FIELDS, "error")
    answer
end

"Writes each field as its name, a space, its size in bytes, a newline and its text."
function write_fields(path::String)
    file = open(path, "w")
    for (name, texts) in FIELDS, text in texts
        write(file, name * " " * string(sizeof(text)) * "\n" * text)
    end
    close(file)
end

"""
Shows the outcome to whoever watches the session. Only its first line starts with `=> `,
which is how output.go tells it from what the code has printed.
"""
function show_outcome(errors::String)
    text = haskey(FIELDS, "error") ? FIELDS["error"][1] :
           haskey(FIELDS, "value") ? first(FIELDS["value"][1], SHOWN_CHARACTERS) : "done"
    isempty(errors) || (text *= "\n[stderr]\n" * chomp(errors))
    write(Hook.terminal, "\n=> " * replace(text, "\n" => "\n   ") * "\n")
end

"Leaves out the frames that led to an eval's code. A stack overflow's trace ends before those."
function users_frames(frames::Vector)::Vector
    for i in length(frames):-1:1
        frames[i].file === Symbol(CODE_FILE) && return frames[1:i]
    end
    for frame in frames
        frame.func === :serve && return empty(frames)
    end
    frames
end

function report_error(@nospecialize(problem::Any), trace::Vector)
    cause = problem isa LoadError ? problem.error : problem
    # Describing an interrupt would take so long to compile that Paddock would restart Julia.
    cause isa InterruptException && return field("error", "InterruptException")
    frames = users_frames(stacktrace(trace))
    setglobal!(Base.MainInclude, :err, Base.ExceptionStack([(exception = cause, backtrace = frames)]))
    field("error", try
        sprint(showerror, problem, frames)
    catch
        "LoadError: $(typeof(cause)) (its showerror method has failed too)"
    end)
end

project_folder()::String = Base.active_project() === nothing ? "(no project)" : dirname(Base.active_project())

"Makes a new process ready. `project` is empty if none has been chosen."
function prepare(project::String)
    Core.eval(Main, :(using Pkg, Distributed))
    isempty(project) || set_project(joinpath(project, "Project.toml"))
    try
        load_revise()
    catch problem
        problem isa InterruptException && rethrow() # The revise tool reports any other.
    end
end

function evaluate(code::String, isolated::Bool)
    value = include_string(Hook.REPL.softscope, isolated ? Module(:AgentREPLSandbox) : Main, code, CODE_FILE)
    isolated || global answer = value
    field("value", Base.invokelatest(value_text, value))
end

function value_text(@nospecialize(value::Any))::String
    value isa Function && return repr(MIME"text/plain"(), value) # Its repr would be the name alone.
    for describe in (repr, string)
        try
            return describe(value)
        catch problem
            problem isa InterruptException && rethrow()
        end
    end
    "<$(typeof(value))>"
end

"Reports the session. Sizes are optional, because asking for one runs the user's methods."
function info(with_sizes::Bool)
    field("version", string(VERSION))
    field("project", project_folder())
    field("modules", string(length(Base.loaded_modules)))
    for name in names(Main; all = true)
        text = string(name)
        (name in Hook.known_names || name in (:ans, :err) || text[1] in "#_" || !isdefined(Main, name)) && continue
        field("variable", text)
        with_sizes || continue
        value = getglobal(Main, name)
        field("type", string(typeof(value)))
        field("size", size_text(value))
    end
end

function size_text(@nospecialize(value::Any))::String
    try
        dimensions = applicable(size, value) ? size(value) : (length(value),)
        isempty(dimensions) ? "" : length(dimensions) == 1 ? "length=$(dimensions[1])" : string(dimensions)
    catch
        "" # It has no length.
    end
end

function set_project(file::String)
    Base.set_active_project(isdir(dirname(file)) ? dirname(file) : file)
    ENV["JULIA_PROJECT"] = dirname(file) # for the Julias that this one starts
end

function activate(path::String)
    if path == "@."
        Pkg.activate(pwd(); io = devnull)
    elseif startswith(path, "@")
        file = Base.load_path_expand(path)
        file === nothing && error("there is no project at ", path)
        Pkg.activate(dirname(file); io = devnull)
    else
        path = expanduser(path)
        isfile(path) && !(basename(path) in Base.project_names) && error(path, " is a file, and not a project's folder")
        Pkg.activate(path; io = devnull)
    end
    set_project(Base.active_project())
    field("project", project_folder())
end

function pkg(action::String, words::String...)
    packages = Pkg.PackageSpec[Hook.package(Pkg, word) for word in words]
    operation = getglobal(Pkg, Symbol(action))
    isempty(packages) ? operation() : operation(packages)
end

"Returns Revise, or nothing if it is not installed. Edits then wait for the revise tool."
function load_revise()::Union{Module,Nothing}
    if !haskey(Base.loaded_modules, REVISE)
        Base.identify_package("Revise") == REVISE || return nothing
        withenv("JULIA_REVISE" => get(ENV, "JULIA_REVISE", "manual")) do
            Core.eval(Main, :(using Revise))
        end
    end
    Base.loaded_modules[REVISE]
end

function revise(action::String, path::String)
    Revise = load_revise()
    Revise === nothing || return Base.invokelatest(use_revise, Revise, action, path)
    field("missing", "Revise")
    action == "status" || field("error", "Revise.jl is not installed")
end

function use_revise(Revise::Module, action::String, path::String)
    if action == "revise"
        Revise.revise(; throw = true)
    elseif action == "status"
        for id in keys(Revise.pkgdatas)
            isempty(id.name) || field("package", id.name)
        end
        for (folder, watched) in Revise.watched_files, name in keys(watched.trackedfiles)
            field("file", joinpath(folder, name))
        end
    elseif !isfile(path)
        error("there is no file ", abspath(path))
    elseif action == "track"
        Revise.track(Main, abspath(path))
    else
        # This is what Revise.includet does, but that prints the file's error and returns as if all were well.
        task_local_storage(:SOURCE_PATH, abspath(path)) do
            Revise.track(Main, abspath(path); mode = :includet, skip_include = true)
        end
    end
end

end
