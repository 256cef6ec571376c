package keeper

import (
	"bytes"
	"io"
	"strconv"

	"github.com/paddock/paddock/platform/internal/attributes"
)

// A Request asks an idle keeper to start a program. On Unix the program's stdin,
// stdout, stderr and further files travel with it as SCM_RIGHTS. On Windows the
// three are the keeper's own, and Argv is one command line.
type Request struct {
	Path, Dir string
	Argv, Env []string
	Terminal  bool
	Tag       uint64

	// The rest is for Unix.

	// Job makes the program the foreground job of its terminal, and the keeper the session's
	// leader, which reports Stopped events. Such a keeper must not be used again.
	Job bool
	// ReportSignal asks for the Signalled event. On macOS a keeper may be of a later build than
	// its owner, which must get no event that it does not know.
	ReportSignal bool
	// Descriptors are the numbers that the further files get in the program.
	Descriptors []int
	Attributes  attributes.Set
}

// Encode gives a length and then NUL-ended strings, which cannot hold a NUL themselves or
// exec would refuse them: four fixed ones, any NAME=VALUE options, the number of arguments,
// the arguments and the variables. A new field becomes an option.
func (r Request) Encode() []byte {
	data := make([]byte, 4, 4096)
	var descriptors []byte
	for _, number := range r.Descriptors {
		descriptors = append(strconv.AppendInt(descriptors, int64(number), 10), ' ')
	}
	head := []string{
		r.Path, r.Dir, strconv.FormatBool(r.Terminal), strconv.FormatUint(r.Tag, 10),
		"job=" + strconv.FormatBool(r.Job), "descriptors=" + string(descriptors), "attributes=" + string(attributes.Encode(r.Attributes)),
		"signal=" + strconv.FormatBool(r.ReportSignal), strconv.Itoa(len(r.Argv)),
	}
	for _, list := range [][]string{head, r.Argv, r.Env} {
		for _, s := range list {
			data = append(append(data, s...), 0)
		}
	}
	put32(data, len(data)-4)
	return data
}

// Ping returns a message that asks an idle keeper on Unix for a Ready event. It is a
// request of length zero. Files that travel with it are the first of the next request's.
func Ping() []byte { return make([]byte, 4) }

func decodeRequest(data []byte) Request {
	var words []string
	for word := range bytes.SplitSeq(data[:len(data)-1], []byte{0}) {
		words = append(words, string(word))
	}
	tag, _ := strconv.ParseUint(words[3], 10, 64)
	r := Request{Path: words[0], Dir: words[1], Terminal: words[2] == "true", Tag: tag}
	words = words[4:]
	for r.setOption([]byte(words[0])) {
		words = words[1:]
	}
	argc, _ := strconv.Atoi(words[0])
	r.Argv, r.Env = words[1:1+argc], words[1+argc:]
	return r
}

// setOption reports whether the word is an option. It ignores one that it does not know.
func (r *Request) setOption(word []byte) bool {
	name, value, isOption := bytes.Cut(word, []byte("="))
	switch string(name) {
	case "job":
		r.Job = string(value) == "true"
	case "signal":
		r.ReportSignal = string(value) == "true"
	case "attributes":
		r.Attributes = attributes.Decode(value)
	case "descriptors":
		for text := range bytes.FieldsSeq(value) {
			number, _ := strconv.Atoi(string(text))
			r.Descriptors = append(r.Descriptors, number)
		}
	}
	return isOption
}

// A Kind is what an Event reports.
type Kind byte

// A request is answered by Failed or Started. On Unix either Finished, or Exited
// and Empty, follow; after Failed, Finished or Empty the keeper is idle again.
const (
	Failed   Kind = iota // Value is the errno.
	Started              // Value is the pid.
	Exited               // Value is the status, and other processes remain or an orphan has failed.
	Finished             // Value is the status, and no process remains.
	Empty                // The last process has gone. Value is the status of the latest orphan to fail, or 0.

	// The rest are for Unix. Windows has orders of the same numbers.

	Ready   // This is the answer to Ping.
	Differs // This may precede Started. Value is the length of the encoded attributes that follow.
	Stopped // The program of a Job has been suspended.

	Signalled // This may precede Exited or Finished. Value is the signal that ended the program.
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

// ReadEvent waits for the next event.
func ReadEvent(r io.Reader) (Event, error) {
	var data [EventSize]byte
	_, err := io.ReadFull(r, data[:])
	return DecodeEvent(data), err
}

// ReadAnswer waits for the answer to a request, and for the attributes in which the
// program differs from the request's.
func ReadAnswer(r io.Reader) (answer Event, differences attributes.Set, err error) {
	answer, err = ReadEvent(r)
	if err != nil || answer.Kind != Differs {
		return answer, nil, err
	}
	text := make([]byte, answer.Value)
	if _, err := io.ReadFull(r, text); err != nil {
		return answer, nil, err
	}
	answer, err = ReadEvent(r)
	return answer, attributes.Decode(text), err
}

// encoding/binary imports reflect.
func put32(b []byte, v int) { b[0], b[1], b[2], b[3] = byte(v), byte(v>>8), byte(v>>16), byte(v>>24) }
func get32(b []byte) int    { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 | int(b[3])<<24 }
