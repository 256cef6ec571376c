# What the cache holds compiled: all that a start, an eval and a timeout call by dynamic
# dispatch. `julia --trace-compile=FILE` shows what is missing.
let Repl = REPL.LineEditREPL, State = LineEdit.MIState, Capabilities = Dict{Symbol,Union{Nothing,Bool,Int,String}}
    for (f, arguments...) in Any[
        (attach,), (start, Repl), (relay_interrupts,), (enter_code, Any), (follow_tasks,), (cancel_tasks,),
        (package_loaded, Base.PkgId), (wrap_modes, Repl), (prompt_prefix, Any), (prompt_suffix, Any),
        (enter_line, Any, State), (respond, Any, State, IOBuffer, Bool), (abandon_line, Any, Vararg{Any}),
        (before_blocking, Ptr{Cvoid}), (unaffected, Any, Vararg{Any}), (unaffected, Any, Any, Vararg{Any}),
        (unaffected, Any), (unaffected, Any, Any), (display, PictureDisplay, Any), (display_result, Any),
        # A new kind of display outdates this method of Julia's.
        (display, Any),
        # Julia compiles these at every start, with or without the hook.
        (setindex!, Capabilities, Bool, Symbol), (setindex!, Capabilities, String, Symbol),
    ]
        precompile(Tuple{typeof(f),arguments...})
    end
    isdefined(REPL, :show_repl) && precompile(REPL.show_repl, (IO, MIME"text/plain", Any))
    for arguments in Any[(), (Any,), (Any, Vararg{Any})]
        precompile(Tuple{Wrapper,arguments...})
    end
end
