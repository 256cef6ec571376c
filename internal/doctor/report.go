package doctor

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/presets"
)

// A Report is what the doctor has found.
type Report struct {
	// OK means that no check has failed.
	OK     bool      `json:"ok"`
	System System    `json:"system"`
	Checks []Finding `json:"checks"`
}

// A System is what the checks ran on.
type System struct {
	Version   string `json:"version"`
	OS        string `json:"os"`
	OSVersion string `json:"os_version"`
	Arch      string `json:"arch"`
	// Terminal is the pseudoconsole in use, on Windows.
	Terminal string `json:"terminal,omitempty"`
}

func newReport(build api.Build, findings []Finding) Report {
	return Report{
		OK: !slices.ContainsFunc(findings, func(f Finding) bool { return f.Status == Failed }),
		System: System{
			Version: build.Version, OS: runtime.GOOS, OSVersion: platform.OSVersion(), Arch: runtime.GOARCH,
			Terminal: platform.TerminalRenderer(),
		},
		Checks: findings,
	}
}

func (r *Report) redact(redactor *redactor) {
	r.System.OSVersion = redactor.hideNames(r.System.OSVersion) // A kernel can be named after its builder.
	r.System.Terminal = redactor.redact(r.System.Terminal)
	builtIn := presets.Names("")
	for i := range r.Checks {
		f := &r.Checks[i]
		f.Detail, f.Expected, f.Got = redactor.redact(f.Detail), redactor.redact(f.Expected), redactor.redact(f.Got)
		// Programs read the names of checks, so only what the user has named may change.
		kind, subject, _ := strings.Cut(f.Check, " ")
		if subject != "" && !slices.Contains(builtIn, subject) {
			f.Check = kind + " " + redactor.hideNames(subject)
		}
	}
}

// WriteText writes a line for each check, and then describes the system.
func (r Report) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, f := range r.Checks {
		label := f.Status + "\t" + render.OneLine(f.Check, 50)
		for line := range strings.SplitSeq(f.Detail, "\n") {
			fmt.Fprintf(table, "%s\t%s\n", label, render.OneLine(line, 1000))
			label = "\t"
		}
	}
	s := r.System
	fmt.Fprintf(table, "\nPaddock %s on %s, %s\n", s.Version, s.OSVersion, s.Arch)
	if s.Terminal != "" {
		fmt.Fprintln(table, "Pseudoconsole:", s.Terminal)
	}
	return table.Flush()
}
