package doctor

import (
	"os"
	"os/user"
	"path/filepath"

	"github.com/paddock/paddock/internal/config"
)

// An identity is what a report must not give away.
type identity struct {
	// folders has what to say in place of each path.
	folders map[string]string
	// users and hosts are names, in any of the forms that the OS has for them.
	users, hosts []string
	// env is NAME=VALUE.
	env []string
}

// ownIdentity gathers what it can. What the OS will not tell cannot be in a report either.
func ownIdentity(paddockHome config.Home, project string) identity {
	id := identity{folders: map[string]string{}, env: os.Environ()}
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
