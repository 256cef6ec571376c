# The hook itself. docs/presets.md explains the marks.
#
# It wraps each mode of the real REPL, and gives code to the REPL's own back end, so
# soft scope, ans, err and display work as they do for a typed line.
#
# This module is also compiled into the cache, so whatever differs between sessions is set
# by `attach` or later, and never at the top level.
module __Paddock

const COMPILING = ccall(:jl_generating_output, Cint, ()) == 1
@static if COMPILING
    Base.Experimental.@compiler_options optimize = 0 max_methods = 1
else
    # Compiling for one session would take longer than running the module ever does. Each method
    # of Base that Julia does not ship compiled delays the start too, so the code keeps to plain ones.
    Base.Experimental.@compiler_options compile = min optimize = 0 infer = false
end

const REPL = Base.require(Base.PkgId(Base.UUID("3fa0cd96-eef1-5676-8a61-b3b8758bbffb"), "REPL"))
const LineEdit = REPL.LineEdit
const TRIGGER = "#pdk"
"The preset's cancel code. It is not evaluated, so it leaves no trace."
const CANCEL = "#pdk-cancel"
"The PADDOCK_HOOK_ variables, by the rest of their names."
const SETTINGS = Dict{String,String}()

hook_file(name::String)::String = joinpath(SETTINGS["DIR"], name)

include("terminal.jl")
include("interrupts.jl")
include("tasks.jl")
include("pictures.jl")
include("actions.jl")

known_names::Vector{Symbol} = Symbol[]
triggered::Bool = false
busy::Bool = false
count::Int = 0
world::UInt = 0
global hooked_repl::REPL.LineEditREPL

"Calls `f` with the methods that there were when the REPL started, whatever code has redefined since."
unaffected(@nospecialize(f::Any), @nospecialize(arguments::Any...)) = Base.invoke_in_world(world, f, arguments...)

function begin_command(message::String)
    global asking = false
    Base.active_repl_backend.in_eval = false # An error leaves it set.
    write(terminal, marked(message) * marked("Q;no"))
end

function finish(repl::REPL.LineEditREPL)
    listen_for_interrupts(false)
    global busy = false
    Libc.flush_cstdio()
    folder = try
        pwd()
    catch
        "" # It has been deleted.
    end
    mark(string("E;", Int(repl.waserror), ";", folder))
    wrap_modes(repl)
    mark("A")
end

"The back end calls this with each command before it evaluates it."
function enter_code(@nospecialize(tree::Any))
    unaffected(follow_tasks)
    listen_for_interrupts(true)
    tree
end

"Returns the value or the exceptions, and whether the code failed."
function evaluate(repl::REPL.LineEditREPL, @nospecialize(tree::Any))::Pair{Any,Bool}
    if Meta.isexpr(tree, (:incomplete, :error))
        # The back end would take incomplete code for a success.
        problem = tree.args[1] isa Exception ? tree.args[1] : Meta.ParseError(tree.args[1])
        return Pair{Any,Bool}(Base.ExceptionStack([(exception = problem, backtrace = [])]), true)
    end
    backend = REPL.backend(repl)
    while isready(backend.response_channel)
        take!(backend.response_channel) # An interrupt between the two ends can leave an answer behind.
    end
    try
        (isdefined(REPL, :eval_on_backend) ? REPL.eval_on_backend : REPL.eval_with_backend)(tree, backend)
    catch
        Pair{Any,Bool}(current_exceptions(), true)
    end
end

function run_code(repl::REPL.LineEditREPL)
    begin_command("T")
    code = read(hook_file("code.jl"), String)
    if startswith(code, CANCEL)
        repl.waserror = !cancel_tasks()
        return
    end
    global count += 1
    # A numbered prompt counts the history's lines from this index, and code stays out of the history.
    history = repl.interface.modes[1].hist
    setfield!(history, :start_idx, getfield(history, :start_idx) - 1)
    response = evaluate(repl, Base.parse_input_line(code; filename = "eval-$count"))
    # Showing a value runs the user's methods. Showing the first error only takes long.
    listen_for_interrupts(!response.second && response.first !== nothing)
    reported_failure = repl.waserror # Code that reports its own errors sets this, which printing would clear.
    Base.invokelatest(REPL.print_response, repl, response, !REPL.ends_with_semicolon(code), REPL.hascolor(repl))
    reported_failure && (repl.waserror = true)
    nothing
end

"Handles an entered line. `on_done` is what its mode would have done."
function respond(@nospecialize(on_done::Any), state::Any, buffer::IO, ok::Bool)
    repl = hooked_repl
    # One mode may hand its line to another.
    (busy || !ok) && return Base.invokelatest(on_done, state, buffer, ok)
    global busy = true
    repl.waserror = false
    try
        if triggered
            global triggered = false
            REPL.reset(repl)
            run_code(repl)
            listen_for_interrupts(false)
            LineEdit.reset_state(state)
        else
            if buffer.size > 0
                mark_input(String(take!(copy(buffer))))
                begin_command("S")
                listen_for_interrupts(true) # Some modes do without the back end.
            end
            Base.invokelatest(on_done, state, buffer, ok)
        end
    catch problem
        listen_for_interrupts(false)
        problem isa InterruptException || rethrow()
        repl.waserror = true
        LineEdit.reset_state(state)
    end
    busy && finish(repl)
end

function enter_line(@nospecialize(on_enter::Any), state::Any)
    buffer = LineEdit.buffer(state)
    global triggered = buffer.size == sizeof(TRIGGER) && String(take!(copy(buffer))) == TRIGGER
    triggered || return Base.invokelatest(on_enter, state)
    truncate(buffer, 0) # An empty line stays out of the history.
    true
end

function abandon_line(@nospecialize(on_ctrl_c::Any), @nospecialize(arguments::Any...))
    result = Base.invokelatest(on_ctrl_c, arguments...)
    mark("A")
    mark("P")
    result
end

function prompt_prefix(@nospecialize(prefix::Any))
    busy && finish(hooked_repl) # on_done draws the next prompt before it returns.
    LineEdit.prompt_string(prefix)
end

prompt_suffix(@nospecialize(suffix::Any)) = LineEdit.prompt_string(suffix) * marked("P")

"A function that calls `around` with `inner` and its own arguments."
struct Wrapper <: Function
    around::Any
    inner::Any
end

(wrapper::Wrapper)(@nospecialize(arguments::Any...)) = unaffected(wrapper.around, wrapper.inner, arguments...)

wrapped(@nospecialize(around::Any), @nospecialize(inner::Any))::Wrapper = inner isa Wrapper ? inner : Wrapper(around, inner)

"Wraps each part of each mode that is new, or that a theme has replaced."
function wrap_modes(repl::REPL.LineEditREPL)
    for mode in repl.interface.modes
        mode isa LineEdit.Prompt || continue
        mode.prompt_prefix = wrapped(prompt_prefix, mode.prompt_prefix)
        mode.prompt_suffix = wrapped(prompt_suffix, mode.prompt_suffix)
        mode.on_done = wrapped(respond, mode.on_done)
        mode.on_enter = wrapped(enter_line, mode.on_enter)
        on_ctrl_c = get(mode.keymap_dict, '\x03', nothing)
        on_ctrl_c isa Function && (mode.keymap_dict['\x03'] = wrapped(abandon_line, on_ctrl_c))
    end
end

"Undoes what startup.jl has done to the directory and the pager."
function restore_settings()
    cd(SETTINGS["CWD"])
    for name in keys(SETTINGS)
        startswith(name, "KEEP_") && (ENV[name[sizeof("KEEP_")+1:end]] = SETTINGS[name])
    end
end

"Pkg adds its mode when ] is first typed."
package_loaded(::Base.PkgId) = unaffected(wrap_modes, hooked_repl)

function start(repl::REPL.AbstractREPL)
    if !(repl isa REPL.LineEditREPL && terminal isa Base.TTY)
        println(stderr, "Paddock needs Julia's line editor, which a redirected stdout or TERM=", get(ENV, "TERM", ""), " turns off")
        exit(1)
    end
    try
        install(repl)
    catch problem
        return mark("X;" * sprint(showerror, problem))
    end
    mark("H;$(getpid())")
    mark("A")
end

function install(repl::REPL.LineEditREPL)
    take_interrupts()
    global world = Base.get_world_counter()
    global hooked_repl = repl
    restore_settings()
    isdefined(repl, :interface) || (repl.interface = REPL.setup_interface(repl))
    wrap_modes(repl)
    pushfirst!(REPL.repl_ast_transforms, enter_code)
    push!(Base.package_callbacks, package_loaded)
    take_pictures()
    Sys.iswindows() || watch_keyboard() # There, a write cannot be made at once.
    global known_names = names(Main; all = true)
end

"Has Paddock run fill.jl with this Julia and its flags."
function ask_for_fill(depot::String)
    request = ""
    for word in Base.julia_cmd().exec
        request *= word * "\n"
    end
    request *= "--startup-file=no\nfill.jl\n" * depot * "\n"
    write(joinpath(ENV["PADDOCK_HOOK_DIR"], "fill"), request)
end

"Takes the session's settings out of the environment, and has the REPL call `start`."
function attach()
    for name in collect(keys(ENV))
        startswith(name, "PADDOCK_HOOK_") || continue
        SETTINGS[name[sizeof("PADDOCK_HOOK_")+1:end]] = ENV[name]
        delete!(ENV, name)
    end
    global terminal = stdout
    global keyboard = stdin
    global mark_opening = SETTINGS["OPEN"]
    global mark_closing = SETTINGS["CLOSE"]
    push!(Base.repl_hooks, start) # Last, so that it wraps what the hooks in startup.jl set up.
    nothing
end

COMPILING && include("precompile.jl")

end
