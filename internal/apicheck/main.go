// Apicheck fails if an exported name of the last release has been removed or changed.
// Additions and comments make no difference. Run it in the module's root:
//
//	go run ./internal/apicheck
//
// It compares the source with release.txt, which lists what the release exports. To renew
// that listing, run this on the commit that is released, and commit the result:
//
//	go run ./internal/apicheck -list . >release.new && mv release.new internal/apicheck/release.txt
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"
)

//go:embed release.txt
var releaseListing string

var (
	publicPackages = []string{"platform", "presets", "repl", "signals", "supervisor", "webterm"}
	systems        = []string{"darwin", "linux", "windows"}
)

const listingHeader = "# What the last release exports. Do not edit: main.go says how to renew it.\n"

// An api gives the systems on which each feature exists. A feature is one line of text
// for one thing that a program can rely on, such as a field and its type.
type api map[string][]string

func main() {
	log.SetFlags(0)
	listDir := flag.String("list", "", "print the listing of the module in this `folder`, and check nothing")
	flag.Parse()
	dir := *listDir
	if dir == "" {
		dir = "."
	}
	current, err := loadAPI(dir, publicPackages)
	if err != nil {
		log.Fatal(err)
	}
	if *listDir != "" {
		fmt.Print(current.listing())
		return
	}
	if missing := parseListing(releaseListing).without(current); len(missing) > 0 {
		log.Fatalf("These parts of the last release were removed or changed. Restore them, "+
			"with a Deprecated comment if need be, and add what is new under another name.\n%s", missing.lines())
	}
}

// loadAPI returns what the packages of the module in dir export.
func loadAPI(dir string, packages []string) (api, error) {
	found := api{}
	for _, system := range systems {
		checked, err := loadPackages(dir, system, packages)
		if err != nil {
			return nil, fmt.Errorf("cannot load the packages for %s: %w", system, err)
		}
		for feature := range features(checked) {
			found[feature] = append(found[feature], system)
		}
	}
	return found, nil
}

// without returns the features of a that other lacks, each with the systems that lack it.
func (a api) without(other api) api {
	missing := api{}
	for feature, on := range a {
		for _, system := range on {
			if !slices.Contains(other[feature], system) {
				missing[feature] = append(missing[feature], system)
			}
		}
	}
	return missing
}

func (a api) listing() string { return listingHeader + a.lines() }

// lines gives each feature a line. Unless it is on all systems, a tab and its systems follow.
func (a api) lines() string {
	var text strings.Builder
	for _, feature := range slices.Sorted(maps.Keys(a)) {
		text.WriteString(feature)
		if len(a[feature]) < len(systems) {
			text.WriteString("\t" + strings.Join(a[feature], " "))
		}
		text.WriteString("\n")
	}
	return text.String()
}

func parseListing(text string) api {
	listed := api{}
	for line := range strings.Lines(text) {
		feature, on, limited := strings.Cut(strings.TrimSpace(line), "\t")
		switch {
		case feature == "" || strings.HasPrefix(feature, "#"):
		case limited:
			listed[feature] = strings.Fields(on)
		default:
			listed[feature] = systems
		}
	}
	return listed
}
