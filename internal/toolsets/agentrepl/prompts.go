package agentrepl

import (
	"fmt"

	"github.com/paddock/paddock/internal/mcptool"
)

func prompts() []mcptool.Prompt {
	return []mcptool.Prompt{{
		Name: "julia-dev-setup", Description: "Get a project ready for editing with Revise.",
		Params: []mcptool.Param{{Name: "path", Required: true, Help: "The project's folder"}},
		Text: func(a map[string]string) string {
			return fmt.Sprintf("I want to work on the Julia project in %q without restarting after each edit. "+
				"Activate it, and have pkg instantiate it. Ask revise for its status, and if Revise is missing, add it with pkg. "+
				"Load the project's package only after that. Whenever a file changes from then on, call revise.", a["path"])
		},
	}, {
		Name: "julia-benchmark", Description: "Measure some Julia code, apart from its compilation.",
		Params: []mcptool.Param{{Name: "code", Required: true, Help: "What to measure"}},
		Text: func(a map[string]string) string {
			return "How fast is this?\n" + fenced(a["code"]) +
				"Put it in a function, and call that twice under @time, since the first call includes compilation. " +
				"If it takes under a few milliseconds, use BenchmarkTools instead. Report the time and the allocations. " +
				"Give eval isolated=true, unless the code needs the session's variables."
		},
	}, {
		Name: "julia-debug-error", Description: "Find out why some Julia code fails.",
		Params: []mcptool.Param{{Name: "code", Required: true, Help: "The code that fails"}, {Name: "error", Help: "What it reported"}},
		Text: func(a map[string]string) string {
			return "Why does this fail?\n" + fenced(a["code"]) + either(a["error"] != "", "It reported: "+a["error"]+"\n", "") +
				"Run it with eval to see for yourself, with a larger max_stackframes if the trace is cut. " +
				"Look at the values and types that reach the failing call. Tell me the cause, and a change that you have seen work."
		},
	}}
}

func fenced(code string) string { return "```julia\n" + code + "\n```\n" }
