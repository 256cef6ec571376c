//go:build unix

package platform

// TerminalRenderer says in a few words which pseudoconsole terminals use, and on
// which build of Windows. It is empty here, where a terminal renders nothing.
func TerminalRenderer() string { return "" }
