# Finds the depot in Paddock's cache that suits this Julia, and loads the compiled hook from it.
# The value is the depot and the module. Either may be nothing.
#
# The hook is loaded as Julia loads its REPL: without a look at LOAD_PATH or the project, and
# without becoming a package that Pkg or Revise would see. Julia checks the files' checksums.
let depot = nothing, compiled = nothing
    if haskey(ENV, "PADDOCK_HOOK_CACHE") && isdefined(Base, :require_stdlib)
        try
            REPL = Base.require_stdlib(Base.PkgId(Base.UUID("3fa0cd96-eef1-5676-8a61-b3b8758bbffb"), "REPL"))
            # The REPL's build stands for Julia's own, and for whatever flags need another.
            key = Base._crc32c(Base.module_build_id(REPL) % UInt64, UInt32(0))
            key = Base._crc32c(Base._cacheflag_to_uint8(Base.CacheFlags()), key)
            key = Base._crc32c(unsafe_string(getfield(Base.JLOptions(), :image_file)), key)
            key = Base._crc32c(Sys.CPU_NAME, key)
            depot = joinpath(ENV["PADDOCK_HOOK_CACHE"], "julia-" * Base.slug(key, 5))
            push!(DEPOT_PATH, depot) # The keyword for this would have to be compiled.
            lock(Base.require_lock)
            try
                compiled = Base._require_search_from_serialized(Base.PkgId("__Paddock"), "", UInt128(0), false)
            finally
                unlock(Base.require_lock)
                resize!(DEPOT_PATH, length(DEPOT_PATH) - 1) # So would pop!.
            end
        catch
            # The cache is damaged, or this version of Julia loads code in another way.
        end
    end
    Core.svec(depot, compiled)
end
