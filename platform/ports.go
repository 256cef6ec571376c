package platform

import (
	"cmp"
	"net/netip"
	"slices"
)

// Addresses lists the TCP addresses on which the tree listens, by port, and IPv4 before IPv6.
func (t *Tree) Addresses() []netip.AddrPort {
	list := t.addresses()
	for i, address := range list {
		list[i] = netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
	}
	slices.SortFunc(list, func(a, b netip.AddrPort) int {
		return cmp.Or(cmp.Compare(a.Port(), b.Port()), a.Addr().Compare(b.Addr()))
	})
	return slices.Compact(list)
}

// Ports lists the TCP ports on which the tree listens, in order.
func (t *Tree) Ports() []int { return PortsOf(t.Addresses()) }

// PortsOf returns the ports in a result of Tree.Addresses, each once.
func PortsOf(addresses []netip.AddrPort) (ports []int) {
	for _, address := range addresses {
		ports = append(ports, int(address.Port()))
	}
	return slices.Compact(ports)
}
