package api

import (
	"cmp"
	"time"
)

// Protocol numbers the wire after the greeting. It rises only for a change that no
// feature can express, because builds of different protocols cannot work together.
const Protocol = 1

// A Build is what one side of a connection says about its program.
type Build struct {
	// Version is a name for people. Versions have no order.
	Version string `json:"version"`
	// Date orders builds: it is the time of the commit, or of the build itself where
	// the source was no commit.
	Date time.Time `json:"date,omitzero"`
	// Protocol is 0 from the first release, which speaks protocol 1 without features.
	Protocol int      `json:"protocol,omitempty"`
	Features []string `json:"features,omitempty"`
}

// Speaks returns the number of b's protocol.
func (b Build) Speaks() int { return cmp.Or(b.Protocol, 1) }

// IsFirstRelease reports whether b is from before protocols had numbers. Such a
// build works only with a peer that gives the same Version.
func (b Build) IsFirstRelease() bool { return b.Protocol == 0 }

// NewerThan reports whether b is of a later date. That is a strict order, so no
// builds can take turns to replace each other's daemons.
func (b Build) NewerThan(other Build) bool { return b.Date.After(other.Date) }

// Same reports whether b and other are one build.
func (b Build) Same(other Build) bool { return b.Version == other.Version && b.Date.Equal(other.Date) }
