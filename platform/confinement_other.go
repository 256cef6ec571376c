//go:build !linux

package platform

import (
	"net"
	"os"
)

// OwnConfinement describes this process.
func OwnConfinement() Confinement { return Confinement{Groups: ownGroups()} }

// MayLowerNice reports whether this process has the privilege to take any nice value.
func MayLowerNice() bool { return os.Geteuid() == 0 }

// CheckProcessTable returns an error if the pids that this process reads would mean other
// processes when it signals them. Here they never do.
func CheckProcessTable() error { return nil }

// ViewPeer looks at the other end of a connection, of which nothing needs to be known here.
func ViewPeer(net.Conn) PeerView { return PeerView{} }
