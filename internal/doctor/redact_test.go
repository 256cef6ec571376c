package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/config"
)

func TestRedact(t *testing.T) {
	windows := newRedactor(identity{
		folders: map[string]string{`C:\Users\Zoë Quibble`: "~", `D:\Work\Wombat Co`: "<project>", `C:\`: "<temp>"},
		users:   []string{`NUMBAT\zquibble`, "Zoë Quibble", ""},
		hosts:   []string{"Zoes-Laptop.corp.example"},
		env:     []string{"SHOP_TOKEN=tok-51x9k2", "CI=true", "PYTHON_VERSION=3.13.1", `VIRTUAL_ENV=E:\envs\shop`, "RAW=\xff\xfe-bytes"},
	})
	unix := newRedactor(identity{
		folders: map[string]string{"/home/al": "~", "/": "<project>", "": "<project>"},
		users:   []string{"al", "user"},
		hosts:   []string{"box.local"},
		env:     []string{"SHELL=/bin/bash"},
	})
	for redactor, cases := range map[*redactor]map[string]string{
		windows: {
			`C:\Users\Zoë Quibble\.bashrc`:                     `~\.bashrc`,
			`c:/users/ZOË QUIBBLE/.bashrc`:                     `~/.bashrc`,
			`"C:\\Users\\Zoë Quibble\\.bashrc"`:                `"~\\.bashrc"`,
			"/c/Users/Zoe\u0308 Quibble/.bashrc":               `~/.bashrc`,
			`/mnt/c/Users/Zoë Quibble`:                         `~`,
			`file:///C:/Users/Zo%C3%AB%20Quibble/x`:            `file:///~/x`,
			`in C:\Users\ZOQUIB~1\AppData\x.exe: denied`:       `in C:\…\x.exe: denied`,
			`in C:\Users\ZOQUIB~1`:                             `in C:\…\…`,
			`(C:\Users\Zoë Quibble\My Client\bin\python.exe)`:  `(~\…\python.exe)`,
			`D:\Work\Wombat Co\bin\rails and D:\Else\where\it`: `<project>\…\rails and D:\…\it`,
			`\\server\share\tool.exe`:                          `\\…\\tool.exe`,
			`C:\Program Files (x86)\Shop\tool.exe`:             `C:\…\tool.exe`,
			`E:\envs\shop\Scripts\python.exe`:                  `$VIRTUAL_ENV\…\python.exe`,
			`(C:\Program Files\Git\bin\bash.exe)`:              `(C:\Program Files\Git\bin\bash.exe)`,
			`numbat\ZQUIBBLE, xzquibblex, Ms Quibble`:          `<user>, x<user>x, Ms <user>`,
			`ZOES-LAPTOP or zoes-laptop.corp.example`:          `<host> or <host>`,
			`Python 3.13.1 guessed=true token=tok-51x9k2`:      `Python 3.13.1 guessed=true token=$SHOP_TOKEN`,
			"with \xff\xfe-bytes":                              `with $RAW`,
		},
		unix: {
			`without /home/al/.zshenv and /home/al/.zshrc: it ended`: `without ~/.zshenv and ~/.zshrc: it ended`,
			`(/usr/local/bin/node)`:                                  `(/usr/local/bin/node)`,
			`/home/alice/work/x`:                                     `/…/x`,
			`al@box, al_2 and a signal in a sandbox`:                 `<user>@<host>, <user>_2 and a signal in a sandbox`,
			`bash (/bin/bash), see docs/platforms.md`:                `bash (/bin/bash), see docs/platforms.md`,
			`config.toml:2: hosts.shop.ssh: must be text`:            `config.toml:2: hosts.…: must be text`,
			`config.toml:3: expected =, in: key secret`:              `config.toml:3: expected =, in: …`,
		},
	} {
		for text, want := range cases {
			if got := redactor.redact(text); got != want {
				t.Errorf("%s\n got %s\nwant %s", text, got, want)
			}
		}
	}
}

func TestAPresetsFoldersAreHiddenWhateverTheirNames(t *testing.T) {
	for _, command := range []string{
		`C:/Users/O’Brien (Acme Corp), Pat/My Stuff/tool.exe`, `Acme Secret\bin\tool.exe`, `./Acme: Secret/bin/tool.exe`,
		`/srv/Acme (a) ~b/tool.exe`, `../Acme/tool.exe`,
	} {
		home, project := config.Home(t.TempDir()), t.TempDir()
		dir := filepath.Join(home.Presets(), "mine")
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "preset.toml"), []byte("extends = 'python'\nalternatives = []\ncommand = ['"+command+"']\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		e := &examination{Options: Options{Local: client.Local{Home: home}, Timeout: stopTime}, project: project}
		report := Report{Checks: e.checkPreset(t.Context(), &testbed{workspace: project}, "mine")}
		report.redact(newRedactor(ownIdentity(home, project)))
		if got := report.Checks[0].Detail; strings.Contains(got, "Acme") || strings.Contains(got, "Stuff") || !strings.Contains(got, "tool.exe") {
			t.Errorf("%s: got %s", command, got)
		}
	}
}
