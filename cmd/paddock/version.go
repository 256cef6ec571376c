package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
)

// The linker sets these in the Makefile's and GoReleaser's builds.
var (
	// release is the version.
	release string
	// releaseTime is the build's date in Unix seconds. It is "" for a changed tree.
	releaseTime string
)

// programFile is this program's file as it was at the start, or nil if that is unknown.
var programFile = sync.OnceValue(client.ProgramFile)

// thisBuild describes this program to its peers.
var thisBuild = sync.OnceValue(func() api.Build {
	return api.Build{
		Version: version(), Date: buildDate(releaseTime, goBuildInfo, programFile()).UTC(),
		Protocol: api.Protocol, Features: api.Features(),
	}
})

func goBuildInfo() *debug.BuildInfo {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(info, &debug.BuildInfo{})
}

// version names this build. A daemon of the first release makes way only for a version
// other than its own, so builds that have no name are told apart by their size.
var version = sync.OnceValue(func() string {
	if release != "" {
		return release
	}
	if module := goBuildInfo().Main.Version; module != "" && module != "(devel)" {
		return module
	}
	if file := programFile(); file != nil {
		return fmt.Sprintf("dev-%x", file.Size())
	}
	return "dev"
})

// buildDate returns the date by which builds are ordered. That is the time of the
// commit, so that an old release stays old whenever it is installed. A build of a
// changed tree, or one whose commit is unknown, dates from when its file was written.
func buildDate(linked string, goInfo func() *debug.BuildInfo, file fs.FileInfo) time.Time {
	if seconds, err := strconv.ParseInt(linked, 10, 64); err == nil {
		return time.Unix(seconds, 0)
	}
	settings := map[string]string{}
	for _, setting := range goInfo().Settings {
		settings[setting.Key] = setting.Value
	}
	if commit, err := time.Parse(time.RFC3339, settings["vcs.time"]); err == nil && settings["vcs.modified"] == "false" {
		return commit
	}
	if file != nil {
		return file.ModTime()
	}
	return time.Time{}
}

// compareBuilds says how a daemon's build differs from this program's and what follows
// from that. It returns "" if they are the same.
func compareBuilds(daemon, ours api.Build) string {
	if daemon.Same(ours) {
		return ""
	}
	text := fmt.Sprintf("the daemon is of another build than this program (%s), and stays until it has no sessions or clients", ours.Version)
	if ours.NewerThan(daemon) {
		text = fmt.Sprintf("the daemon is of an older build than this program (%s), which replaces it once it is idle", ours.Version)
	} else if daemon.NewerThan(ours) {
		text = fmt.Sprintf("the daemon is of a newer build than this program (%s)", ours.Version)
	}
	if daemon.Speaks() != ours.Speaks() {
		return fmt.Sprintf("%s; it has protocol %d and this program has %d, so only daemon status and daemon stop work", text, daemon.Speaks(), ours.Speaks())
	}
	if missing := slices.DeleteFunc(slices.Clone(ours.Features), daemon.Has); len(missing) > 0 {
		return text + "; it lacks the features: " + strings.Join(missing, ", ")
	}
	return text
}

func (a *app) version() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  paddock version",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			if a.json {
				return printJSON(map[string]string{"version": version(), "os": runtime.GOOS, "arch": runtime.GOARCH})
			}
			_, err := fmt.Println("paddock", version())
			return err
		},
	})
}
