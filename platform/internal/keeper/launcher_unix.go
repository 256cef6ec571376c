//go:build unix

package keeper

import (
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"syscall"

	"github.com/paddock/paddock/platform/internal/attributes"
)

// A launcher is this binary once more, started in a program's place. It takes on attributes
// that would harm a keeper or that a keeper could not give up again, and then becomes the program.
//
// It reads a Request from a socket, whose number is its argument. It answers with its
// differences from the request's attributes, and then with a Failed event if exec fails.
const launcherName = "paddock-launcher"

// launcherEnv keeps the runtime from wanting memory or signals once the limits are lowered.
var launcherEnv = []string{"GOMAXPROCS=1", "GOGC=off", "GODEBUG=asyncpreemptoff=1"}

// launch is the launcher's whole life. It returns only if the program cannot be started.
func launch(socket int) {
	syscall.CloseOnExec(socket)
	data, _ := io.ReadAll(descriptor(socket))
	if len(data) < 4 || get32(data) != len(data)-4 {
		return // The keeper has died.
	}
	request := decodeRequest(data[4:])
	exec := prepareExec(request)
	differences, lowerLimits := attributes.Assume(request.Attributes)
	if len(differences) > 0 {
		writeAll(socket, encodeDifferences(differences))
	}
	failure := Event{Kind: Failed}.Encode()
	lowerLimits()
	put32(failure, int(exec()))
	writeAll(socket, failure)
}

// forkThroughLauncher starts the program as fork would, but by way of a launcher.
func forkThroughLauncher(r Request, process syscall.ProcAttr) (pid int, differences attributes.Set, err error) {
	binary, err := OwnBinary()
	if err != nil {
		return 0, nil, err
	}
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return 0, nil, err
	}
	ours, theirs := pair[0], pair[1]
	defer func() { _ = syscall.Close(ours) }()
	syscall.CloseOnExec(ours)
	syscall.CloseOnExec(theirs)
	// The socket takes the lowest number that the program does not need.
	socket := slices.Index(process.Files, closedFile)
	if socket < 0 {
		socket = len(process.Files)
		process.Files = append(process.Files, closedFile)
	}
	process.Files[socket], process.Env = uintptr(theirs), launcherEnv
	pid, err = syscall.ForkExec(binary, []string{launcherName, strconv.Itoa(socket)}, &process)
	_ = syscall.Close(theirs)
	if err != nil {
		return 0, nil, err
	}

	// Go may not give the launcher the limit of open files that this process was started with.
	want := attributes.Set{attributes.OpenFiles: attributes.Own()[attributes.OpenFiles]}
	for name, values := range r.Attributes {
		want[name] = values
	}
	r.Attributes = want
	writeAll(ours, r.Encode())
	_ = syscall.Shutdown(ours, syscall.SHUT_WR)

	// The socket closes when exec succeeds. If the launcher is killed, that is the program's end.
	event, differences, err := ReadAnswer(descriptor(ours))
	if err != nil {
		return pid, differences, nil
	}
	for {
		if _, err := syscall.Wait4(pid, nil, 0, nil); !errors.Is(err, syscall.EINTR) {
			return 0, nil, syscall.Errno(event.Value)
		}
	}
}

// A descriptor is an io.Reader that, unlike an os.File, is not closed by the collector.
type descriptor int

func (fd descriptor) Read(p []byte) (int, error) {
	for {
		n, err := syscall.Read(int(fd), p)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return 0, os.NewSyscallError("read", err)
		case n == 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

// writeAll ignores errors, which mean that the reader has died.
func writeAll(fd int, data []byte) {
	for len(data) > 0 {
		n, err := syscall.Write(fd, data)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
		data = data[max(n, 0):]
	}
}
