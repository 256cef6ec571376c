package supervisor

import (
	"errors"

	"github.com/paddock/paddock/platform"
)

var errCommandCut = errors.New("only the start of this command was kept")

// WholeCommand returns the session's command, or a REPL's latest one, for a person to run
// again. Unlike Info.Title it is never cut short, and an argv is quoted for a shell. Secrets
// are concealed in it as they are there.
func (s *Session) WholeCommand() (string, error) {
	info, m := s.Info(), s.memory.Load()
	if last := s.Last(); info.REPL && last != nil {
		code, whole := last.Code()
		if !whole {
			return "", errCommandCut
		}
		return code, nil
	}
	var words []string
	isArgv := false
	switch {
	case info.REPL || (m.recipe != nil && m.recipe.Concealed):
	case m.spec != nil && len(m.spec.Argv) > 0:
		words, isArgv = m.spec.Argv, true
	case m.spec != nil:
		words = []string{m.spec.Script}
	case m.recipe != nil:
		words, isArgv = s.recordedWords(m.recipe), m.recipe.IsArgv
	}
	switch {
	case len(words) == 0 && len(info.Title) > maxText:
		return "", errCommandCut
	case len(words) == 0:
		return info.Title, nil
	case isArgv:
		return platform.CommandLine(s.concealEach(words)), nil
	}
	return s.Conceal(words[0]), nil
}
