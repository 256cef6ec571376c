//go:build unix

package proc

import "strconv"

// TagVariable is the environment entry that marks a tree's processes where
// nothing better can.
func TagVariable(tag uint64) string { return "PADDOCK_TAG=" + strconv.FormatUint(tag, 16) }
