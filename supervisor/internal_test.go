package supervisor

import (
	"testing"
)

func FuzzRecord(f *testing.F) {
	f.Add([]byte("\n" + `{"format":1,"machine":"m","session":{"id":"abcdef"}}` + "\n" + `{"command":{"number":2}}` + "\n" + `{"command":{"number":1}}`))
	f.Add([]byte(`{"command":{"number":-9223372036854775808}}` + "\n" + `{"command":{"number":9223372036854775807}}` + "\n{\"format\":"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, commands, _ := readRecord(data)
		for i := 1; i < len(commands); i++ {
			if commands[i-1].Number >= commands[i].Number {
				t.Fatalf("commands out of order: %+v", commands)
			}
		}
		if len(commands) > maxHistory {
			t.Fatalf("%d commands", len(commands))
		}
	})
}
