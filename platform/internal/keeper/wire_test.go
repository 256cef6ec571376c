package keeper

import (
	"reflect"
	"testing"
)

func TestRequestsOfOtherBuilds(t *testing.T) {
	const fixed, lists = "/bin/env\x00/tmp\x00true\x007\x00", "2\x00env\x00job=true\x00A=1\x00"
	want := Request{Path: "/bin/env", Dir: "/tmp", Terminal: true, Tag: 7, Argv: []string{"env", "job=true"}, Env: []string{"A=1"}}
	for build, message := range map[string]string{"the first release": fixed + lists, "a later one": fixed + "unknown=1\x00" + lists} {
		if got := decodeRequest([]byte(message)); !reflect.DeepEqual(got, want) {
			t.Errorf("the request of %s reads as %+v, want %+v", build, got, want)
		}
	}
}
