package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/mcpserver"
	"github.com/paddock/paddock/platform"
)

const (
	tokenVariable = "PADDOCK_HTTP_TOKEN"
	minToken      = 16
)

// httpFlags make `paddock mcp` serve HTTP.
type httpFlags struct {
	address string
	names   []string
}

func (h *httpFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&h.address, "http", "", "serve streamable HTTP at this `address` instead: PORT on loopback, or HOST:PORT")
	cmd.Flags().StringArrayVar(&h.names, "http-name", nil, "with --http, also answer to this host `name`")
}

func (h *httpFlags) given(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("http") || h.names != nil
}

func (h *httpFlags) serve(ctx context.Context, options mcpserver.Options) error {
	host, port, err := net.SplitHostPort(h.address)
	if err != nil {
		host, port = "", h.address
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf("--http takes PORT or HOST:PORT, such as 8040 or 127.0.0.1:8040, not %q", h.address)
	}
	token, source, err := httpToken(options.Local.Home)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return fmt.Errorf("cannot serve HTTP (port 0 picks a free one): %w", err)
	}
	defer listener.Close()
	fmt.Fprintf(os.Stderr, "paddock: serving MCP at http://%s%s with the bearer token in %s\n", listener.Addr(), mcpserver.HTTPPath, source)
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		fmt.Fprintln(os.Stderr, "paddock: this is open to the network without encryption, and whoever sees the token can run commands as you: put TLS or a tunnel in front")
	}
	return mcpserver.ServeHTTP(ctx, options, listener, mcpserver.Guard{Token: token, Names: append(h.names, host)})
}

// httpToken returns the bearer token and where it is from. It comes from the
// environment, or else from a file that is made on first use, so that clients stay
// configured across restarts.
func httpToken(home config.Home) (token, source string, err error) {
	token, given := os.LookupEnv(tokenVariable)
	source = tokenVariable
	if given {
		err = os.Unsetenv(tokenVariable) // Sessions start with this process's environment.
	} else {
		source = home.Path("http-token")
		token, err = tokenFile(home, source)
	}
	token = strings.TrimSpace(token)
	if err != nil {
		return "", "", fmt.Errorf("cannot get the token for --http: %w", err)
	}
	if len(token) < minToken || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", "", fmt.Errorf("the token in %s must be one word of at least %d ASCII characters: remove it to get a random one", source, minToken)
	}
	return token, source, nil
}

func tokenFile(home config.Home, path string) (string, error) {
	if err := platform.MakePrivateDir(string(home)); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		data, err := os.ReadFile(path)
		return string(data), err
	} else if err != nil {
		return "", err
	}
	token := rand.Text()
	_, err = fmt.Fprintln(file, token)
	return token, errors.Join(err, file.Close())
}
