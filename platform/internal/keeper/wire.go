package keeper

import (
	"bytes"
	"strconv"
)

// A Request asks an idle keeper to start a program. On Unix the program's stdin,
// stdout and stderr travel with it as SCM_RIGHTS. On Windows they are the
// keeper's own, and Argv is one command line.
type Request struct {
	Path, Dir string
	Argv, Env []string
	Terminal  bool
	Tag       uint64
}

// Encode gives a length and then NUL-ended strings, which cannot hold a NUL
// themselves or exec would refuse them.
func (r Request) Encode() []byte {
	data := make([]byte, 4, 4096)
	head := []string{r.Path, r.Dir, strconv.FormatBool(r.Terminal), strconv.FormatUint(r.Tag, 10), strconv.Itoa(len(r.Argv))}
	for _, list := range [][]string{head, r.Argv, r.Env} {
		for _, s := range list {
			data = append(append(data, s...), 0)
		}
	}
	put32(data, len(data)-4)
	return data
}

// Ping returns a message that asks an idle keeper on Unix for a Ready event and nothing
// else. It is a request of length zero.
func Ping() []byte { return make([]byte, 4) }

func decodeRequest(data []byte) Request {
	var words []string
	for word := range bytes.SplitSeq(data[:len(data)-1], []byte{0}) {
		words = append(words, string(word))
	}
	tag, _ := strconv.ParseUint(words[3], 10, 64)
	argc, _ := strconv.Atoi(words[4])
	return Request{Path: words[0], Dir: words[1], Terminal: words[2] == "true", Tag: tag, Argv: words[5 : 5+argc], Env: words[5+argc:]}
}

// A Kind is what an Event reports.
type Kind byte

// A request is answered by Failed or Started. On Unix either Finished, or Exited
// and Empty, follow; after Failed, Finished or Empty the keeper is idle again.
const (
	Failed   Kind = iota // Value is the errno.
	Started              // Value is the pid.
	Exited               // Value is the status, and other processes remain.
	Finished             // Value is the status, and no process remains.
	Empty                // The last process has gone.
	Ready                // This is the answer to Ping.
)

// An Event is a keeper's report to its owner.
type Event struct {
	Kind  Kind
	Value int
}

// EventSize is the length of an encoded Event.
const EventSize = 5

// DecodeEvent reads what the keeper wrote.
func DecodeEvent(data [EventSize]byte) Event { return Event{Kind(data[4]), get32(data[:])} }

// Encode is the reverse of DecodeEvent.
func (e Event) Encode() []byte {
	data := make([]byte, EventSize)
	put32(data, e.Value)
	data[4] = byte(e.Kind)
	return data
}

// encoding/binary imports reflect.
func put32(b []byte, v int) { b[0], b[1], b[2], b[3] = byte(v), byte(v>>8), byte(v>>16), byte(v>>24) }
func get32(b []byte) int    { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 | int(b[3])<<24 }
