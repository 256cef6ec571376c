package doctor

import (
	"os"
	"os/user"
	"path/filepath"
	"slices"

	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl"
)

// An identity is what a report must not give away.
type identity struct {
	// folders has what to say in place of each path.
	folders map[string]string
	// paths are files whose folders are private, however odd their names. They may be relative.
	paths []string
	// users and hosts are names, in any of the forms that the OS has for them.
	users, hosts []string
	// env is NAME=VALUE.
	env []string
}

// ownIdentity gathers what it can. What the OS will not tell cannot be in a report either.
func ownIdentity(paddockHome config.Home, project string) identity {
	id := identity{folders: map[string]string{}, paths: knownPaths(paddockHome, project), env: os.Environ()}
	addFolder := func(path, label string) {
		id.folders[path] = label
		if resolved, err := filepath.EvalSymlinks(path); err == nil && path != "" {
			id.folders[resolved] = label
		}
	}
	addFolder(project, "<project>")
	addFolder(os.TempDir(), "<temp>")
	addFolder(string(paddockHome), "PADDOCK_HOME")
	if account, err := user.Current(); err == nil {
		addFolder(account.HomeDir, "~")
		id.users = append(id.users, account.Username, account.Name)
	}
	if home, err := os.UserHomeDir(); err == nil {
		addFolder(home, "~")
		// A home's folder keeps its name when its account is renamed.
		id.users = append(id.users, filepath.Base(home))
	}
	for _, name := range []string{"USER", "LOGNAME", "USERNAME", "SUDO_USER"} {
		id.users = append(id.users, os.Getenv(name))
	}
	host, _ := os.Hostname()
	id.hosts = append(id.hosts, host)
	for _, name := range []string{"HOSTNAME", "HOST", "COMPUTERNAME", "USERDOMAIN", "USERDNSDOMAIN"} {
		id.hosts = append(id.hosts, os.Getenv(name))
	}
	return id
}

// knownPaths returns the paths that a check can come to name, as written and as resolved.
func knownPaths(home config.Home, project string) []string {
	self, _ := os.Executable()
	settings, _ := home.Load()
	paths := []string{self, settings.AuditLog}
	for _, former := range home.FormerInUse() {
		paths = append(paths, string(former))
	}
	for _, name := range presets.Names(home.Presets()) {
		preset, err := presets.Load(home.Presets(), name)
		if err != nil {
			continue
		}
		program, _ := repl.Program(preset, os.Environ(), project)
		paths = append(paths, program)
		if builtIn, err := presets.Load("", name); err == nil && slices.Equal(builtIn.Command, preset.Command) {
			continue // Paddock's own words, such as bin/rails, are no secret.
		}
		for _, word := range slices.Concat(preset.Command, preset.Alternatives) {
			paths = append(paths, word, filepath.Clean(word), filepath.Join(project, word))
		}
	}
	return paths
}
