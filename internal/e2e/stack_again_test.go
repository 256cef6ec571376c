package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestUpAgainSaysWhatDiffers(t *testing.T) {
	p := newPaddock(t)
	p.compose(args{"api": helperService([]string{"print", "serving", "sleep"}, "ready_log_line", "serving", "environment", []string{"MODE=one"})})
	a := p.agent()
	a.call("up", args{"wait_s": long, "env": args{"X": "1"}}).prints("api: ready")
	a.call("up", args{"wait_s": long}).prints("api: ready (restarted: changed variables)")

	a.reset("api", "env", args{"MODE": "two"})
	a.call("up", args{"wait_s": long}).prints("api: ready (unchanged; keeps MODE from a reset)")
	a.reset("api", "env", args{"MODE": "one"})
	a.call("up", args{"wait_s": long}).prints("api: ready (unchanged)")

	a.call("manage", args{"id": "api", "action": "info"}).isRefused("list with id=api")
}

func servingService(more ...any) args {
	return helperService([]string{"print", "serving", "sleep"}, append(more, "ready_log_line", "serving")...)
}

func TestUpAgainStopsSurplusReplicas(t *testing.T) {
	p := newPaddock(t)
	p.compose(args{"a": servingService(), "b": servingService()})
	a := p.agent()
	a.call("up", args{"wait_s": long}).is("state=ready")
	p.compose(args{"a": servingService("disabled", true), "b": servingService("replicas", 2)})
	r := a.call("up", args{"wait_s": long}).is("state=ready news=").prints("b-0: ready\nb-1: ready")
	if warning := r.status["warning"]; !strings.Contains(warning, "stop or down: a") || !strings.Contains(warning, "replicas has changed: b") {
		r.fail("want a warning of both")
	}
	if !p.session("a").Live || p.session("b").Live {
		t.Error("only the surplus replica must be stopped")
	}
}

func TestStackFromASubfolder(t *testing.T) {
	p := newPaddock(t)
	for _, folder := range []string{".git", "src", "other"} {
		if err := os.MkdirAll(filepath.Join(p.folder, folder), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	p.write(filepath.Join("other", "Procfile"), "x: echo\n")
	p.compose(args{"web": servingService()})
	p.cli("up", "-d")
	if r := p.cli("up", "-d", "-C", "src", "-f", "../process-compose.yaml"); r.stdout != "web: ready (restarted: changed directory)\n" {
		t.Errorf("%+v", r)
	}
	p.cli("up", "-d")
	if r := p.cli("down", "-C", "other"); !p.session("web").Live {
		t.Errorf("down in another project has stopped this one: %+v", r)
	}
	if r := p.cli("down", "-C", "src"); p.session("web").Live {
		t.Errorf("down in a subfolder has stopped nothing: %+v", r)
	}
}
