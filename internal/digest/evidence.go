package digest

// Evidence is what a log has to show that it is a tool's diagnostics rather than data. Lines
// that merely say "error" are no part of it.
type Evidence struct {
	// FirmLines has the first line of each group of a compiler's, a linter's or a test runner's errors.
	FirmLines []int64
	// Diagnostics counts those errors, and such tools' warnings.
	Diagnostics int64
	// Crash says that there is another known error, and Verdict that a tool has said that something failed.
	Crash, Verdict bool
}

// Evidence returns what has been found so far.
func (d *Digest) Evidence() Evidence {
	var e Evidence
	for _, g := range d.ordered() {
		switch {
		case g.isFirm():
			e.FirmLines = append(e.FirmLines, g.Number)
			e.Diagnostics += g.Count
		case g.rank == rankError:
			e.Crash = true
		case g.rank == rankConsequence:
			e.Verdict = true
		case g.rank >= rankWarning && g.rule.isFirm():
			e.Diagnostics += g.Count
		}
	}
	return e
}
