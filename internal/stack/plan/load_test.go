package plan

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const composeFile = "process-compose.yaml"

// files are a project's files by name.
type files map[string]string

func (f files) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (f files) load(t *testing.T, env ...string) *Plan {
	t.Helper()
	return mustLoad(t, Source{Dir: f.write(t), Env: env})
}

func mustLoad(t *testing.T, source Source) *Plan {
	t.Helper()
	p, err := Load(source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// refused checks that the error has each of the parts, and not the value of $SECRET.
func (f files) refused(t *testing.T, parts ...string) {
	t.Helper()
	_, err := Load(Source{Dir: f.write(t), Env: []string{"SECRET=hunter2"}})
	if err == nil {
		t.Fatalf("loaded, want an error with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
	if strings.Contains(err.Error(), "hunter2") {
		t.Errorf("error %q shows a variable's value", err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func names(services []Service) string {
	var all []string
	for _, s := range services {
		all = append(all, s.Name)
	}
	return strings.Join(all, " ")
}

func TestWhichFileIsRead(t *testing.T) {
	project := files{"Procfile": "plain: x", "sub/Procfile": "sub: x"}
	equal(t, "Procfile", names(project.load(t).Services), "plain")
	project["Procfile.dev"] = "dev: x"
	equal(t, "Procfile.dev", names(project.load(t).Services), "dev")
	project["process-compose.yml"] = "processes: {yml: {command: x}}"
	equal(t, ".yml", names(project.load(t).Services), "yml")
	project[composeFile] = "processes: {yaml: {command: x}}"
	project["process-compose.override.yml"] = "processes: {more: {command: x}}"
	dir := project.write(t)
	for file, want := range map[string]string{
		"": "yaml more", ".": "yaml more", composeFile: "yaml", "Procfile": "plain", "sub": "sub",
		filepath.Join(dir, "sub", "Procfile"): "sub",
	} {
		equal(t, file, names(mustLoad(t, Source{Dir: dir, File: file}).Services), want)
	}
	files{}.refused(t, "none of process-compose.yaml")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
	}
	for name, text := range map[string]string{
		"Procfile":  "web: echo é\nworker: echo $A\n",
		composeFile: "processes:\n  web:\n    command: |\n      echo é\n      echo ${A}\n",
	} {
		const dotenv = "A=é\nB=\"two\nlines\"\n"
		dir := files{name: text, ".env": dotenv}.write(t)
		clean := mustLoad(t, Source{Dir: dir})
		for form, save := range map[string]func(string) string{
			"BOM":      func(s string) string { return "\ufeff" + s },
			"CRLF":     func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
			"CR":       func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
			"comments": func(s string) string { return "# it's ${ {{ \"\n\n" + s + "# ${X:?}" },
			"UTF-16LE": utf16(unicode.LittleEndian),
			"UTF-16BE": utf16(unicode.BigEndian),
		} {
			for file, content := range map[string]string{name: text, ".env": dotenv} {
				if err := os.WriteFile(filepath.Join(dir, file), []byte(save(content)), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			equal(t, name+" with "+form, mustLoad(t, Source{Dir: dir}), clean)
		}
	}
	files{"Procfile": "a: x\nb: caf\xe9"}.refused(t, "Procfile:2:", "UTF-8")
	files{"Procfile": "a: " + strings.Repeat("x", maxFileBytes)}.refused(t, "1 MiB")
}

func FuzzLoad(f *testing.F) {
	f.Add("web: serve $PORT\n# note\n", "export A=\"b\\n${C:-d}\" # e\nF='g'\n")
	f.Add(everyKey, "N=2\n")
	f.Add("x-a: &a {command: '${A/b/c} {{printf \"%d\" .PC_REPLICA_NUM}}'}\nprocesses: {a: {<<: *a, replicas: 2}, b: {extends: a, depends_on: {a: }}}", "A=b")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text, dotenv string) {
		for name, content := range map[string]string{"Procfile": text, composeFile: text, ".env": dotenv} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for _, file := range []string{"Procfile", composeFile} {
			p, err := Load(Source{Dir: dir, File: file})
			if err != nil {
				continue
			}
			equal(t, "a second reading's digest", mustLoad(t, Source{Dir: dir, File: file}).Services[0].Digest, p.Services[0].Digest)
			earlier := map[string]bool{}
			for _, s := range p.Services {
				if earlier[s.Name] || (s.Command.Script == "" && len(s.Command.Argv) == 0) || !filepath.IsAbs(s.Command.Dir) {
					t.Errorf("%+v cannot be started", s)
				}
				for _, dependency := range s.DependsOn {
					if !earlier[dependency.Name] {
						t.Errorf("%s comes before its dependency %s", s.Name, dependency.Name)
					}
				}
				earlier[s.Name] = true
			}
		}
	})
}
