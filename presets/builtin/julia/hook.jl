# Paddock's hook for Julia. It loads session.jl: compiled from the cache if it can, and
# otherwise from source, which takes seconds longer.
#
# A function or a loop in this file or in cache.jl would be compiled at every start, so they have none.
let found = Base.include(Main, joinpath(@__DIR__, "cache.jl")), depot = found[1], compiled = found[2]
    if compiled isa Module
        Core.eval(Main, Expr(:const, Expr(:(=), :__Paddock, compiled)))
    else
        Base.include(Main, joinpath(@__DIR__, "session.jl"))
        depot === nothing || Core.eval(Main, :(__Paddock.ask_for_fill($depot)))
    end
end
__Paddock.attach()
