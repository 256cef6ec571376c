package supervisor

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	// codePrefix and a command's number name the file with its code, if that is too long
	// for the record.
	codePrefix = "code-"
	// maxCode is how many bytes of a command such a file holds.
	maxCode = 256 << 10
)

// A codeFile is a change to the file of one command. Without code, the file is removed.
type codeFile struct {
	number int
	code   string
}

func (s *Session) codePath(number int) string {
	return filepath.Join(s.dir, codePrefix+strconv.Itoa(number)+".txt")
}

// writeCodeFiles ignores errors, since Command.Code reports a file that is missing or short.
func (s *Session) writeCodeFiles(files []codeFile) {
	for _, file := range files {
		if file.code == "" {
			_ = os.Remove(s.codePath(file.number))
		} else if os.WriteFile(s.codePath(file.number), []byte(file.code), 0o600) != nil {
			_ = os.Remove(s.codePath(file.number))
		}
	}
	s.countCodeFiles()
}

func (s *Session) countCodeFiles() {
	size := sizeOfFiles(s.dir, codePrefix)
	s.addDiskUse(size - s.codeBytes.commands.Swap(size))
}

// concealCodeFiles takes out the secrets that became known after their command began.
func (s *Session) concealCodeFiles() {
	s.history.codeFiles.flush()
	for _, c := range s.Commands() {
		if info := c.Info(); info.Bytes > 0 {
			code, _ := os.ReadFile(s.codePath(info.Number)) // A missing file holds no secret.
			if concealed := s.Conceal(string(code)); concealed != string(code) {
				s.history.codeFiles.add(codeFile{info.Number, concealed})
			}
		}
	}
}

// Code returns the command's text without secrets, and whether that is all of it. Only the
// start is kept of code beyond 256 KiB, and of long code that the first release recorded.
func (c *Command) Code() (code string, whole bool) {
	s, info := c.session, c.Info()
	if info.Bytes > 0 {
		s.history.codeFiles.flush()
		if data, err := os.ReadFile(s.codePath(info.Number)); err == nil && len(data) > 0 {
			return s.Conceal(strings.ToValidUTF8(string(data), "")), info.Bytes <= maxCode
		}
	}
	clipped := info.Bytes > 0 || len(info.Text) > maxText
	if clipped {
		info.Text = strings.TrimSuffix(info.Text, "…")
	}
	return s.Conceal(info.Text), !clipped
}
