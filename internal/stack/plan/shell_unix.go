//go:build !windows

package plan

// The shells that foreman and process-compose use here.
const (
	procfileShell        = "/bin/sh"
	composeShell         = "bash"
	composeShellArgument = "-c"
)

func foldName(name string) string { return name }

// procfileScript returns a Procfile's command as procfileShell must be given it.
func procfileScript(command string, _ variables) string { return command }
