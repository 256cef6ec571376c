# Compiles the hook into the depot that is this script's argument. Paddock runs it in the
# background, in a scratch folder of the cache that has the preset's files.

const DEPOT = only(ARGS)
ENV["PADDOCK_HOOK_CACHE"] = dirname(DEPOT)

"Reports whether a session would now load the compiled hook."
function is_filled()::Bool
    depot, compiled = include("cache.jl")
    depot == DEPOT || error("the session runs another build of Julia or of its REPL than this script does")
    compiled isa Module
end

function fill_depot()
    scratch = abspath("depot")
    pushfirst!(DEPOT_PATH, scratch) # Julia writes only to the first.
    copy!(LOAD_PATH, ["@stdlib"])
    Base.compilecache(Base.PkgId("__Paddock"), abspath("session.jl"))
    # Each rename is atomic, so a session finds all of the depot or none.
    try
        ispath(DEPOT) && Base.Filesystem.rename(DEPOT, abspath("damaged"))
        Base.Filesystem.rename(scratch, DEPOT)
    catch problem
        problem isa Base.IOError || rethrow() # Another daemon's fill may have come first.
    end
end

if !is_filled()
    fill_depot()
    is_filled() || error("the compiled hook cannot be loaded from ", DEPOT)
end
