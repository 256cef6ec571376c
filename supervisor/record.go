package supervisor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
)

// A session's record is a file of JSON lines that is only appended to, so that a
// crash can tear nothing but the last. A later line about the session, or about
// the same command, replaces an earlier one. Readers ignore keys that they do not
// know, so adding a key needs no new format.
const (
	recordName   = "record.jsonl"
	recordFormat = 1
)

// A recordLine describes the session, one command, the latest start or its tree. Once it is queued,
// nothing that it points to changes.
type recordLine struct {
	Format  int    `json:"format,omitempty"`
	Machine string `json:"machine,omitempty"`
	// Supervisor is the Sharing.Name of the one that has the session, but see ownerMark.
	Supervisor string `json:"supervisor,omitempty"`
	// SweptIn is the pid namespace in which the processes of a lost session were looked
	// for, unless that was the initial one. They may live on outside it.
	SweptIn uint64           `json:"swept_in,omitempty"`
	Session *Info            `json:"session,omitempty"`
	Command *recordedCommand `json:"command,omitempty"`
	Recipe  *recipe          `json:"recipe,omitempty"`
	// Tree is Session.TreeStart.
	Tree *recordedPos `json:"tree,omitempty"`
}

// sessionLine describes a session as this supervisor's.
func (sup *Supervisor) sessionLine(info Info) recordLine {
	return recordLine{Format: recordFormat, Machine: sup.machine, Supervisor: sup.options.Sharing.Name, Session: &info}
}

// wholeRecord returns the lines of a record in which none is replaced by another.
func (s *Session) wholeRecord() []recordLine {
	start, _ := s.treeSpan.get()
	return append(s.lifecycle.wholeRecord(), recordLine{Recipe: s.memory.Load().recipe, Tree: newRecordedPos(start)})
}

// A recordedCommand is a command and its place in the log. To is missing if its end
// was never seen. Older records have neither From nor To, but only the Line.
type recordedCommand struct {
	CommandInfo
	From *recordedPos `json:"from,omitempty"`
	To   *recordedPos `json:"to,omitempty"`
}

// A recordedPos is what a Pos means to another process.
type recordedPos struct {
	Offset int64 `json:"offset"`
	Line   int64 `json:"line"`
}

func newRecordedPos(pos Pos) *recordedPos { return &recordedPos{Offset: pos.Offset, Line: pos.Line} }

func (p *recordedPos) pos() Pos { return Pos{Offset: max(p.Offset, 0), Line: max(p.Line, 0)} }

// replaces reports whether both lines are about the same command.
func (line recordLine) replaces(previous recordLine) bool {
	return line.Command != nil && previous.Command != nil && line.Command.Number == previous.Command.Number
}

// encodeRecord starts each line with a newline, which sets it apart from a torn one.
func encodeRecord(lines []recordLine) []byte {
	var data []byte
	for _, line := range lines {
		text, _ := json.Marshal(line) // Plain data cannot fail.
		data = append(append(data, '\n'), text...)
	}
	return data
}

var errNewerFormat = errors.New("the record has a newer format")

// readRecord returns the last line about the session, with the last recipe and tree, and
// the latest commands in order. It skips lines that it cannot read.
func readRecord(data []byte) (head recordLine, commands []recordedCommand, err error) {
	var latest recordLine
	for text := range bytes.Lines(data) {
		var line recordLine
		if json.Unmarshal(text, &line) != nil {
			continue
		}
		switch {
		case line.Format > recordFormat:
			return head, nil, errNewerFormat
		case line.Session != nil:
			head = line
		case line.Command != nil:
			commands = withCommand(commands, *line.Command)
		}
		latest.Recipe, latest.Tree = cmp.Or(line.Recipe, latest.Recipe), cmp.Or(line.Tree, latest.Tree)
	}
	head.Recipe, head.Tree = latest.Recipe, latest.Tree
	return head, commands[max(0, len(commands)-maxHistory):], nil
}

// withCommand adds a command that is newer than the others, or replaces a known one.
func withCommand(commands []recordedCommand, command recordedCommand) []recordedCommand {
	i, known := slices.BinarySearchFunc(commands, command.Number, func(c recordedCommand, number int) int {
		return cmp.Compare(c.Number, number)
	})
	if known {
		commands[i] = command
	} else if i == len(commands) {
		commands = append(commands, command)
	}
	return commands
}
