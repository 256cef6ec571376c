# A stand-in for Revise.jl, with the names that the agentrepl toolset uses. It revises by
# including each tracked file again.
module Revise

const pkgdatas = Dict{Base.PkgId,Nothing}()
const watched_files = Dict{String,Any}()

function track(into::Module, path::String; mode::Symbol = :sigs, skip_include::Bool = false)
    mode === :includet && Base.include(into, path)
    pkgdatas[Base.PkgId(into)] = nothing
    watched = get!(watched_files, dirname(path), (trackedfiles = Dict{String,Module}(),))
    watched.trackedfiles[basename(path)] = into
end

function revise(; throw::Bool = false)
    for (folder, watched) in watched_files, (name, into) in watched.trackedfiles
        try
            Base.include(into, joinpath(folder, name))
        catch
            throw && rethrow()
        end
    end
end

end
