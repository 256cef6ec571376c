package repl_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

// A painter is the REPL of testdata/painter. Its directory has good.png and good.jpg.
type painter struct {
	console
	sup      *supervisor.Supervisor
	session  *supervisor.Session
	png, jpg []byte
}

func startPainter(t *testing.T, edit func(*presets.Preset)) painter {
	t.Helper()
	testkit.Need(t, "python3")
	preset, err := presets.Load("testdata", "painter")
	if err != nil {
		t.Fatal(err)
	}
	if runtime.GOOS == "windows" {
		preset.Command[0] = "python"
	}
	if edit != nil {
		edit(preset)
	}
	asPNG := blankPNG(t, 40, 30)
	var asJPEG bytes.Buffer
	if err := jpeg.Encode(&asJPEG, image.NewGray(image.Rect(0, 0, 40, 30)), nil); err != nil {
		t.Fatal(err)
	}
	d := newDesk(t)
	writeFiles(t, d.dir, "good.png", string(asPNG), "good.jpg", asJPEG.String())
	// The path is wider than the screen, where it wraps.
	sup := openSupervisor(t, filepath.Join(t.TempDir(), "my sessions", strings.Repeat("long", 25)))
	r, err := repl.Start(sup, repl.Options{Preset: preset, Dir: d.dir, Env: d.env})
	if err != nil {
		t.Fatal(err)
	}
	return painter{console{T: t, repl: r, desk: d}, sup, r.Session(), asPNG, asJPEG.Bytes()}
}

func blankPNG(t *testing.T, width, height int) []byte {
	t.Helper()
	var data bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	if err := encoder.Encode(&data, image.NewGray(image.Rect(0, 0, width, height))); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func openSupervisor(t *testing.T, dir string) *supervisor.Supervisor {
	t.Helper()
	sup, err := supervisor.Open(supervisor.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { sup.Close() })
	return sup
}

func (r result) keptPictures(count int) []supervisor.Picture {
	r.t.Helper()
	pictures := r.command.Pictures()
	r.must(len(pictures) == count, fmt.Sprintf("%d pictures, not %d", count, len(pictures)))
	return pictures
}

func wantStoredPicture(t *testing.T, s *supervisor.Session, picture supervisor.Picture, mediaType string, data []byte) {
	t.Helper()
	got, err := s.ReadPicture(filepath.Base(picture.Path))
	if err != nil || !bytes.Equal(got, data) || picture.MediaType != mediaType || filepath.Dir(picture.Path) != s.Folder() {
		t.Errorf("%+v has %d bytes (%v), want %d of %s", picture, len(got), err, len(data), mediaType)
	}
}

// refuses runs code that prints one bad mark.
func (p painter) refuses(code, reason string) {
	p.Helper()
	r := p.eval("print('before')\n" + code + "\nprint('after')").ok().is("before\nafter")
	r.must(strings.Contains(r.Warning, "is not shown: "+reason), "a warning that "+reason).keptPictures(0)
}

func TestPictureMarkOfAUsersPreset(t *testing.T) {
	t.Parallel()
	p := startPainter(t, nil)
	r := p.eval("print('one', end=''); show('good.png'); show('good.jpg'); print('two')").ok()
	pictures := r.keptPictures(2)
	want := "one\n" + pictures[0].Line() + "\n" + pictures[1].Line() + "\ntwo"
	r.is(want).must(r.Warning == "", "no warning")
	wantStoredPicture(t, p.session, pictures[0], "image/png", p.png)
	wantStoredPicture(t, p.session, pictures[1], "image/jpeg", p.jpg)
	rows, _, _, _ := p.session.Screen()
	squeeze := strings.NewReplacer("\n", "", " ", "").Replace
	if !slices.Contains(rows, "one") || !strings.Contains(squeeze(strings.Join(rows, "")), squeeze(want)) {
		t.Errorf("the screen shows %q", rows)
	}
	if left, _ := filepath.Glob(filepath.Join(p.session.Folder(), supervisor.DriverFolder, "picture*")); left != nil {
		t.Errorf("the hook's files are left: %q", left)
	}

	typed := p.enter("show('good.png')").ok()
	typed.is(typed.keptPictures(1)[0].Line())

	result, err := p.repl.Run(t.Context(), "show('good.jpg')")
	if err != nil || len(result.Pictures) != 1 || result.Output != result.Pictures[0].Line()+"\n" {
		t.Errorf("Run gave %+v, %v", result, err)
	}

	// A mark may cross the terminal's edge, and the screen may scroll under it.
	cols, _ := p.session.Size()
	r = p.eval(fmt.Sprintf("for n in range(%d, %d): print('x' * n, end=''); show('good.png')", cols-40, cols+2)).ok()
	var lines []string
	for i, picture := range r.keptPictures(42) {
		lines = append(lines, strings.Repeat("x", cols-40+i), picture.Line())
	}
	r.is(strings.Join(lines, "\n"))
}

func TestPrintedLinesAreNoPictures(t *testing.T) {
	t.Parallel()
	p := startPainter(t, nil)
	own := p.eval("show('good.png')").ok().keptPictures(1)[0]
	writeFiles(t, p.session.Folder(), "picture-0.jpg", string(p.jpg))
	for _, path := range []string{filepath.Join(p.desk.dir, "good.png"), filepath.Join(p.session.Folder(), "picture-0.jpg")} {
		r := p.eval(fmt.Sprintf("print(%q)", supervisor.Picture{Path: path}.Line())).ok()
		r.must(len(p.session.PicturesIn(r.out)) == 0, "no picture in the text").keptPictures(0)
	}
	again := p.eval(fmt.Sprintf("print(%q)", own.Line())).ok()
	again.must(slices.Equal(p.session.PicturesIn(again.out), []supervisor.Picture{own}), "its own picture in the text").keptPictures(0)
	for _, name := range []string{"picture-0.jpg", "record.jsonl", own.Path, "../" + p.session.ID() + "/" + filepath.Base(own.Path), ""} {
		if _, err := p.session.ReadPicture(name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("ReadPicture(%q) gave %v", name, err)
		}
	}
}

func TestBadPicturesOnlyWarn(t *testing.T) {
	t.Parallel()
	p := startPainter(t, nil)
	writeFiles(t, p.desk.dir, "empty", "", "text", "hello", "cut", string(p.png[:len(p.png)-20]))
	p.refuses("show('empty')", "it is empty")
	p.refuses("show('text')", "it is neither PNG nor JPEG")
	p.refuses("show('cut')", "it is a corrupt PNG")
	p.refuses("mark('F;never.png')", "there is no such file")
	p.refuses("with open(DIR + '/huge', 'wb') as f: f.truncate((32 << 20) + 1)\nmark('F;huge')", "it has 33554433 bytes")
	p.refuses("os.mkdir(DIR + '/sub'); mark('F;sub')", "it is a link, a folder")
	p.refuses("os.link('good.png', DIR + '/hard'); mark('F;hard')", "it is a link")
	p.refuses("mark('F;' + os.path.abspath('good.png'))", "it is not a plain file name")
	p.refuses("mark('F;../record.jsonl')", "it is not a plain file name")
	p.refuses("mark('F')", "it is not a plain file name")
	p.refuses("mark('F;code.py')", "it is one of the preset's own files")

	r := p.eval("show('empty'); show('good.png'); show('text'); show('cut'); input('Name? ')").in(supervisor.Input)
	for _, r := range []result{r, p.answer(r, "ada").ok()} {
		r.must(strings.HasSuffix(r.Warning, "it is empty (and 2 more)"), "the first warning and a count").keptPictures(1)
	}
	r = p.eval("show('good.png')").ok()
	r.must(r.Warning == "", "no warning").keptPictures(1)
}

func TestPicturesOutsideACommandGoToTheLog(t *testing.T) {
	t.Parallel()
	p := startPainter(t, func(preset *presets.Preset) {
		preset.Files["hook.py"] = bytes.Replace(preset.Files["hook.py"], []byte("\nwhile True:"),
			[]byte("\nshow('good.png'); mark('F;early')\nwhile True:"), 1)
	})
	r := p.eval(`import threading, time
def later():
    while not os.path.exists('go'): time.sleep(0.01)
    show('good.jpg'); mark('F;late')
threading.Thread(target=later, daemon=True).start()`).ok()
	r.must(r.Warning == "", "no warning").keptPictures(0)
	writeFiles(t, p.desk.dir, "go", "")
	var log string
	testkit.Eventually(t, "the note", func() bool {
		log = readAll(t, p.session.Output())
		return strings.Contains(log, `[paddock: picture "late" is not shown: there is no such file]`)
	})
	if len(p.session.PicturesIn(log)) != 2 || !strings.Contains(log, `[paddock: picture "early" is not shown`) {
		t.Errorf("the log is %q", log)
	}
	p.eval("print(42)").prints("42").keptPictures(0)
}

func TestPicturesOutliveResetAndSupervisor(t *testing.T) {
	t.Parallel()
	p := startPainter(t, nil)
	asked := p.eval("_ = input('Word? ')").in(supervisor.Input)
	if err := p.session.SendSecret(t.Context(), []byte("longlong\r")); err != nil {
		t.Fatal(err)
	}
	p.await(supervisor.Wait{Command: asked.command}).ok()
	first := p.eval("show('good.png')").ok()
	first.is(first.keptPictures(1)[0].Line()) // The secret is part of its path.
	p.reset()
	p.eval("show('good.jpg')").ok()
	p.sup.Close()

	s := openSupervisor(t, filepath.Dir(p.session.Folder())).Sessions()[0]
	pictures := s.PicturesIn(readAll(t, s.Output()))
	if len(pictures) != 2 || !slices.Equal(s.Last().Pictures(), pictures[1:]) {
		t.Fatalf("the session has %+v, and its last command %+v", pictures, s.Last().Pictures())
	}
	wantStoredPicture(t, s, pictures[0], "image/png", p.png)
	wantStoredPicture(t, s, pictures[1], "image/jpeg", p.jpg)

	if err := errors.Join(os.Remove(pictures[0].Path), os.Link(filepath.Join(p.desk.dir, "good.png"), pictures[0].Path)); err != nil {
		t.Fatal(err)
	}
	_, err := s.ReadPicture(filepath.Base(pictures[0].Path))
	wantError(t, err, "it is a link")
}

func TestEndlessPicturesCanBeCancelled(t *testing.T) {
	testkit.SkipUnderWine(t, "its files are so slow that storing a full pipe of marks takes minutes")
	t.Parallel()
	p := startPainter(t, nil)
	// This is quick to copy and slow to decode, so that the marks pile up.
	writeFiles(t, p.desk.dir, "slow.png", string(blankPNG(t, 2000, 2000)))
	command := p.begin(repl.Request{Code: "while True: show('slow.png')"})
	p.await(supervisor.Wait{Command: command, Until: regexp.MustCompile(`\[image: `)})
	p.repl.Cancel(command)
	r := p.await(supervisor.Wait{Command: command})
	r.in(supervisor.Timeout).must(len(command.Pictures()) > 0, "a timeout that keeps its pictures")
	if left, _ := filepath.Glob(filepath.Join(p.session.Folder(), supervisor.DriverFolder, "picture-*")); len(left) > 1 {
		t.Errorf("%d pictures were left in the hook's folder, where Ctrl-C can have caught only one half made", len(left))
	}
	p.eval("show('good.png')").ok().keptPictures(1)
}
