# The actions that preset.toml calls: info, activate and pkg.

const PKG = Base.PkgId(Base.UUID("44cfe95a-1eb2-52ea-b672-e2afdf69b78f"), "Pkg")

arguments()::Vector{String} = readlines(hook_file("args"))

function info()
    active = Base.active_module()
    variables = String[]
    for name in names(active; all = true)
        (name in known_names || name in (:ans, :err) || startswith(string(name), '#') || !isdefined(active, name)) && continue
        value = getfield(active, name)
        push!(variables, string(name, " (", value isa Function ? "function" : nameof(typeof(value)), ")"))
    end
    used = ccall(:jl_module_usings, Any, (Any,), active)
    modules = [string(m) for (id, m) in Base.loaded_modules if
               m in used || !Base.in_sysimage(id) && !startswith(something(pathof(m), ""), Sys.STDLIB)]
    println("version: ", VERSION)
    println("environment: ", something(Base.active_project(), "none"))
    println("variables: ", join(variables, ", "))
    println("modules: ", join(sort!(setdiff(modules, ["Base", "Core", "Main"])), ", "))
    println("pid: ", getpid())
end

function activate()
    name = only(arguments())
    project = Base.load_path_expand(name)
    project === nothing && error("there is no project at ", name)
    Base.set_active_project(project)
    ENV["JULIA_PROJECT"] = name # as it will be after a reset
    println("environment: ", Base.active_project())
end

"Reads `Name`, `Name@version`, a URL or a path, each with an optional `#revision`."
function package(Pkg::Module, word::String)
    source, revision = occursin('#', word) ? String.(rsplit(word, '#'; limit = 2)) : (word, nothing)
    occursin(r"^\w+://|^[\w.-]+@[\w.-]+:", source) && return Pkg.PackageSpec(; url = source, rev = revision)
    occursin(r"^[.~]|[/\\]", source) && return Pkg.PackageSpec(; path = expanduser(source), rev = revision)
    occursin('@', source) || return Pkg.PackageSpec(; name = source, rev = revision)
    name, version = String.(split(source, '@'; limit = 2))
    Pkg.PackageSpec(; name, version)
end

function pkg(action::Symbol)
    Pkg = Base.require(PKG)
    Base.invokelatest() do
        packages = Pkg.PackageSpec[package(Pkg, word) for word in arguments()]
        if isempty(packages)
            getfield(Pkg, action)()
        elseif action in (:instantiate, :resolve)
            error("pkg $action works on the whole project, and takes no packages")
        else
            getfield(Pkg, action)(packages)
        end
    end
    nothing
end
