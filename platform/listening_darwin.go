package platform

import "github.com/paddock/paddock/platform/internal/proc"

// ListeningPorts returns the TCP ports on which any process of this user listens, on any address.
func ListeningPorts() (ports []int) {
	table, _ := proc.Table()
	for _, p := range table {
		for _, l := range proc.Listeners(p.PID) {
			ports = append(ports, int(l.Port()))
		}
	}
	return ports
}
