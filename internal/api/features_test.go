package api

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

const (
	startFields   = "Cwd Env Environment Timeout Keep "
	waitingFields = "Wait Until UntilPort IgnoreInput Whole Excerpt EndOnCancel "
)

// originalFields are those that each operation had when it was first released. A new
// operation adds a row, and no row ever changes.
var originalFields = map[string]string{
	"run":        startFields + waitingFields + "Command Argv Name Shell Stdin TTY Cols Rows Background Restart MemoryMB Modules Foreground RealTerminal",
	"eval":       startFields + waitingFields + "Code Preset Session Title Open New",
	"send":       waitingFields + "ID Text Enter Keys EOF Secret Quiet",
	"read":       waitingFields + "ID From Lines Tail Grep Stream View Latest Quiet",
	"logs":       "ID From Lines Tail Grep Stream Follow OnlyNew Timestamps JSON",
	"signal":     "ID Signal",
	"stop":       "ID Grace OwnGrace",
	"hangup":     "ID Stream",
	"manage":     waitingFields + "ID Action Value Args",
	"attach":     "ID Cols Rows ReadOnly",
	"list":       "ID All Brief Presets",
	"activation": "Environment Cwd",
	"up":         "Cwd File Only Env Wait Keep Foreground Whole",
	"news":       "Resume Follow",
	"down":       "Cwd File Grace Whole",
}

// preferences are the fields that an older daemon may ignore: they only refine a default,
// and that daemon's own default is still right.
var preferences = []string{"FollowScreen", "Condense", "EnterImplied"}

// untaggedFields returns the names of the fields that are sent without a feature.
func untaggedFields(t *testing.T, structure reflect.Type) (names []string) {
	for field := range structure.Fields() {
		kind := field.Type.Kind()
		if (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) && field.Type.Elem().Kind() == reflect.Struct {
			t.Errorf("%s.%s holds structs, in which findFeatureFields does not look for tags", structure, field.Name)
		}
		switch {
		case field.Tag.Get("json") == "-" || field.Tag.Get(featureTag) != "":
		case field.Anonymous:
			names = append(names, untaggedFields(t, field.Type)...)
		default:
			names = append(names, field.Name)
		}
	}
	return names
}

func TestEveryNewRequestFieldNamesItsFeature(t *testing.T) {
	for operation, request := range requestTypes {
		original, untagged := strings.Fields(originalFields[operation]), untaggedFields(t, request)
		for _, name := range untagged {
			if !slices.Contains(original, name) && !slices.Contains(preferences, name) {
				t.Errorf("%s.%s needs a feature tag, or an older daemon would ignore it: see features.go", request, name)
			}
		}
		for _, name := range original {
			if !slices.Contains(untagged, name) {
				t.Errorf("%s.%s has gone or gained a tag, but other builds rely on it", request, name)
			}
		}
	}
	for operation := range originalFields {
		if requestTypes[operation] == nil {
			t.Errorf("the operation %s has gone, but other builds rely on it", operation)
		}
	}
}

func TestOnlyFieldsThatAreSetNeedTheirFeature(t *testing.T) {
	type Shared struct {
		Old   int
		Depth int `feature:"depth"`
	}
	type request struct {
		Shared
		Names []string `feature:"names"`
	}
	fields := findFeatureFields(reflect.TypeFor[request](), nil)
	for _, test := range []struct {
		request       request
		has, wantLack string
	}{
		{request{Shared{Old: 1}, []string{}}, "", ""},
		{request{Shared{Depth: 1}, nil}, "names", "depth"},
		{request{Shared{Depth: 1}, []string{"a"}}, "depth", "names"},
		{request{Shared{Depth: 1}, []string{"a"}}, "depth names", ""},
	} {
		if got := (Build{Features: strings.Fields(test.has)}).missingFieldFeature(fields, test.request); got != test.wantLack {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestANewOperationIsAFeature(t *testing.T) {
	if got := (Build{}).MissingFeature("teleport", struct{}{}); got != "teleport" {
		t.Errorf("a daemon without it lacks %q", got)
	}
	if got := (Build{Features: []string{"teleport"}}).MissingFeature("teleport", struct{}{}); got != "" {
		t.Errorf("a daemon with it lacks %q", got)
	}
	if got := (Build{}).MissingFeature("eval", EvalRequest{Code: "1"}); got != "" {
		t.Errorf("a plain eval needs %q", got)
	}
}

func TestFeaturesComeFromTheTags(t *testing.T) {
	request := EvalRequest{Waiting: Waiting{FirstFrames: 5}}
	if got := (Build{}).MissingFeature("eval", request); got != "first-frames" {
		t.Errorf("the first release lacks %q", got)
	}
	if got := (Build{Features: Features()}).MissingFeature("eval", request); got != "" {
		t.Errorf("this build lacks %q", got)
	}
}
