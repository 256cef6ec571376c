package supervisor

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/platform"
)

// A session's record is a file of JSON lines that is only appended to, so that a
// crash can tear nothing but the last. A later line about the session, or about
// the same command, replaces an earlier one.
const (
	recordName   = "record.jsonl"
	recordFormat = 1
	// A record is rewritten without its replaced lines when it reaches this size.
	maxRecordBytes = 2 << 20
)

type recordLine struct {
	Format  int          `json:"format,omitempty"`
	Machine string       `json:"machine,omitempty"`
	Session *Info        `json:"session,omitempty"`
	Command *CommandInfo `json:"command,omitempty"`
}

type journal struct {
	file *os.File
	size int64
}

func (j *journal) close() {
	if j.file != nil {
		_ = j.file.Close()
		j.file = nil
	}
}

// lineLocked starts with a newline, which sets it apart from a torn line.
func (s *Session) lineLocked(c *Command) []byte {
	line := recordLine{Format: recordFormat, Machine: s.sup.machine, Session: &s.info}
	if c != nil {
		line = recordLine{Command: &c.info}
	}
	data, _ := json.Marshal(line) // plain data cannot fail
	return append([]byte{'\n'}, data...)
}

// recordLocked records c, or the session if c is nil.
func (s *Session) recordLocked(c *Command) (err error) {
	j, path := &s.journal, filepath.Join(s.dir, recordName)
	if j.size > maxRecordBytes {
		data := s.lineLocked(nil)
		for _, c := range s.history {
			data = append(data, s.lineLocked(c)...)
		}
		j.close()
		if os.WriteFile(path+".new", data, 0o600) == nil && os.Rename(path+".new", path) == nil {
			s.grew(int64(len(data)) - j.size)
		}
		j.size = int64(len(data)) // also after a failure, to try again only later
	}
	if j.file == nil {
		if j.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
			return err
		}
	}
	n, err := j.file.Write(s.lineLocked(c))
	j.size += int64(n)
	s.grew(int64(n))
	return err
}

var errNewerFormat = errors.New("the record has a newer format")

// readRecord skips lines that it cannot read.
func readRecord(data []byte) (head recordLine, commands []CommandInfo, err error) {
	for text := range bytes.Lines(data) {
		var line recordLine
		if json.Unmarshal(text, &line) != nil {
			continue
		}
		switch n := len(commands); {
		case line.Format > recordFormat:
			return head, nil, errNewerFormat
		case line.Session != nil:
			head = line
		case line.Command == nil:
		case n == 0 || line.Command.Number > commands[n-1].Number:
			commands = append(commands, *line.Command)
		default:
			if i, found := slices.BinarySearchFunc(commands, line.Command.Number, func(c CommandInfo, number int) int {
				return c.Number - number
			}); found {
				commands[i] = *line.Command
			}
		}
	}
	return head, commands[max(0, len(commands)-maxHistory):], nil
}

// load reads every record. It leaves alone what is not its own: a folder that
// holds no record, a newer format, and a live session of another machine.
func (sup *Supervisor) load() error {
	entries, err := os.ReadDir(sup.options.Dir)
	if err != nil {
		return fmt.Errorf("cannot read the sessions: %w", err)
	}
	var lost []*Session
	var tags []platform.Tag
	for _, entry := range entries {
		path := filepath.Join(sup.options.Dir, entry.Name(), recordName)
		data, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		head, commands, err := readRecord(data)
		if err != nil {
			continue
		}
		if head.Session == nil { // damaged beyond reading, but its log may be whole
			head = recordLine{Machine: sup.machine, Session: &Info{Title: "(damaged record)"}}
		}
		live := head.Session.Ended.IsZero()
		if live && head.Machine != sup.machine {
			continue
		}
		head.Session.ID = entry.Name()
		s := sup.newSession(*head.Session)
		s.journal.size = int64(len(data))
		s.grew(folderBytes + logstore.Size(s.dir))
		for _, info := range commands {
			if info.Ended.IsZero() {
				info.Ended, info.Status = time.Now(), Status{State: Lost}
			}
			s.history = append(s.history, &Command{session: s, info: info})
		}
		sup.sessions[s.id] = s
		if live {
			lost, tags = append(lost, s), append(tags, s.tag())
		}
	}
	// Sweep first: if we die now, the next start must still know to.
	platform.Sweep(tags...)
	for _, s := range lost {
		s.update(func() {
			s.info.Ended = time.Now()
			if s.info.Status.State != Done {
				s.info.Status = Status{State: Lost, Restarts: s.info.Status.Restarts}
			}
		})
		s.journal.close()
	}
	return nil
}
