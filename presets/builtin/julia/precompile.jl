# What the cache holds compiled: all that a start, an eval and a timeout call by dynamic
# dispatch. `julia --trace-compile=FILE` shows what is missing.
let Repl = REPL.LineEditREPL, State = LineEdit.MIState, Capabilities = Dict{Symbol,Union{Nothing,Bool,Int,String}}
    for (f, arguments...) in Any[
        # The hook's own.
        (attach,), (start, Repl), (relay_interrupts,), (enter_code, Any), (follow_tasks,), (cancel_tasks,),
        (package_loaded, Base.PkgId), (wrap_modes, Repl), (prompt_prefix, Any), (prompt_suffix, Any),
        (enter_line, Any, State), (respond, Any, State, IOBuffer, Bool), (abandon_line, Any, Vararg{Any}),
        (before_blocking, Ptr{Cvoid}), (unaffected, Any, Vararg{Any}), (unaffected, Any, Any, Vararg{Any}),
        (unaffected, Any), (unaffected, Any, Any), (display, PictureDisplay, Any), (info,),
        # Julia's, for the hook.
        (LineEdit.prompt_string, AbstractString), (LineEdit.prompt_string, Function), (display, Any),
        (getproperty, REPL.REPLHistoryProvider, Symbol), (setproperty!, REPL.REPLHistoryProvider, Symbol, Int),
        # Julia's, which it compiles at every start, with or without the hook.
        (setindex!, Capabilities, Bool, Symbol), (setindex!, Capabilities, String, Symbol),
        (iterate, Vector{Bool}, Int), (iterate, Vector{Union{Nothing,String}}, Int),
        (getindex, Base.RefValue{Ptr{UInt8}}), (Base.unsafe_convert, Type{Ptr{Ptr{UInt8}}}, Base.RefValue{Ptr{UInt8}}),
        (Base.indexed_iterate, Pair{Any,Bool}, Int), (Base.indexed_iterate, Pair{Any,Bool}, Int, Int),
    ]
        precompile(Tuple{typeof(f),arguments...})
    end
    isdefined(REPL, :show_repl) && precompile(REPL.show_repl, (IO, MIME"text/plain", Any))
    for arguments in Any[(), (Any,), (Any, Vararg{Any})]
        precompile(Tuple{Wrapper,arguments...})
    end
end
