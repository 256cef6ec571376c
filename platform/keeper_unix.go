//go:build unix

package platform

import (
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/paddock/paddock/platform/internal/keeper"
)

// A keeperProcess is the owner's side of a keeper.
type keeperProcess struct {
	process *os.Process
	pid     int
	conn    *net.UnixConn
	census  *net.UnixConn // It is nil unless keeper.Traces.
	// spent means that it has taken a terminal for its own, which no other tree may inherit.
	spent bool
}

// errNotDelivered means that a keeper did not get the whole of a request, and so
// cannot have acted on it.
var errNotDelivered = errors.New("the request was not delivered")

// startKeeper starts this binary as an idle keeper, in a session of its own.
func startKeeper(lifeline *os.File) (k *keeperProcess, err error) {
	binary, err := keeper.OwnBinary()
	if err != nil {
		return nil, err
	}
	k = new(keeperProcess)
	// Go opens /dev/null in place of the three descriptors that are left closed.
	files := []*os.File{nil, nil, nil, nil, lifeline, nil}
	k.conn, files[3], err = socketPair()
	defer files[3].Close()
	if err == nil && keeper.Traces {
		k.census, files[5], err = socketPair()
		defer files[5].Close()
	}
	if err == nil {
		k.process, err = os.StartProcess(binary, []string{keeper.Name}, &os.ProcAttr{
			Dir: "/", Env: []string{"GOMAXPROCS=2"}, Files: files, Sys: &syscall.SysProcAttr{Setsid: true},
		})
	}
	if err != nil {
		k.hangUp()
		return nil, err
	}
	k.pid = k.process.Pid
	return k, nil
}

// next waits for the keeper's next event.
func (k *keeperProcess) next() (keeper.Event, error) { return keeper.ReadEvent(k.conn) }

// ask sends a message with descriptors to an idle keeper, and returns what keeper.ReadAnswer
// does. After an error the keeper must be discarded, because its answer may yet come.
func (k *keeperProcess) ask(message []byte, files []int, timeout time.Duration) (keeper.Event, Attributes, error) {
	_ = k.conn.SetDeadline(time.Now().Add(timeout))
	defer func() { _ = k.conn.SetDeadline(time.Time{}) }()
	var err error
	for ; len(files) > keeper.MaxFiles && err == nil; files = files[keeper.MaxFiles:] {
		err = k.send(keeper.Ping(), files[:keeper.MaxFiles])
		if err == nil {
			_, err = k.next()
		}
	}
	if err == nil {
		err = k.send(message, files)
	}
	if err != nil {
		return keeper.Event{}, nil, fmt.Errorf("%w: %w", errNotDelivered, err)
	}
	return keeper.ReadAnswer(k.conn)
}

func (k *keeperProcess) send(message []byte, files []int) error {
	var rights []byte
	if len(files) > 0 {
		rights = syscall.UnixRights(files...)
	}
	n, _, err := k.conn.WriteMsgUnix(message, rights, nil)
	if err == nil && n < len(message) {
		_, err = k.conn.Write(message[n:])
	}
	return err
}

// answersPing reports whether an idle keeper is alive and runs.
func (k *keeperProcess) answersPing() bool {
	event, _, err := k.ask(keeper.Ping(), nil, pingTimeout)
	return err == nil && event.Kind == keeper.Ready
}

// resume lets a stopped keeper go on, and does nothing to one that runs.
func (k *keeperProcess) resume() { _ = k.process.Signal(syscall.SIGCONT) }

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(pair[0]), "keeper")
	defer file.Close()
	conn, err := net.FileConn(file)
	ours, _ = conn.(*net.UnixConn)
	return ours, os.NewFile(uintptr(pair[1]), "owner"), err
}

// hangUp closes the connections, which makes an idle keeper exit.
func (k *keeperProcess) hangUp() {
	for _, conn := range []*net.UnixConn{k.conn, k.census} {
		if conn != nil {
			_ = conn.Close()
		}
	}
}
