package main

import (
	"runtime/debug"
	"testing"
	"testing/fstest"
	"time"
)

func TestBuildDate(t *testing.T) {
	linked, committed, written := time.Unix(1000, 0), time.Unix(2000, 0), time.Unix(3000, 0)
	file, err := fstest.MapFS{"paddock": {ModTime: written}}.Stat("paddock")
	if err != nil {
		t.Fatal(err)
	}
	tree := func(modified string) []debug.BuildSetting {
		return []debug.BuildSetting{{Key: "vcs.time", Value: committed.Format(time.RFC3339)}, {Key: "vcs.modified", Value: modified}}
	}
	for name, test := range map[string]struct {
		linked   string
		settings []debug.BuildSetting
		want     time.Time
	}{
		"a release":                    {"1000", tree("true"), linked},
		"go install in a clean tree":   {"", tree("false"), committed},
		"go install in a changed tree": {"", tree("true"), written},
		"go install of a module":       {"", nil, written},
	} {
		info := func() *debug.BuildInfo { return &debug.BuildInfo{Settings: test.settings} }
		if got := buildDate(test.linked, info, file); !got.Equal(test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
