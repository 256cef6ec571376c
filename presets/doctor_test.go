package presets

import (
	"strings"
	"testing"
)

func TestOnlyPresetsThatStandAloneMayBeStartedByTheDoctor(t *testing.T) {
	dir := folder(t,
		"described/preset.toml", "extends = 'python'\ndescription = 'Mine'",
		"remote/preset.toml", "extends = 'python'\ncommand = ['ssh', 'production', 'python3']",
		"connected/preset.toml", "extends = 'python'\nsetup = ['connect()']",
		"configured/preset.toml", "extends = 'python'\n[env]\nPYTHONSTARTUP = 'connect.py'",
		"hooked/preset.toml", "extends = 'python'", "hooked/hook.py", "connect()",
		"further/preset.toml", "extends = 'connected'",
		"allowed/preset.toml", "extends = 'connected'\n[doctor]\nstart = true",
	)
	for name, want := range map[string]bool{
		"python": true, "ipython": true, "pry": true, "described": true, "allowed": true,
		"rails_console": false, "rails_console_production": false, "psql": false,
		"remote": false, "connected": false, "configured": false, "hooked": false, "further": false,
	} {
		if got := mustLoad(t, dir, name).Doctor.Start; got != want {
			t.Errorf("%s: start is %v", name, got)
		}
	}
}

func TestTheDoctorsCodeIsInheritedKeyByKey(t *testing.T) {
	dir := folder(t,
		"mine/preset.toml", "extends = 'python'\n[doctor]\nfail = '1 / 0'",
		"wrong/preset.toml", "extends = 'python'\n[doctor]\nprint = 'print(text)'",
	)
	want := mustLoad(t, "", "python").Doctor
	want.Fail = "1 / 0"
	if got := mustLoad(t, dir, "mine").Doctor; got != want {
		t.Errorf("got %+v", got)
	}
	if _, err := Load(dir, "wrong"); err == nil || !strings.Contains(err.Error(), ":3: doctor.print: must hold {text}") {
		t.Errorf("got %v", err)
	}
}
