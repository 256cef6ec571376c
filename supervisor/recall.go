package supervisor

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/paddock/paddock/internal/problem"
)

const (
	// A Spec of up to smallSpecBytes stays in memory for as long as its session is known.
	// The larger ones of ended sessions share largeSpecsBytes.
	smallSpecBytes  = 16 << 10
	largeSpecsBytes = 32 << 20
)

// A memory is what a session knows of its latest Spec. It is replaced and never changed.
type memory struct {
	recipe *recipe // is nil in a record that has none
	spec   *Spec   // is nil if another supervisor ran it, or if it has had to make room
}

// remember replaces the session's memory, and queues its recipe for the record.
func (s *Session) remember(m *memory) {
	s.memory.Store(m)
	if m.recipe != nil {
		s.journal.add(recordLine{Recipe: m.recipe})
	}
	if m.spec != nil && m.spec.size() > smallSpecBytes {
		s.sup.forgetLargeSpecs()
	}
}

// memoryOf leaves out what ties spec to its caller. A stack's service keeps its whole
// environment, of which its file has made a part.
func (s *Session) memoryOf(spec Spec) *memory {
	m := &memory{recipe: s.writeRecipe(spec), spec: &spec}
	spec.Driver, spec.Tap, spec.TapAnswers, spec.Suspended, spec.Files, spec.Attributes = nil, nil, false, nil, nil, nil
	if spec.Stack == "" {
		spec.Env, spec.Wrapper = nil, nil
	}
	return m
}

// size counts the bytes of spec that have no small bound.
func (spec Spec) size() int {
	size := len(spec.Script) + len(spec.Stdin)
	for _, words := range [][]string{spec.Argv, spec.Env, spec.Variables} {
		for _, word := range words {
			size += len(word)
		}
	}
	return size
}

// forgetLargeSpecs drops the largest Specs of ended sessions until the rest fit.
func (sup *Supervisor) forgetLargeSpecs() {
	type candidate struct {
		session *Session
		memory  *memory
		size    int
	}
	var large []candidate
	for _, s := range sup.Sessions() {
		if m := s.memory.Load(); m.spec != nil && m.spec.size() > smallSpecBytes && !s.Live() {
			large = append(large, candidate{s, m, m.spec.size()})
		}
	}
	slices.SortStableFunc(large, func(a, b candidate) int { return cmp.Compare(b.size, a.size) })
	total := 0
	for _, c := range slices.Backward(large) {
		total += c.size
		if total > largeSpecsBytes {
			c.session.memory.CompareAndSwap(c.memory, &memory{recipe: c.memory.recipe})
		}
	}
}

// A Recollection is what it takes to start a session again as it was.
type Recollection struct {
	// Spec has no Attributes, and no Env or Wrapper, unless the fields below say so.
	Spec Spec
	// Live means that Spec is that of the running program, whole.
	Live bool
	// HasEnv means that Spec has its Env and Wrapper, as a live session's and a stack's do.
	HasEnv bool
	// Forgotten names the Spec's Variables, if their values are no longer in memory.
	Forgotten []string
	// Partial means that the record has the command, the directory and the terminal, but does
	// not say whether there were variables, input, a shell, a timeout or a Restart policy.
	Partial bool
}

// Recall returns the session's latest Spec, for Restart. That of an ended session comes from
// memory, or else from the record. The error says why the command cannot be run again truly.
// Of a REPL, only the Variables are of use.
func (s *Session) Recall() (Recollection, error) {
	info, m := s.Info(), s.memory.Load()
	var known Recollection
	var err error
	switch l := s.lifecycle.currentLife(); {
	case l != nil && l.spec.Tap != nil:
		err = s.cannotRecall("is tied to the program that started it: stop it and run it again")
	case l != nil:
		known = Recollection{Spec: l.spec, Live: true, HasEnv: true}
	case m.recipe != nil && m.recipe.HadFiles:
		err = s.cannotRecall("inherited open files from the program that started it, and they are gone: run it again")
	case m.spec != nil:
		known = Recollection{Spec: *m.spec, HasEnv: info.Stack != ""}
	default:
		known, err = s.recallFromRecord(info, m.recipe)
	}
	known.Spec.Transient = info.Transient
	return known, err
}

// plainCommand matches a title that means the same as shell text and as an argv.
var plainCommand = regexp.MustCompile(`^[\pL\d_./+-]+( [\pL\d_./+:=-]+)*$`)

func (s *Session) recallFromRecord(info Info, r *recipe) (Recollection, error) {
	switch {
	case info.Stack != "":
		return Recollection{}, problem.Errorf("session %s is a service of %s, and this daemon does not have its settings: run up", problem.Session(s.id), info.Stack)
	case info.REPL:
		return Recollection{Forgotten: cmp.Or(r, &recipe{}).VariableNames}, nil
	case r == nil && !plainCommand.MatchString(info.Title):
		return Recollection{}, s.cannotRecall("has a record without its exact command, as the first release wrote them: run it again")
	case r == nil:
		spec := (&recipe{OpenStdin: true}).spec(info)
		spec.Script = info.Title
		return Recollection{Spec: spec, Partial: true}, nil
	case r.HadStdin:
		return Recollection{}, s.cannotRecall("was given stdin, which is kept in memory only and is gone: run it again")
	}
	spec, words := r.spec(info), s.recordedWords(r)
	switch {
	case r.Concealed:
		return Recollection{}, s.cannotRecall("has a secret in its command, which is therefore not recorded: run it again")
	case len(words) == 0:
		return Recollection{}, s.cannotRecall("no longer has its command on disk, which held a secret or could not be written: run it again")
	case r.IsArgv:
		spec.Argv = words
	default:
		spec.Script = words[0]
	}
	return Recollection{Spec: spec, Forgotten: r.VariableNames}, nil
}

func (s *Session) cannotRecall(why string) error {
	return problem.Errorf("session %s %s", problem.Session(s.id), why)
}

// Unrecorded is the part of a Spec that a record may lack.
type Unrecorded struct {
	Argv, Variables []string
	Script          string
	Stdin           []byte
}

// Unrecorded returns what a session that is handed over would lose, or nil if that is
// gone already. It is for the other supervisor's Remind, and must not reach the disk.
func (s *Session) Unrecorded() *Unrecorded {
	spec := s.memory.Load().spec
	if spec == nil {
		return nil
	}
	return &Unrecorded{Argv: spec.Argv, Variables: spec.Variables, Script: spec.Script, Stdin: spec.Stdin}
}

// Remind gives a session that has been received what its last supervisor had in memory.
// That is not enough for a stack's service, which stays as it is.
func (s *Session) Remind(of Unrecorded) {
	info, m := s.Info(), s.memory.Load()
	if m.recipe == nil || m.spec != nil || info.Stack != "" {
		return
	}
	spec := m.recipe.spec(info)
	spec.Argv, spec.Variables, spec.Script, spec.Stdin = of.Argv, of.Variables, of.Script, of.Stdin
	s.memory.CompareAndSwap(m, &memory{recipe: m.recipe, spec: &spec})
}
