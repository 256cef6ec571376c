package repl_test

import (
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var pythonPictureLine = regexp.MustCompile(`(?m)^\[image: (.+)\]$`)

// drawsWidths checks that the code succeeds and that its pictures have these widths, in order.
func (s subject) drawsWidths(code string, widths ...int) result {
	s.Helper()
	return s.hasWidths(s.eval(code).ok(), widths...)
}

func (s subject) hasWidths(r result, widths ...int) result {
	s.Helper()
	var got []int
	for _, line := range pythonPictureLine.FindAllStringSubmatch(r.out, -1) {
		got = append(got, s.widthOf(line[1]))
	}
	return r.must(fmt.Sprint(got) == fmt.Sprint(widths), fmt.Sprintf("pictures of widths %v, not %v", widths, got))
}

func (s subject) widthOf(path string) int {
	s.Helper()
	file, err := os.Open(path)
	if err != nil {
		s.Fatal(err)
	}
	defer file.Close()
	picture, _, err := image.Decode(file)
	if err != nil {
		s.Fatalf("%s: %v", path, err)
	}
	return picture.Bounds().Dx()
}

// pythonForms defines png(width), and form(method=function), an object with that method.
const pythonForms = `import base64, struct, zlib
from unittest import mock
def png(width):
    def chunk(data): return struct.pack('>I', len(data) - 4) + data + struct.pack('>I', zlib.crc32(data))
    header = chunk(b'IHDR' + struct.pack('>IIBBBBB', width, 1, 8, 0, 0, 0, 0))
    return b'\x89PNG\r\n\x1a\n' + header + chunk(b'IDAT' + zlib.compress(bytes(width + 1))) + chunk(b'IEND')
def form(**methods): return type('Form', (), dict(methods, __repr__=lambda _: 'a form'))()
one = form(_repr_png_=lambda _: png(1))`

func TestPythonValuesWithPictures(t *testing.T) {
	withEach(t, "python ipython", func(s subject) {
		s.eval(pythonForms).ok()
		s.drawsWidths("one", 1).has("a form\n[image: ")
		s.hasWidths(s.enter("one").ok(), 1)
		s.drawsWidths("form(_repr_png_=lambda _: (base64.b64encode(png(2)).decode(), {}))", 2)
		s.drawsWidths("form(_repr_mimebundle_=lambda _, **k: {'image/png': png(3)}, _repr_png_=lambda _: png(4))", 3)
		s.drawsWidths("form(_repr_mimebundle_=lambda _, **k: ({'text/html': ''}, {}), _repr_png_=lambda _: png(4))", 4)
		s.drawsWidths("form(_repr_png_=lambda _: 1 / 0)").has("a form").has("No picture of this Form: ZeroDivisionError")
		for _, plain := range []string{"form(_repr_png_=lambda _: None)", "type(one)", "mock.MagicMock()", "[one]", "kept = one"} {
			s.drawsWidths(plain).lacks("No picture")
		}
		s.eval("_ = mock.patch('builtins.open').start()").ok()
		s.drawsWidths("one", 1)
		s.eval("import sys; print({'matplotlib', 'PIL', 'numpy'} & set(sys.modules))").prints("set()")

		if s.language.name == "ipython" {
			s.drawsWidths("display(one); print('between'); display({'image/png': png(5)}, raw=True)", 1, 5).has("]\nbetween\n[image: ")
			s.drawsWidths("display(one, exclude=['image/png'])")
			s.drawsWidths("one;")
		}
	})
}

func TestPythonProjectFileNamedMatplotlib(t *testing.T) {
	withEach(t, "python", func(s subject) {
		writeFiles(s.T, s.desk.dir, "matplotlib.py", "whose = 'mine'\n")
		s.eval("import matplotlib as m; print(m.whose, type(m.__loader__).__name__)").prints("mine SourceFileLoader")
	})
}

func TestPythonByteCodeCache(t *testing.T) {
	withEach(t, "python", func(s subject) {
		s = s.startedWith(func(d *desk) { d.cache = s.TempDir() })
		files, _ := filepath.Glob(filepath.Join(s.desk.cache, "*", "_paddock_console.*"))
		if len(files) != 1 {
			s.Fatalf("the cache has %q, want the console's byte code", files)
		}
		whole, err := os.ReadFile(files[0])
		if err != nil {
			s.Fatal(err)
		}
		// The changed prompt shows that the cache is what runs, and the usual one that a damaged file is not.
		for content, prompt := range map[string]string{
			strings.ReplaceAll(string(whole), "... ", "+++ "): "+++",
			string(whole[:len(whole)/2]):                      "...",
		} {
			writeFiles(s.T, filepath.Dir(files[0]), filepath.Base(files[0]), content)
			s.reset()
			s.eval("import sys; print(sys.ps2.strip())").prints(prompt)
		}
	})
}
