package platform

import (
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/windows"
)

// standardVariables are among those that Windows gives to everything that a user starts.
var standardVariables = []string{
	"APPDATA", "ComSpec", "LOCALAPPDATA", "NUMBER_OF_PROCESSORS", "OS", "PATH", "PATHEXT", "ProgramData",
	"ProgramFiles", "SystemDrive", "SystemRoot", "TEMP", "TMP", "USERNAME", "USERPROFILE", "windir",
}

// RestoreEnv gives this process the user's default variables that its parent left out.
// Many MCP clients pass on only a dozen, and without PATHEXT PowerShell finds no program.
// A variable that is set, even to nothing, stays as it is.
//
// An environment that has all of Windows' standard variables was not trimmed, and is left
// alone: what it lacks was unset on purpose. On Unix, RestoreEnv does nothing.
func RestoreEnv() error {
	if !slices.ContainsFunc(standardVariables, isUnset) {
		return nil
	}
	defaults, err := defaultEnv()
	if err != nil {
		return fmt.Errorf("cannot read the user's default environment, so programs get only the variables that this one was given: %w", err)
	}
	for _, entry := range defaults {
		name := variableName(entry)
		if !isUnset(name) {
			continue
		}
		if err := os.Setenv(name, Getenv(defaults, name)); err != nil {
			return fmt.Errorf("cannot set %s from the user's default environment: %w", name, err)
		}
	}
	return nil
}

func isUnset(name string) bool {
	_, set := os.LookupEnv(name)
	return !set
}

// defaultEnv returns the environment that a new login of this user would have.
func defaultEnv() ([]string, error) {
	var token windows.Token
	// CreateEnvironmentBlock needs the right to duplicate, which GetCurrentProcessToken lacks.
	if err := windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_QUERY|windows.TOKEN_DUPLICATE, &token); err != nil {
		return nil, err
	}
	defer token.Close()
	return token.Environ(false)
}

// WithLocale returns env with a LANG for UTF-8, unless env chooses a character set itself.
// Windows has code pages instead, so here env is returned as it is.
func WithLocale(env []string) []string { return env }
