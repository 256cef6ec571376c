package supervisor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// commandFile holds a command that does not fit in the record, as its words with a NUL
// between them. Its name makes it count as a script does.
const commandFile = scriptName + ".words"

// A recipe is what a record holds of a Spec, beyond the Info. It has no variable's
// value, no input and no secret.
type recipe struct {
	// Words are the Argv, or else the Script alone. If FileBytes is set they are in commandFile.
	Words     []string `json:"words,omitempty"`
	FileBytes int      `json:"file_bytes,omitempty"`
	IsArgv    bool     `json:"argv,omitempty"`
	// Concealed means that the words hold a secret, and are not recorded.
	Concealed bool `json:"concealed,omitempty"`

	Shell     string        `json:"shell,omitempty"`
	Cols      int           `json:"cols,omitempty"`
	Rows      int           `json:"rows,omitempty"`
	Merge     bool          `json:"merge,omitempty"`
	OpenStdin bool          `json:"open_stdin,omitempty"`
	Modules   bool          `json:"modules,omitempty"`
	Timeout   time.Duration `json:"timeout_ns,omitempty"`
	Restart   Restart       `json:"restart,omitempty"`

	// These tell what the Spec had that no record can hold.
	VariableNames []string `json:"variables,omitempty"`
	HadStdin      bool     `json:"had_stdin,omitempty"`
	HadFiles      bool     `json:"had_files,omitempty"`
}

// writeRecipe returns the recipe for spec, and writes its commandFile if it needs one.
func (s *Session) writeRecipe(spec Spec) *recipe {
	r := &recipe{
		IsArgv: len(spec.Argv) > 0, Shell: spec.Shell, Cols: spec.Cols, Rows: spec.Rows, Merge: spec.Merge,
		OpenStdin: spec.OpenStdin, Modules: spec.Modules, Timeout: spec.Timeout, Restart: spec.Restart,
		HadStdin: len(spec.Stdin) > 0, HadFiles: len(spec.Files) > 0,
	}
	for _, variable := range spec.Variables {
		name, _, _ := strings.Cut(variable, "=")
		r.VariableNames = append(r.VariableNames, name)
	}
	if spec.Driver != nil || spec.Stack != "" {
		return r // A preset or a stack file says what these run.
	}
	words := slices.Clone(spec.Argv)
	if !r.IsArgv {
		words = []string{spec.Script}
	}
	switch text := strings.Join(words, "\x00"); {
	case !slices.Equal(words, s.concealEach(words)):
		r.Concealed = true
	case len(text) <= maxText && utf8.ValidString(text):
		r.Words = words
	default:
		r.FileBytes = len(text)
		_, _ = s.writeScript(filepath.Ext(commandFile), []byte(text)) // The reader checks that it is whole.
	}
	return r
}

// recordedWords returns nil if the record does not hold the true words.
func (s *Session) recordedWords(r *recipe) []string {
	if r.FileBytes == 0 {
		return r.Words
	}
	text, err := os.ReadFile(filepath.Join(s.dir, commandFile))
	if err != nil || len(text) != r.FileBytes {
		return nil
	}
	return strings.Split(string(text), "\x00")
}

// spec returns the Spec that r and info describe together, but for its command.
func (r *recipe) spec(info Info) Spec {
	return Spec{
		Name: info.Name, Workspace: info.Workspace, Dir: info.Dir, Environment: info.Environment,
		Terminal: info.Terminal, MemoryBytes: info.MemoryBytes, Service: info.Service, DependsOn: info.DependsOn,
		Shell: r.Shell, Cols: r.Cols, Rows: r.Rows, Merge: r.Merge, OpenStdin: r.OpenStdin, Modules: r.Modules,
		Timeout: r.Timeout, Restart: r.Restart,
	}
}
