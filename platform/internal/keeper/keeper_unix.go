//go:build unix

package keeper

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/paddock/paddock/platform/internal/attributes"
)

// The descriptors that a keeper inherits.
const (
	controlFD  = 3 // This socket carries requests in and events out.
	lifelineFD = 4 // This pipe reaches its end when the owner dies.
)

// MaxFiles is how many descriptors may travel with one message. Linux allows 253.
const MaxFiles = 128

func init() {
	if len(os.Args) == 1 && os.Args[0] == Name {
		serve()
		syscall.Exit(0)
	}
	if len(os.Args) == 2 && os.Args[0] == launcherName {
		socket, _ := strconv.Atoi(os.Args[1])
		launch(socket)
		syscall.Exit(1)
	}
}

// serve keeps one tree after another, until the owner closes the socket.
func serve() {
	syscall.CloseOnExec(controlFD)
	syscall.CloseOnExec(lifelineFD)
	hideInherited()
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
		var differences attributes.Set
		pid, err := 0, prepareErr
		if len(files) != 3+len(request.Descriptors) {
			err = syscall.EMFILE // The kernel drops those that there is no room for.
		}
		if err == nil {
			forking.Lock()
			pid, differences, err = t.start(request, files)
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
		if len(differences) > 0 {
			writeAll(controlFD, encodeDifferences(differences))
		}
		report(Event{Started, pid})
		t.reap(pid, request)
	}
}

// hideInherited keeps from every program the descriptors that the owner had open without
// close-on-exec.
func hideInherited() {
	dir, err := os.Open(descriptorFolder)
	if err != nil {
		return
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if fd, _ := strconv.Atoi(name); fd > lifelineFD {
			syscall.CloseOnExec(fd)
		}
	}
}

// receive waits for the next request, and answers pings meanwhile.
func receive() (request Request, files []int, ok bool) {
	var head [4]byte
	for {
		n, more, _, err := ReceiveWithFiles(controlFD, head[:], syscall.MSG_WAITALL)
		if err != nil || n != len(head) {
			return request, nil, false
		}
		files = append(files, more...)
		if get32(head[:]) > 0 {
			break
		}
		report(Event{Kind: Ready})
	}
	data := make([]byte, get32(head[:]))
	if _, err := io.ReadFull(descriptor(controlFD), data); err != nil {
		return request, nil, false
	}
	return decodeRequest(data), files, true
}

// ReceiveWithFiles is recvmsg for data and up to MaxFiles descriptors, which it makes close-on-exec.
func ReceiveWithFiles(socket int, data []byte, options int) (n int, files []int, flags int, err error) {
	rights := make([]byte, syscall.CmsgSpace(4*MaxFiles))
	n, rightsLen, flags, _, err := syscall.Recvmsg(socket, data, rights, options)
	if errors.Is(err, syscall.EINTR) {
		return ReceiveWithFiles(socket, data, options)
	}
	if err != nil {
		return 0, nil, 0, err
	}
	if messages, _ := syscall.ParseSocketControlMessage(rights[:rightsLen]); len(messages) == 1 {
		files, _ = syscall.ParseUnixRights(&messages[0])
	}
	for _, fd := range files {
		syscall.CloseOnExec(fd)
	}
	return n, files, flags, nil
}

// report ignores errors: if the owner has died, watchOwner takes over.
func report(e Event) { _, _ = syscall.Write(controlFD, e.Encode()) }

// reap returns when the tree is empty.
func (t *tree) reap(root int, request Request) {
	options := 0
	if request.Job {
		options = syscall.WUNTRACED
	}
	var status syscall.WaitStatus
	var orphans orphanFailure
	for {
		pid, err := syscall.Wait4(-1, &status, options, nil)
		ended := status.Exited() || status.Signaled() // On macOS, Stopped leaves out SIGSTOP.
		if (pid == root && ended) || errors.Is(err, syscall.ECHILD) {
			break
		}
		if pid == root {
			report(Event{Kind: Stopped})
		} else if pid > 0 && ended {
			orphans.noteUnlessDismissed(status)
		}
	}
	code := exitCode(status)
	if status.Signaled() && request.ReportSignal {
		report(Event{Signalled, int(status.Signal())})
	}
	if childless(orphans.noteUnlessDismissed) && orphans.code == 0 && t.empty() {
		report(Event{Finished, code})
		return
	}
	report(Event{Exited, code})
	t.awaitEmpty(orphans.note)
	report(Event{Empty, orphans.code})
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

func encodeDifferences(differences attributes.Set) []byte {
	text := attributes.Encode(differences)
	return append(Event{Differs, len(text)}.Encode(), text...)
}
