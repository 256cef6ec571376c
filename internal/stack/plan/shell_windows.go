package plan

import "strings"

// The shells that foreman and process-compose use here.
const (
	procfileShell        = "cmd"
	composeShell         = "cmd"
	composeShellArgument = "/C"
)

func foldName(name string) string { return strings.ToUpper(name) }

// procfileScript returns a Procfile's command as procfileShell must be given it. Under foreman,
// $NAME stands for a variable of the entry's on Windows too. $PORT is left to AssignPorts.
func procfileScript(command string, env variables) string {
	return replaceVariables(command, func(name string) (string, bool) {
		_, isSet := env.lookup(name)
		return "%" + name + "%", isSet && name != "PORT"
	})
}
