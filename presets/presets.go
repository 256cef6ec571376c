// Package presets describes REPLs as data. A preset is a folder with a
// preset.toml and, usually, a hook in the REPL's own language that tells Paddock
// when code starts and ends. The built-in folders are embedded; a user's own
// add to them or replace them. docs/presets.md gives the format.
package presets

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/paddock/paddock/internal/tomlfile"
)

//go:embed all:builtin
var embedded embed.FS

const fileName = "preset.toml"

// A Preset says how to start a REPL and talk to it. Treat it as read-only.
type Preset struct {
	// Name is its folder's.
	Name string `toml:"-"`
	// Files are the other files of its folder, and of the presets that it extends.
	Files map[string][]byte `toml:"-"`

	// Extends names the preset that gives every key that this one leaves out.
	Extends     string `toml:"extends"`
	Description string `toml:"description"`
	// Aliases are other names by which Resolve finds the preset. They are not inherited.
	Aliases []string `toml:"aliases"`
	// Command starts the REPL. In it and in Env, {dir} is the folder of Files, {cwd} the
	// working directory, and {startup} the first of the StartUpFiles, or an empty file.
	Command []string `toml:"command"`
	// Alternatives are other names for Command's program.
	Alternatives []string `toml:"alternatives"`
	// Install says how to get the program.
	Install string `toml:"install"`
	// Version is the arguments that make the program print its version.
	Version []string `toml:"version"`
	// Env is added to the environment. The hook gets each value that it replaces,
	// as PADDOCK_HOOK_OLD_ and the name.
	Env map[string]string `toml:"env"`
	// Modules asks for the folder of Paddock's PowerShell modules, which the hook
	// gets as PADDOCK_HOOK_MODULES.
	Modules bool `toml:"modules"`
	// Setup is code that is evaluated, in order, at every start.
	Setup []string `toml:"setup"`

	// StartUpFiles are the user's files that the REPL reads as it starts. They may hold
	// $NAME, and begin with ~/. If the hook cannot work after them, the REPL is started
	// again with PADDOCK_HOOK_BARE set, and BareArgs before its other arguments.
	StartUpFiles []string `toml:"startup_files"`
	BareArgs     []string `toml:"bare_args"`

	// Trigger is the line that makes the hook run the code in the file "code",
	// followed by Extension. Without a Trigger, code is typed at the Prompt.
	Trigger   string `toml:"trigger"`
	Extension string `toml:"extension"`
	// Newline, if set, ends the lines of that file in place of "\n".
	Newline string `toml:"newline"`
	// Abandon is the keys that give up a half-typed line and bring a new prompt. If
	// it is "", the REPL gets SIGINT.
	Abandon string `toml:"abandon"`
	// ReadsOnDemand says that, while code runs, the REPL's own process listens to the
	// terminal only when the code asks for input.
	ReadsOnDemand bool `toml:"reads_on_demand"`
	// Prompt and Continuation are regular expressions for the end of the last line.
	Prompt       string `toml:"prompt"`
	Continuation string `toml:"continuation"`
	// BarePrompt is a prompt too plain to be known by itself, such as "> ". It counts only after
	// a line that Banner matches, and until another known prompt is shown.
	BarePrompt string `toml:"bare_prompt"`
	Banner     string `toml:"banner"`

	// InterruptMS is when Ctrl-C is sent, in milliseconds from a timeout, for as
	// long as the code runs and has not printed InterruptStop.
	InterruptMS   []int  `toml:"interrupt_ms"`
	InterruptStop string `toml:"interrupt_stop"`
	// Cancel is code that runs unseen after a timeout, and ends the threads, tasks and
	// timers that the expired code started. If it fails, the REPL is restarted.
	Cancel string `toml:"cancel"`
	// Frame is a regular expression for the first line of a stack frame, and
	// FrameDetail for the lines that may follow it.
	Frame       string `toml:"frame"`
	FrameDetail string `toml:"frame_detail"`

	// Environments are folders that are activated if the workspace has them.
	Environments []string `toml:"environments"`
	// Activate is code that switches to a project without a restart, and
	// ProjectVariable names the variable that selects one at the start.
	Activate        string `toml:"activate"`
	ProjectVariable string `toml:"project_variable"`
	// Info is code that describes the REPL, and Pkg is code for each package action.
	// These and Activate find their arguments in the file "args", one on a line.
	Info string            `toml:"info"`
	Pkg  map[string]string `toml:"pkg"`

	Doctor Doctor `toml:"doctor"`
}

var builtin = sync.OnceValue(func() fs.FS {
	folder, _ := fs.Sub(embedded, "builtin") // The name is valid.
	return folder
})

// Load reads the preset of exactly that name from userDir, which may be "", or else a built-in one.
// A user's preset that extends its own name extends the built-in one.
func Load(userDir, name string) (*Preset, error) {
	p, file, err := load(userDir, name, nil)
	if err != nil {
		return nil, err
	}
	return p, p.check(file)
}

// load follows Extends. Chain holds the user's presets that led here.
func load(userDir, name string, chain []string) (*Preset, tomlfile.File, error) {
	var file tomlfile.File
	if !slices.Contains(Names(userDir), name) {
		if _, err := os.Stat(filepath.Join(userDir, name+".toml")); err == nil && userDir != "" {
			return nil, file, fmt.Errorf("a preset is a folder: move %s.toml to %s", name, filepath.Join(userDir, name, fileName))
		}
		return nil, file, fmt.Errorf("unknown preset %q: use one of %s", name, strings.Join(Names(userDir), ", "))
	}
	folder, shown := builtin(), "built-in preset "+name
	path := filepath.Join(userDir, name, fileName)
	if _, err := os.Stat(path); err == nil && userDir != "" && !slices.Contains(chain, name) {
		folder, shown, chain = os.DirFS(userDir), path, append(chain, name)
	} else {
		userDir = "" // A built-in preset extends built-in ones.
	}
	data, err := fs.ReadFile(folder, name+"/"+fileName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, file, fmt.Errorf("preset %q extends itself, by way of %s", name, strings.Join(chain, ", "))
	} else if err != nil {
		return nil, file, err
	}
	file = tomlfile.New(shown, data)
	p := &Preset{}
	if err := file.Decode(p); err != nil {
		return nil, file, err
	}
	if p.Extends != "" {
		base, _, err := load(userDir, p.Extends, chain)
		if err != nil {
			return nil, file, file.Errorf([]string{"extends"}, "%w", err)
		}
		// These keys rest on the base's hook and program. A preset with others sets its own.
		ownHook := replacesFile(folder, name, base) || (p.Trigger != "" && p.Trigger != base.Trigger)
		if ownHook {
			base.Cancel = ""
		}
		if ownHook || (p.Command != nil && base.BareArgs != nil) {
			base.StartUpFiles, base.BareArgs = nil, nil
		}
		// What is safe to start may, with any of these, open a project or reach a server.
		if ownHook || p.Command != nil || p.Setup != nil || p.Env != nil {
			base.Doctor.Start = false
		}
		p, err = extend(base, p, file)
		if err != nil {
			return nil, file, err
		}
	}
	p.Name = name
	return p, file, p.readFiles(folder, name)
}

// replacesFile reports whether a preset's folder has a file of the same name as one of base's.
func replacesFile(folder fs.FS, name string, base *Preset) bool {
	for file := range base.Files {
		if _, err := fs.Stat(folder, name+"/"+file); err == nil {
			return true
		}
	}
	return false
}

// extend decodes file over base. Tables merge, and set-up commands add up.
func extend(base, own *Preset, file tomlfile.File) (*Preset, error) {
	setup, env, pkg := slices.Concat(base.Setup, own.Setup), base.Env, base.Pkg
	if own.Command != nil {
		base.Alternatives = nil
	}
	base.Aliases, base.Env, base.Pkg = nil, nil, nil
	if err := file.Decode(base); err != nil {
		return nil, err
	}
	base.Setup, base.Env, base.Pkg = setup, merged(env, own.Env), merged(pkg, own.Pkg)
	return base, nil
}

func merged(base, own map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, base)
	maps.Copy(all, own)
	return all
}

const maxFileBytes = 1 << 20

func (p *Preset) readFiles(folder fs.FS, name string) error {
	entries, err := fs.ReadDir(folder, name)
	if err != nil {
		return err
	}
	if p.Files == nil {
		p.Files = map[string][]byte{}
	}
	for _, entry := range entries {
		info, err := fs.Stat(folder, name+"/"+entry.Name())
		if err != nil || !info.Mode().IsRegular() || entry.Name() == fileName {
			continue
		}
		if info.Size() > maxFileBytes {
			return fmt.Errorf("%s in preset %q is over 1 MiB: keep it outside the preset's folder", entry.Name(), name)
		}
		p.Files[entry.Name()], err = fs.ReadFile(folder, name+"/"+entry.Name())
		if err != nil {
			return err
		}
	}
	return nil
}
