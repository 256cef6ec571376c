//go:build unix

package repl_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

// These tests make their own packages, and keep each package manager offline.

// wheel returns a package whose module of the same name has a VERSION.
func wheel(t *testing.T, name, version string) string {
	var data bytes.Buffer
	archive, info := zip.NewWriter(&data), name+"-"+version+".dist-info/"
	for file, text := range map[string]string{
		name + ".py":      "VERSION = '" + version + "'\n",
		info + "METADATA": "Metadata-Version: 2.1\nName: " + name + "\nVersion: " + version + "\n",
		info + "WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		info + "RECORD":   name + ".py,,\n" + info + "METADATA,,\n" + info + "WHEEL,,\n" + info + "RECORD,,\n",
	} {
		w, err := archive.Create(file)
		if err == nil {
			_, err = w.Write([]byte(text))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

// editableBackend builds the folder that it is in, with no package to download.
const editableBackend = `
import os, zipfile
def build_editable(folder, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(os.path.join(folder, "pear-1.0-py3-none-any.whl"), "w") as wheel:
        wheel.writestr("pear.pth", os.getcwd())
        wheel.writestr("pear-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: pear\nVersion: 1.0\n")
        wheel.writestr("pear-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("pear-1.0.dist-info/RECORD", "")
    return "pear-1.0-py3-none-any.whl"
`

func TestPythonPackages(t *testing.T) {
	t.Parallel()
	for _, manager := range []string{"uv", "pip"} {
		t.Run(manager, func(t *testing.T) {
			t.Parallel()
			testkit.Need(t, "python3")
			d := newDesk(t)
			if manager == "uv" {
				testkit.Need(t, "uv")
				d.run(t, "python3", "-m", "venv", "--without-pip", ".venv")
			} else {
				d.run(t, "python3", "-m", "venv", ".venv")
				d.setenv("PATH=" + d.home) // without uv
			}
			writeFiles(t, d.dir, "wheels/fig-1.0-py3-none-any.whl", wheel(t, "fig", "1.0"), "wheels/fig-2.0-py3-none-any.whl", wheel(t, "fig", "2.0"),
				"requirements.txt", "fig<2\n", "uv.toml", "offline = true\nno-index = true\nfind-links = ['wheels']\n",
				"my pear/pyproject.toml", "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n",
				"my pear/backend.py", editableBackend, "my pear/pear.py", "RIPE = True\n",
				"pytest.py", "import sys; print('tested', sys.argv[1:]); sys.exit(len(sys.argv) - 1)\n")
			d.setenv("PIP_NO_INDEX=1", "PIP_FIND_LINKS=wheels", "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_CONFIG_FILE="+os.DevNull)
			c := d.start(t, "python", "")
			const version = "__import__('importlib.metadata').metadata.version('fig')"
			c.pkg("add", "fig<2").ok()
			c.eval("import fig; fig.VERSION").prints("'1.0'")
			if modules := c.info()["modules"]; !strings.Contains(modules, "fig") {
				t.Errorf("the modules are %q", modules)
			}
			c.pkg("update", "fig").ok()
			c.pkg("status").ok().has("2.0")
			c.pkg("rm", "fig").ok()
			c.eval(version).fails()
			c.pkg("instantiate").ok()
			c.eval(version).prints("'1.0'")
			c.pkg("develop", "./my pear").ok()
			c.eval("import pear; pear.RIPE").prints("True")
			c.pkg("test").ok().has("tested []")
			c.pkg("test", "it's $HOME").fails().has(`["it's $HOME"]`)
			c.pkg("add", "absent").fails()
		})
	}
}

func TestNodePackages(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "node", "npm")
	d := newDesk(t)
	d.setenv("npm_config_offline=true", "npm_config_audit=false", "npm_config_fund=false", "npm_config_update_notifier=false")
	writeFiles(t, d.dir, "package.json", `{"name": "shop", "scripts": {"test": "node -p 6*7"}}`,
		"my fig/package.json", `{"name": "fig", "version": "1.0.0"}`, "my fig/index.js", "module.exports = 'ripe'",
		"pear/package.json", `{"name": "pear", "version": "1.0.0"}`, "pear/index.js", "module.exports = 'green'")
	c := d.start(t, "node", "")
	c.pkg("add", "./my fig").ok()
	c.eval("require('fig')").prints("'ripe'")
	c.pkg("develop", "./pear").ok()
	c.pkg("rm", "fig").ok()
	c.eval("fs.rmSync('node_modules', { recursive: true })").ok()
	c.pkg("instantiate").ok()
	c.pkg("update").ok()
	c.pkg("status").ok().has("pear@1.0.0").lacks("fig")
	c.pkg("test").ok().has("42")
	c.pkg("add", "./absent.tgz").fails()
}

func TestRubyPackages(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "irb", "gem", "bundle", "rake")
	d := newDesk(t)
	d.setenv("GEM_HOME=" + filepath.Join(d.home, "gems"))
	writeFiles(t, d.home, ".gemrc", "install: --local\nupdate: --local\n")
	writeFiles(t, d.dir, "lib/fig.rb", "FIG = :ripe\n", "Rakefile", "task(:test) { puts 6 * 7 }\n",
		"fig.gemspec", "Gem::Specification.new('fig', '1.0') { |s| s.summary = s.author = 'x'; s.files = ['lib/fig.rb'] }\n")
	d.run(t, "gem", "build", "fig.gemspec")
	c := d.start(t, "irb", "")
	c.pkg("add", "./fig-1.0.gem").ok()
	c.eval("require 'fig'; FIG").prints("=> :ripe")
	if modules := c.info()["modules"]; !strings.Contains(modules, "fig") {
		t.Errorf("the modules are %q", modules)
	}
	c.pkg("status", "fig").ok().has("fig (1.0)")
	c.pkg("test").ok().has("42")
	c.pkg("add", "absent").fails()

	writeFiles(t, d.dir, "Gemfile", "") // from here on, Bundler
	c.pkg("add", "fig").ok()
	c.pkg("instantiate").ok()
	c.pkg("update").ok()
	c.pkg("status").ok().has("fig (1.0)")
	c.pkg("rm", "fig").ok()
	c.eval("File.read('Gemfile').include?('fig')").prints("=> false")
	c.eval("File.delete('Gemfile')").ok()
	c.pkg("rm", "fig").ok()
	c.pkg("status", "fig").ok().lacks("fig (1.0)")
}

// TestJuliaProjects also covers the package actions, since Pkg is slow to load.
func TestJuliaProjects(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "julia", "git")
	d := newDesk(t)
	useCompiledJuliaHook(t, d)
	d.setenv("JULIA_PKG_SERVER=", "JULIA_PKG_PRECOMPILE_AUTO=0")
	const uuid = "6f1d2c3e-0a4b-4c5d-8e6f-7a8b9c0d1e2f"
	fig := filepath.Join(d.dir, "Fig")
	writeFiles(t, fig, "Project.toml", "name = 'Fig'\nuuid = '"+uuid+"'\nversion = '1.0.0'\n",
		"src/Fig.jl", "module Fig\nripe() = true\nend\n", "test/runtests.jl", "println(6 * 7)\n")
	git := func(words ...string) string {
		return d.run(t, append([]string{"git", "-C", fig, "-c", "user.name=test", "-c", "user.email=test@example.invalid"}, words...)...)
	}
	git("init", "-q")
	git("add", ".")
	git("commit", "-qm", "Add Fig")
	writeFiles(t, filepath.Join(d.home, ".julia/registries/Local"),
		"Registry.toml", "name = 'Local'\nuuid = '0b7e6d5c-4b3a-4291-8f0e-1d2c3b4a5968'\n[packages]\n"+uuid+" = { name = 'Fig', path = 'Fig' }\n",
		"Fig/Package.toml", "name = 'Fig'\nuuid = '"+uuid+"'\nrepo = '"+fig+"'\n",
		"Fig/Versions.toml", "['1.0.0']\ngit-tree-sha1 = '"+git("rev-parse", "HEAD^{tree}")+"'\n")
	d.setenv("JULIA_PKG_OFFLINE=false") // that would hide Fig; the only registry is the one above
	writeFiles(t, d.dir, "first/Project.toml", "")

	c := d.start(t, "julia", "first")
	inProject := func(name string) {
		t.Helper()
		if got := c.info()["environment"]; !strings.HasSuffix(got, filepath.Join(name, "Project.toml")) {
			t.Fatalf("the environment is %q, want %s", got, name)
		}
	}
	inProject("first")
	c.eval("v = 41").ok()
	for _, name := range []string{"@shared", "sub é"} {
		if _, err := c.repl.Activate(t.Context(), name, d.dir, testkit.Patience); err != nil {
			t.Fatal(err)
		}
		inProject(strings.TrimPrefix(name, "@"))
	}
	c.eval("v").prints("41")

	c.pkg("add", "Fig@1.0").ok()
	c.pkg("status").ok().has("Fig v1.0.0")
	c.pkg("develop", "./Fig").ok()
	c.pkg("status", "Fig").ok().has("v1.0.0 `")
	c.pkg("test", "Fig").ok().has("\n42\n")
	c.pkg("free", "Fig").ok()
	c.pkg("status").ok().has("Fig v1.0.0").lacks("v1.0.0 `")
	c.eval(`rm("sub é/Manifest.toml")`).ok()
	c.pkg("resolve").ok().has("Fig v1.0.0")
	c.eval(`rm(joinpath(DEPOT_PATH[1], "packages"); recursive = true)`).ok()
	c.pkg("instantiate").ok().has("Installed")
	c.pkg("update").ok()
	c.pkg("rm", "Fig").ok()
	c.pkg("status").ok().lacks("Fig")
	c.pkg("add", `Absent"); exit(); ("`).fails()
	c.enter("]status").ok().has("Project.toml") // this leaves the REPL in its package mode
	c.eval("v").prints("41")
	c.reset()
	inProject("sub é")
}
