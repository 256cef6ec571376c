// Package doctor checks Paddock's guarantees on the machine that it runs on.
//
// Run first looks at the user's home, settings and daemon (setup.go). The live checks then use
// a daemon of their own (testbed.go), so that the user's sessions see nothing of them. Some
// run this program as a helper (helper.go, session.go; runaway.go, terminal.go, usage.go), and
// the others evaluate a preset's own code in its REPL (preset.go, repl.go). Each gives a Finding
// (finding.go), which loses its personal details (redact.go) on the way to the Report (report.go).
package doctor

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/presets"
)

// atOnce is the most checks that run side by side.
const atOnce = 4

// Options say what to check.
type Options struct {
	// Local is the way to the user's own daemon.
	Local client.Local
	// Only picks checks by their names, or by either word of a name. Empty means all.
	Only []string
	// Timeout bounds each check.
	Timeout time.Duration
	// Unredacted keeps personal details in the report.
	Unredacted bool
	// CompareBuilds words how the daemon's build differs from this one, or returns "".
	CompareBuilds func(daemon, ours api.Build) string
}

// An examination is one run of the checks.
type examination struct {
	Options
	// project is the directory that the user is in.
	project string
}

// helperChecks run this program as a helper. They are in the order of the report.
var helperChecks = []struct {
	name string
	run  func(context.Context, *testbed) (string, error)
}{
	{"runaway", checkRunaway},
	{"ctrl-c terminal", checkCtrlCOnTerminal},
	{"ctrl-c pipes", checkCtrlCOnPipes},
	{"long-line terminal", checkLongLine},
	{"question terminal", checkQuestion},
	{"resize", checkResize},
	{"ports", checkPorts},
	{"memory", checkMemory},
}

// Run makes the checks, and has ended all that they started when it returns, also after
// ctx has ended. Meanwhile the process works in another directory, so that no REPL takes up the
// user's project. The program must call PlayHelper for the arguments "doctor helper ROLE".
// The error is for a mistake in Only; whatever else goes wrong is in the report.
func Run(ctx context.Context, options Options) (Report, error) {
	only, err := resolveSelection(options.Only, options.Local.Home.Presets())
	if err != nil {
		return Report{}, err
	}
	options.Only = only
	e := &examination{Options: options, project: workingDirectory()}
	findings, obstacle := e.checkSetup(ctx)
	bed, err := newTestbed(e.Local, obstacle)
	if err == nil {
		findings = append(findings, e.checkLive(ctx, bed)...)
		err = bed.close(ctx)
	}
	if err != nil {
		findings = append(findings, Finding{Check: "testbed", Status: Failed, Detail: err.Error()})
	}
	report := newReport(e.Local.Build, findings)
	if !e.Unredacted {
		report.redact(newRedactor(ownIdentity(e.Local.Home, e.project)))
	}
	return report, nil
}

// checkSetup also returns why the live checks cannot be made, or nil if they can.
func (e *examination) checkSetup(ctx context.Context) (findings []Finding, obstacle error) {
	// The home comes first, since a daemon that starts makes it private.
	if e.wants("home") {
		findings = append(findings, e.examine(ctx, "home", e.checkHome))
	}
	needed := []Finding{e.examine(ctx, "config", e.checkConfig)}
	if e.wants("daemon") {
		needed = append(needed, e.examine(ctx, "daemon", e.checkDaemon))
	}
	for _, finding := range needed {
		if finding.Status == Failed {
			obstacle = notChecked{errors.New("it needs the daemon and its settings")}
		}
		if finding.Status == Failed || e.wants(finding.Check) {
			findings = append(findings, finding)
		}
	}
	if e.wants("daemon") && len(e.Local.Home.FormerInUse()) > 0 {
		findings = append(findings, e.examine(ctx, "daemon former-home", e.checkFormerHomes))
	}
	return findings, obstacle
}

func (e *examination) checkLive(ctx context.Context, bed *testbed) []Finding {
	var jobs []func() []Finding
	for _, check := range helperChecks {
		if e.wants(check.name) {
			run := func(ctx context.Context) (string, error) { return check.run(ctx, bed) }
			jobs = append(jobs, func() []Finding { return []Finding{e.examine(ctx, check.name, run)} })
		}
	}
	for _, name := range presets.Names(e.Local.Home.Presets()) {
		jobs = append(jobs, func() []Finding { return e.checkPreset(ctx, bed, name) })
	}
	results, slots := make([][]Finding, len(jobs)), make(chan struct{}, min(atOnce, bed.maxSessions))
	var running sync.WaitGroup
	for i, job := range jobs {
		slots <- struct{}{}
		running.Go(func() {
			results[i] = job()
			<-slots
		})
	}
	running.Wait()
	return slices.Concat(results...)
}
