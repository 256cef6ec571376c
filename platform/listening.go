//go:build linux || windows

package platform

// ListeningPorts returns the TCP ports on which any process listens, on any address.
func ListeningPorts() (ports []int) {
	for _, l := range listeners() {
		ports = append(ports, l.port)
	}
	return ports
}
