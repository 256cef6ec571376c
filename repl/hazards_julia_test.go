package repl_test

func init() {
	const (
		tick   = `open(file -> write(file, "x"), "ticks", "a")`
		ticker = "for _ in 1:3000; " + tick + "; sleep(0.02); end"
	)
	hazardsOf["julia"] = hazards{
		older: `@async for _ in 1:3000; open(file -> write(file, "x"), "older", "a"); sleep(0.02); end`,
		lingering: []string{
			"@async " + ticker + "; Threads.@spawn " + ticker + "; Timer(_ -> " + tick + ", 0; interval = 0.02); sleep(60)",
			"@sync for _ in 1:2; Threads.@spawn @async " + ticker + "; @async while true; " + tick + "; yield(); end; end",
			"late = Timer(_ -> " + tick + ", 60); " + tick + "; while true; GC.safepoint(); end",
		},
		stubborn: []string{"task = @async for _ in 1:3000; try " + tick + "; sleep(0.02) catch end; end; wait(task)"},
		catching: "while true; try " + tick + "; run(`$(ENV[\"CHILD\"]) -paddock-helper hold $(ENV[\"LOCK\"]) sleep`) catch end; end",
		printing: `while true; println("x"); end`,
		brief:    []string{"sleep(0.01)", "Libc.systemsleep(0.01); v"},
		meddling: []string{`cd(homedir()); ENV["PAGER"] = "less"; Base.exit_on_sigint(true)
atreplinit() do repl
    cd(homedir())
    REPL = parentmodule(typeof(repl))
    repl.interface = REPL.setup_interface(repl)
    mode = repl.interface.modes[1]
    on_done = mode.on_done
    mode.prompt, mode.prompt_prefix = () -> "themed> ", "\e[35m"
    mode.on_done = (arguments...) -> on_done(arguments...)
end
error("a mistake")`},
		fatal:  []string{"ccall(:signal, Ptr{Cvoid}, (Cint, Ptr{Cvoid}), 2, Ptr{Cvoid}(1))", "exit()"},
		where:  `println(basename(pwd()), " ", ENV["PAGER"])`,
		decoys: []string{"REPL.jl", "tasks.jl", "Project.toml", "src/REPL.jl"},
		decoy:  `name = "REPL"; touch("ran")`,
		sabotage: []string{
			`Base.pwd() = error("stub"); Base.read(::String, ::Type{String}) = "7"; Base.Libc.flush_cstdio() = error("stub")`,
			`let mode = Base.active_repl.interface.modes[1]; mode.prompt_prefix = mode.prompt_suffix = ""; mode.on_enter = _ -> true; end; redirect_stdin(devnull);`,
		},
		lasting: [][3]string{
			{"module Inner; w = 7; end; parentmodule(typeof(Base.active_repl)).activate(Inner)", "w", "7"},
			{"parentmodule(typeof(Base.active_repl)).numbered_prompt!()", `for i in 1:2; w += 1; end; println(w); w;`, "9"},
			{"w + 1", "println(sort!(collect(values(Base.MainInclude.Out))))", "Any[9, 10]"},
			{"redirect_stdout(devnull);", `println(stderr, w)`, "9"},
		},
	}
}
