package client

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/paddock/paddock/internal/api"
)

const sshScheme = "ssh://"

// route returns the link for a request, and takes the host off its session's id.
func (c *Client) route(request any) (*link, error) {
	host := c.Host
	r, ok := request.(api.Addressed)
	if !ok {
		return c.linkTo(host)
	}
	named, session := r.Address()
	host = cmp.Or(named, host)
	prefix, rest, err := c.splitID(*session)
	switch {
	case err != nil:
		return nil, err
	case prefix == "":
		return c.linkTo(host)
	case rest == "":
		return nil, fmt.Errorf("%q names a host and no session: write HOST:ID", *session)
	case host != "" && host != prefix:
		return nil, fmt.Errorf("%s is on %s, but host is %s: leave host out", *session, prefix, host)
	}
	*session = rest
	return c.linkTo(prefix)
}

// splitID splits HOST:ID. It finds no host in a name such as "dev:web", unless dev is configured.
func (c *Client) splitID(id string) (host, rest string, err error) {
	if strings.HasPrefix(id, sshScheme) {
		u, err := parseSSH(id)
		return u.url, u.rest, err
	}
	if host, rest, ok := strings.Cut(id, ":"); ok && host != "" && c.knows(host) {
		return host, rest, nil
	}
	return "", id, nil
}

func (c *Client) knows(host string) bool {
	c.mu.Lock()
	known := c.links[host] != nil
	c.mu.Unlock()
	if !known {
		settings, _ := c.local.Home.Load() // explain reports a bad config.toml.
		_, known = settings.Hosts[host]
	}
	return known
}

// explain adds to the local daemon's error, if a remote session may have been meant.
func (c *Client) explain(failure *api.Error, request any) {
	r, ok := request.(api.Addressed)
	if !ok || failure.Kind != api.NoSession {
		return
	}
	_, session := r.Address()
	if *session == "" {
		return // The request names several.
	}
	if host, _, ok := strings.Cut(*session, ":"); ok {
		_, err := c.hostArgv(host)
		failure.Message += fmt.Sprintf("; as HOST:ID, %v", err)
		return
	}
	for _, host := range c.UsedHosts() {
		failure.Message += fmt.Sprintf("; if it is on %s, write %s:%s", host, host, *session)
	}
}

// UsedHosts returns the other machines that the client has made calls to, sorted.
func (c *Client) UsedHosts() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.links)), func(host string) bool { return host == "" })
}

// linkTo returns the one link to a host, or to this machine's daemon for "".
func (c *Client) linkTo(host string) (*link, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errClosed
	}
	if c.links[host] == nil {
		if _, err := c.hostArgv(host); err != nil {
			return nil, err
		}
		c.links[host] = newLink(host, c.dialer(host))
	}
	return c.links[host], nil
}

// hostArgv is the command whose stdin and stdout reach `paddock proxy` on a host.
func (c *Client) hostArgv(host string) ([]string, error) {
	if strings.HasPrefix(host, sshScheme) {
		u, err := parseSSH(host)
		if err == nil && u.url != host {
			err = badSSH(host)
		}
		return sshArgv(u.destination, u.port), err
	}
	settings, err := c.local.Home.Load()
	if err != nil {
		return nil, err
	}
	switch h, ok := settings.Hosts[host]; {
	case !ok:
		known := strings.Join(slices.Sorted(maps.Keys(settings.Hosts)), ", ")
		return nil, fmt.Errorf("no host is named %q: give ssh://user@name, or a name from [hosts.NAME] in %s (it has: %s)",
			host, c.local.Home.Path("config.toml"), cmp.Or(known, "none"))
	case h.SSH != "":
		return sshArgv(h.SSH, ""), nil
	default:
		return h.Command, nil
	}
}

// sshArgv returns the command that runs the proxy through ssh.
// It overrides only the settings that would ask a question, spoil the stream,
// clash with a login that is open, or leave ssh behind on a dead network.
func sshArgv(destination, port string) []string {
	argv := []string{
		"ssh", "-T", "-o", "BatchMode=yes", "-o", "RemoteCommand=none", "-o", "ClearAllForwardings=yes", "-o", "ServerAliveInterval=15",
	}
	if port != "" {
		argv = append(argv, "-p", port)
	}
	return append(argv, "--", destination, "paddock", "proxy")
}

// An sshURL is ssh://[USER@]NAME[:PORT], and the rest after a colon.
type sshURL struct{ url, destination, port, rest string }

// sshPattern admits nothing that ssh, or the shell of a ProxyCommand, could take
// for more than a name. An id has six characters, so it is never a port.
var sshPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(ssh://(\w[\w.@+-]*@)?(\w[\w.-]*|\[[[:xdigit:]:.]+\])(?::(\d{1,5}))?)(?::(.*))?$`)
})

func parseSSH(text string) (sshURL, error) {
	m := sshPattern().FindStringSubmatch(text)
	if m == nil {
		return sshURL{}, badSSH(text)
	}
	if port, _ := strconv.Atoi(cmp.Or(m[4], "22")); port < 1 || port > 65535 {
		return sshURL{}, errors.New("an ssh port is from 1 to 65535, not " + m[4])
	}
	return sshURL{url: m[1], destination: m[2] + strings.Trim(m[3], "[]"), port: m[4], rest: m[5]}, nil
}

func badSSH(text string) error {
	return fmt.Errorf("%q is not of the form ssh://[user@]name[:port]: options and passwords belong in ssh's own config, or use [hosts.NAME] in config.toml", text)
}
