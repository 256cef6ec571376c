package repl

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/supervisor"
)

// An environment is a venv, a conda prefix or a project.
type environment struct {
	path     string
	changes  []string // for platform.MergeEnv
	programs []string // folders to put first on PATH
	scripts  bool     // conda packages have left scripts that activation runs
}

// Activate changes spec so that it runs in spec.Environment: a venv's folder, a
// conda environment's name or prefix, or a Julia project's folder or @name. It
// replaces spec.Environment by the full path.
func Activate(spec *supervisor.Spec) error {
	_, err := activate(spec, "")
	return err
}

// condaActivation is bash text, since that is what conda's packages write.
const condaActivation = `for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script" >/dev/null; done; exec "$@"`

func activate(spec *supervisor.Spec, projectVariable string) (environment, error) {
	if spec.Environment == "" {
		return environment{}, nil
	}
	e, err := findEnvironment(spec.Environment, spec.Env, spec.Dir, projectVariable)
	if err != nil {
		return e, err
	}
	spec.Environment, spec.Env = e.path, platform.MergeEnv(spec.Env, e.changes...)
	if e.programs != nil {
		path := append(slices.Clone(e.programs), filepath.SplitList(platform.Getenv(spec.Env, "PATH"))...)
		spec.Env = platform.MergeEnv(spec.Env, "PATH="+strings.Join(path, string(os.PathListSeparator)))
	}
	if e.scripts && exists("/bin/bash") {
		spec.Wrapper = []string{"/bin/bash", "-c", condaActivation, "paddock"}
	}
	return e, nil
}

func homeDir(env []string) string {
	return cmp.Or(platform.Getenv(env, "HOME"), platform.Getenv(env, "USERPROFILE"))
}

func exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}

// findEnvironment takes any folder as a project if projectVariable is set, since
// a project is made by activating an empty one.
func findEnvironment(name string, env []string, dir, projectVariable string) (environment, error) {
	project := func(path string) environment {
		return environment{path: path, changes: []string{cmp.Or(projectVariable, "JULIA_PROJECT") + "=" + path}}
	}
	if strings.HasPrefix(name, "@") {
		return project(name), nil
	}
	home := homeDir(env)
	path := name
	if rest, ok := strings.CutPrefix(filepath.ToSlash(name), "~/"); ok {
		path = filepath.Join(home, rest)
	} else if !filepath.IsAbs(name) {
		path = filepath.Join(dir, name)
	}
	path = filepath.Clean(path)
	switch {
	case exists(path, "pyvenv.cfg"):
		return environment{path: path, changes: []string{"VIRTUAL_ENV=" + path, "PYTHONHOME"}, programs: platform.ProgramDirs(path)}, nil
	case exists(path, "conda-meta"):
		return conda(path), nil
	case exists(path, "Project.toml"), exists(path, "JuliaProject.toml"):
		return project(path), nil
	}
	known := condaEnvironments(env, home)
	var names []string
	for _, prefix := range known {
		names = append(names, condaName(prefix))
		if condaName(prefix) == name {
			return conda(prefix), nil
		}
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() && projectVariable != "" {
		return project(path), nil
	}
	slices.Sort(names)
	return environment{}, fmt.Errorf("environment %q is not a venv, a conda prefix or a Julia project (looked at %s), nor a conda environment's name (known: %s)",
		name, path, cmp.Or(strings.Join(slices.Compact(names), ", "), "none"))
}

func conda(prefix string) environment {
	scripts, _ := os.ReadDir(filepath.Join(prefix, "etc", "conda", "activate.d"))
	return environment{
		path:     prefix,
		changes:  []string{"CONDA_PREFIX=" + prefix, "CONDA_DEFAULT_ENV=" + condaName(prefix), "VIRTUAL_ENV", "PYTHONHOME"},
		programs: platform.ProgramDirs(prefix),
		scripts:  slices.ContainsFunc(scripts, func(e os.DirEntry) bool { return strings.HasSuffix(e.Name(), ".sh") }),
	}
}

func condaName(prefix string) string {
	if exists(prefix, "condabin") {
		return "base"
	}
	return filepath.Base(prefix)
}

// condaEnvironments looks where conda, mamba and micromamba keep them, without
// running any of those, which takes seconds.
func condaEnvironments(env []string, home string) (prefixes []string) {
	roots := []string{platform.Getenv(env, "MAMBA_ROOT_PREFIX")}
	if exe := platform.Getenv(env, "CONDA_EXE"); exe != "" {
		roots = append(roots, filepath.Dir(filepath.Dir(exe)))
	}
	for _, name := range []string{".conda", "miniforge3", "miniconda3", "anaconda3", "mambaforge", "micromamba", ".local/share/mamba"} {
		roots = append(roots, filepath.Join(home, name))
	}
	folders := slices.Concat(filepath.SplitList(platform.Getenv(env, "CONDA_ENVS_PATH")), filepath.SplitList(platform.Getenv(env, "CONDA_ENVS_DIRS")))
	for _, root := range roots {
		folders = append(folders, filepath.Join(root, "envs"))
	}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			prefixes = append(prefixes, filepath.Join(folder, entry.Name()))
		}
	}
	registered, _ := os.ReadFile(filepath.Join(home, ".conda", "environments.txt"))
	for line := range strings.Lines(string(registered)) {
		prefixes = append(prefixes, strings.TrimSpace(line))
	}
	return slices.DeleteFunc(append(prefixes, roots...), func(prefix string) bool {
		return !filepath.IsAbs(prefix) || !exists(prefix, "conda-meta")
	})
}

func defaultEnvironment(preset *presets.Preset, options Options) string {
	for _, dir := range []string{options.Dir, options.Workspace} {
		for _, name := range preset.Environments {
			path := filepath.Join(dir, name)
			if _, err := findEnvironment(path, nil, dir, ""); dir != "" && err == nil {
				return path
			}
		}
	}
	return ""
}
