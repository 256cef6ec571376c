//go:build unix

package keeper

import (
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// The descriptors that a keeper inherits.
const (
	controlFD  = 3 // This socket carries requests in and events out.
	lifelineFD = 4 // This pipe reaches its end when the owner dies.
)

func init() {
	if len(os.Args) == 1 && os.Args[0] == Name {
		serve()
		syscall.Exit(0)
	}
}

// serve keeps one tree after another, until the owner closes the socket.
func serve() {
	syscall.CloseOnExec(controlFD)
	syscall.CloseOnExec(lifelineFD)
	// Catching rather than ignoring gives children the default actions, even
	// if the owner was started under nohup.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT,
		syscall.SIGPIPE, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU)
	var t tree
	prepareErr := t.prepare()
	var forking sync.Mutex
	go t.watchOwner(&forking)
	for {
		request, files, ok := receive()
		if !ok {
			return
		}
		pid, err := 0, prepareErr
		if err == nil {
			forking.Lock()
			pid, err = t.start(request, files)
			forking.Unlock()
		}
		for _, fd := range files {
			_ = syscall.Close(fd)
		}
		if err != nil {
			errno := syscall.EINVAL
			errors.As(err, &errno)
			report(Event{Failed, int(errno)})
			continue
		}
		report(Event{Started, pid})
		t.reap(pid)
	}
}

// receive waits for the next request, and answers pings meanwhile.
func receive() (request Request, files []int, ok bool) {
	var head [4]byte
	rights := make([]byte, syscall.CmsgSpace(3*4))
	for {
		n, rightsLen, _, _, err := syscall.Recvmsg(controlFD, head[:], rights, syscall.MSG_WAITALL)
		if errors.Is(err, syscall.EINTR) {
			continue
		}
		if err != nil || n != len(head) {
			return request, nil, false
		}
		if get32(head[:]) > 0 {
			rights = rights[:rightsLen]
			break
		}
		report(Event{Kind: Ready})
	}
	if messages, _ := syscall.ParseSocketControlMessage(rights); len(messages) == 1 {
		files, _ = syscall.ParseUnixRights(&messages[0])
	}
	for _, fd := range files {
		syscall.CloseOnExec(fd)
	}
	data := make([]byte, get32(head[:]))
	for rest := data; len(rest) > 0; {
		n, err := syscall.Read(controlFD, rest)
		if errors.Is(err, syscall.EINTR) {
			continue
		}
		if n <= 0 {
			return request, nil, false
		}
		rest = rest[n:]
	}
	return decodeRequest(data), files, len(files) == 3
}

func forkExec(r Request, files []int) (int, error) {
	return syscall.ForkExec(r.Path, r.Argv, &syscall.ProcAttr{
		Dir: r.Dir, Env: r.Env,
		Files: []uintptr{uintptr(files[0]), uintptr(files[1]), uintptr(files[2])},
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: r.Terminal},
	})
}

// report ignores errors: if the owner has died, watchOwner takes over.
func report(e Event) { _, _ = syscall.Write(controlFD, e.Encode()) }

// reap returns when the tree is empty.
func (t *tree) reap(root int) {
	var status syscall.WaitStatus
	for {
		if pid, err := syscall.Wait4(-1, &status, 0, nil); pid == root || errors.Is(err, syscall.ECHILD) {
			break
		}
	}
	code := status.ExitStatus()
	if status.Signaled() {
		code = 128 + int(status.Signal())
	}
	if t.empty() {
		report(Event{Finished, code})
		return
	}
	report(Event{Exited, code})
	t.awaitEmpty()
	report(Event{Kind: Empty})
}

// childless reaps the children that have ended and reports whether that was all.
func childless() bool {
	for {
		if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); pid <= 0 {
			return errors.Is(err, syscall.ECHILD)
		}
	}
}

// watchOwner ends the tree when the owner dies. It gives up after a while on
// processes that it may not kill, such as the children of sudo.
func (t *tree) watchOwner(forking *sync.Mutex) {
	for {
		if _, err := syscall.Read(lifelineFD, make([]byte, 1)); !errors.Is(err, syscall.EINTR) {
			break
		}
	}
	forking.Lock() // It is never unlocked, so that nothing starts after this.
	for deadline := time.Now().Add(30 * time.Second); !t.empty() && time.Now().Before(deadline); {
		t.kill()
		time.Sleep(time.Millisecond)
	}
	syscall.Exit(0)
}
