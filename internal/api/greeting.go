package api

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"time"
)

// A Greeting is the first line on a connection to the daemon. Every build must
// understand it and the Welcome, so keys may be added but never changed.
type Greeting struct {
	// Build is the client's. A proxy gives its own but names no features, because it
	// does not know those of the client behind it.
	Build
	// Replace asks an older daemon to leave if it is idle. The client then starts one.
	Replace bool `json:"replace,omitempty"`
	// Purpose is "" for calls, or AskStatus or AskStop, which work across protocols.
	Purpose string `json:"purpose,omitempty"`
	// Env and Dir are what the connection's sessions start with.
	Env Words  `json:"env,omitempty"`
	Dir string `json:"dir,omitempty"`
	// Attributes are the client's platform.Attributes, which its sessions get too.
	Attributes map[string][]int64 `json:"attributes,omitempty"`
	// Confinement is the client's, and IfConfined says what a daemon is to do that is
	// more confined. The first release sends neither.
	Confinement *Confinement `json:"confinement,omitempty"`
	IfConfined  string       `json:"if_confined,omitempty"`
	// Forwarded means that another daemon greets in the client's name. The connection's
	// calls are then about this daemon's own sessions.
	Forwarded bool `json:"forwarded,omitempty"`
}

// A Confinement is a platform.Confinement.
type Confinement struct {
	Namespaces     map[string]uint64 `json:"namespaces,omitempty"`
	Root           string            `json:"root,omitempty"`
	NoNewPrivs     bool              `json:"no_new_privs,omitempty"`
	SeccompFilters int               `json:"seccomp_filters,omitempty"`
	Groups         []int             `json:"groups,omitempty"`
	Capabilities   map[string]uint64 `json:"capabilities,omitempty"`
}

// The values of Greeting.IfConfined.
const (
	ServeAnyway = ""
	Decline     = "decline"
	// MakeRoom is Decline, except that an idle daemon leaves.
	MakeRoom = "make-room"
)

// The purposes of a Greeting.
const (
	AskStatus = "status"
	AskStop   = "stop"
	// AskPeer is for what one daemon of a home asks of another.
	AskPeer = "peer"
)

// A Welcome is the daemon's answer to a Greeting.
type Welcome struct {
	Build
	PID        int       `json:"pid"`
	Home       string    `json:"home"`
	Started    time.Time `json:"started"`
	Sessions   int       `json:"sessions"` // live ones
	Clients    int       `json:"clients"`
	Goroutines int       `json:"goroutines"`
	// Leaving means that the daemon is ending, and a new one should be started.
	Leaving bool `json:"leaving,omitempty"`
	// Refusal says why the daemon will take no calls on this connection.
	Refusal string `json:"refusal,omitempty"`
	// Name tells the daemons of a home apart. It is "" for one that was not started beside another.
	Name string `json:"name,omitempty"`
	// PIDNamespace is the one in which the daemon has its PID.
	PIDNamespace uint64 `json:"pid_namespace,omitempty"`
	// Excess names the ways in which the daemon is more confined than the client.
	Excess []string `json:"more_confined,omitempty"`
	// Declined means that the daemon leaves the client to another, as IfConfined asks.
	Declined bool `json:"declined,omitempty"`
}

// The headers of a call.
const (
	// ClientHeader is the same on all of a client's connections.
	ClientHeader = "Paddock-Client"
	// LingerHeader marks an agent's client. It is a duration, or "default".
	LingerHeader = "Paddock-Linger"
	// HostHeader is the client's name for the daemon's machine, if that is another.
	HostHeader = "Paddock-Host"
	// CallHeader numbers a client's calls to one daemon, from 1.
	CallHeader = "Paddock-Call"
	// UndeliveredHeader has the numbers of calls whose replies never arrived. Its
	// spelling is part of protocol 1.
	UndeliveredHeader = "Paddock-Unheard"
)

// MaxUndelivered is the most numbers in an UndeliveredHeader.
const MaxUndelivered = 1024

// DaemonLog is the file in config.Home.Run that gets the daemon's stderr.
const DaemonLog = "daemon.log"

// DaemonReady is the line that a new daemon prints when it listens. Any other
// line says why it could not.
const DaemonReady = "ready"

const maxGreeting = 16 << 20

// WriteLine sends a Greeting or a Welcome.
func WriteLine(w io.Writer, v any) error { return json.NewEncoder(w).Encode(v) }

// ReadLine receives a Greeting or a Welcome, and returns the rest of conn.
func ReadLine(conn net.Conn, v any) (net.Conn, error) {
	reader := bufio.NewReader(conn)
	var line []byte
	for len(line) < maxGreeting {
		part, err := reader.ReadSlice('\n')
		line = append(line, part...)
		if err == nil {
			return bufferedConn{conn, reader}, json.Unmarshal(line, v)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
	}
	return nil, errors.New("the greeting is too long")
}

type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// Protocols is what both ends speak after the greeting.
func Protocols() *http.Protocols {
	var p http.Protocols
	p.SetUnencryptedHTTP2(true)
	return &p
}
