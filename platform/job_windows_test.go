package platform

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"
)

// newClosedJob returns a job that Windows lets no process join, for its handle may only query.
func newClosedJob() (job, error) {
	const queryAccess = 0x4
	j, err := newJob()
	if err != nil {
		return 0, err
	}
	var limited windows.Handle
	self := windows.CurrentProcess()
	err = windows.DuplicateHandle(self, windows.Handle(j), self, &limited, queryAccess, false, windows.DUPLICATE_CLOSE_SOURCE)
	return job(limited), err
}

func TestProgramThatCannotJoinAJob(t *testing.T) {
	for name, size := range map[string]int{"pipes": 0, "terminal": 80} {
		t.Run(name, func(t *testing.T) {
			h, err := NewHost(false)
			if err != nil {
				t.Fatal(err)
			}
			defer h.Close()
			h.newTreeJob = newClosedJob
			program, dir := systemProgram("cmd.exe"), t.TempDir()
			_, err = h.Start(Spec{
				Argv: []string{program, "/c", "mkdir", "ran"}, Env: os.Environ(), Dir: dir,
				Cols: size, Rows: size, Output: func(Stream, []byte) {},
			})
			if !errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, ErrNotExecutable) {
				t.Fatalf("got %v", err)
			}
			for _, part := range []string{program, "job object", "first on PATH"} {
				if !strings.Contains(err.Error(), part) {
					t.Errorf("%q lacks %q", err, part)
				}
			}
			left := h.job.members()
			defer left.close()
			for _, m := range left {
				if strings.EqualFold(m.image(), program) {
					t.Error("the program is still there")
				} else if !m.await(uint32(startTimeout.Milliseconds())) {
					t.Errorf("%s is still there", m.image())
				}
			}
			if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
				t.Error("the program ran")
			}
		})
	}
}
