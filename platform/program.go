package platform

// defaultShell returns the first of DefaultShells that is installed. The last comes with the OS.
func defaultShell(env []string, dir string) string {
	shells := DefaultShells()
	last := len(shells) - 1
	for _, shell := range shells[:last] {
		if _, err := LookPath(shell, env, dir); err == nil {
			return shell
		}
	}
	return shells[last]
}
