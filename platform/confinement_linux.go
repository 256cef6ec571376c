package platform

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// OwnConfinement describes this process. It leaves out what /proc does not tell.
func OwnConfinement() Confinement {
	status := ownStatus()
	c := Confinement{Namespaces: readNamespaces("/proc/self"), Root: directoryID("/"), NoNewPrivs: status["NoNewPrivs"] == "1"}
	c.SeccompFilters, _ = strconv.Atoi(status["Seccomp_filters"])
	if c.SeccompFilters == 0 && status["Seccomp"] == "2" {
		c.SeccompFilters = 1 // The kernel is too old to count them.
	}
	c.Groups, c.Capabilities = ownGroups(), map[string]uint64{}
	// The permitted set is what a program gets, and the bounding set what sudo could give it.
	for _, set := range []string{"CapPrm", "CapBnd"} {
		if bits, err := strconv.ParseUint(status[set], 16, 64); err == nil {
			c.Capabilities[set] = bits
		}
	}
	return c
}

// MayLowerNice reports whether this process has the privilege to take any nice value.
func MayLowerNice() bool {
	capabilities, _ := strconv.ParseUint(ownStatus()["CapEff"], 16, 64)
	return capabilities&(1<<unix.CAP_SYS_NICE) != 0 && OwnConfinement().IsInitial("user")
}

// CheckProcessTable returns an error if the pids that this process reads would mean other
// processes when it signals them.
func CheckProcessTable() error {
	if len(strings.Fields(ownStatus()["NSpid"])) > 1 {
		return errors.New("/proc shows another pid namespace, so processes could not be told apart: " +
			"give the sandbox its own (unshare --mount-proc, bwrap --proc /proc), or first run paddock ls outside it")
	}
	return nil
}

// ViewPeer looks at the other end of a connection from Dial or Listen.
func ViewPeer(conn net.Conn) PeerView {
	view := PeerView{InitNamespaces: readNamespaces("/proc/1")}
	socket, ok := conn.(*net.UnixConn)
	if !ok {
		return view
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return view
	}
	_ = raw.Control(func(fd uintptr) { // A connection that has closed has no peer to see.
		if credentials, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
			view.PID = int(credentials.Pid)
		}
	})
	if root, err := os.Readlink(fmt.Sprintf("/proc/%d/root", view.PID)); err == nil {
		view.Inspectable, view.Root = true, directoryID(root)
	}
	return view
}

// ownStatus returns the values of /proc/self/status by key.
func ownStatus() map[string]string {
	data, _ := os.ReadFile("/proc/self/status")
	status := make(map[string]string, 64)
	for line := range strings.Lines(string(data)) {
		key, value, _ := strings.Cut(line, ":")
		status[key] = strings.TrimSpace(value)
	}
	return status
}

// readNamespaces reads links such as "net:[4026531833]" below a process's folder in /proc.
func readNamespaces(process string) map[string]uint64 {
	namespaces := map[string]uint64{}
	for _, name := range []string{"cgroup", "ipc", "mnt", "net", "pid", "user", "uts"} {
		link, _ := os.Readlink(process + "/ns/" + name)
		if inode, err := strconv.ParseUint(strings.Trim(strings.TrimPrefix(link, name), ":[]"), 10, 64); err == nil {
			namespaces[name] = inode
		}
	}
	return namespaces
}

func directoryID(path string) string {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return ""
	}
	return fmt.Sprintf("%d:%d", stat.Dev, stat.Ino)
}
