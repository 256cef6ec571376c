package repl_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

func init() {
	const (
		tick    = "fs.appendFileSync('ticks', 'x')"
		forever = "; await new Promise(() => {})"
	)
	loop := func(wait string) string { return "for (;;) { " + tick + "; await " + wait + " }" }
	hazardsOf["node"] = hazards{
		older: "var clock = new events(); void setInterval(() => { fs.appendFileSync('older', 'x'); clock.emit('tick') }, 20)",
		lingering: []string{
			loop("new Promise((wake) => setTimeout(wake, 20))"),
			loop("require('timers/promises').setTimeout(20)"),
			loop("new Promise(setImmediate)"),
			loop("{ then: (wake) => setTimeout(wake, 20) }"),
			loop("fs.promises.readFile('ticks')"),
			loop("new Promise((done) => fs.readFile('ticks', done))"),
			loop("util.promisify(require('crypto').pbkdf2)('a', 'b', 9999, 8, 'sha1')"),
			loop("require('crypto').subtle.digest('SHA-256', Buffer.alloc(1e6))"),
			"(function again() { " + tick + "; zlib.gzip(require('crypto').randomBytes(2e6), again) })()" + forever,
			"for (;;) { " + tick + "; var child = child_process.spawn(process.execPath, ['-v']); await events.once(child, 'exit') }",
			"setInterval(() => " + tick + ", 20).unref(); " + tick + "; for (;;);",
			`new worker_threads.Worker("setInterval(() => require('fs').appendFileSync('ticks', 'x'), 20)", { eval: true })` + forever,
			"var echo = net.createServer((peer) => peer.pipe(peer)).listen(0, '127.0.0.1'); await events.once(echo, 'listening')\n" +
				"var line = net.connect(echo.address().port, '127.0.0.1')\n" + loop("(line.write('x'), events.once(line, 'data'))"),
		},
		stubborn: []string{
			loop("events.once(clock, 'tick')"),
			loop("WebAssembly.compile(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0))"),
			// A module that is left half loaded could never be imported again.
			"fs.writeFileSync('loop.mjs', `import fs from 'fs'; " + loop("new Promise((wake) => setTimeout(wake, 20))") + "`); await import('./loop.mjs')",
		},
		catching: "process.on('SIGINT', () => {}); for (;;) try { " + tick + "; await new Promise((end) => " +
			"child_process.spawn(process.env.CHILD, ['-paddock-helper', 'hold', process.env.LOCK, 'sleep']).on('exit', end)) } catch {}",
		printing: "for (;;) console.log('x')",
		brief: []string{
			"for (const start = performance.now(); performance.now() - start < 10; );",
			"await new Promise((wake) => setTimeout(wake, 10))",
		},
		decoys: []string{"package.json", "node_modules/fs/index.js", "node_modules/vm.js", "readline.js", "serve.cjs"},
		decoy:  `{"type": "module", "ran": require('node:fs').writeFileSync('ran', '')}`,
		sabotage: []string{
			"fs.readFileSync = fs.openSync = fs.readSync = fs.writeSync = () => '7'; process.cwd = () => { throw 1 }; 0",
			"process.stdin.pause(); process.stdin.removeAllListeners(); process.removeAllListeners(); 0",
			"process.stdin.destroy(); 0",
			"for (const clock of [globalThis, timers]) clock.setTimeout = clock.setInterval = clock.setImmediate = () => {}; process.nextTick = () => {}; 0",
			"Promise.prototype.then = JSON.parse = JSON.stringify = util.inspect = () => {}; Promise = Symbol = undefined",
			"String.prototype.replace = String.prototype.trim = RegExp.prototype.test = Array.prototype.filter = Array.prototype.map = null",
		},
		lasting: [][3]string{
			{"var promised = Promise.resolve(7)", "promised", "Promise { 7 }"},
			{"setImmediate(() => { throw 7 }); await new Promise(setImmediate)", "_error", "7"},
			{"var store = new async_hooks.AsyncLocalStorage(); store.enterWith(7)", "store.getStore()", "7"},
			{"process.stdout.write = console.log = () => {}; 0", "6 * 7", "42"},
		},
	}
}

func TestNodeTimeouts(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "node")
	testkit.SkipUnderWine(t, "Node's fetch cannot connect, also without Paddock")
	asked := make(chan struct{}, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/never" {
			asked <- struct{}{}
			<-r.Context().Done()
		}
	}))
	t.Cleanup(server.Close)
	c := newDesk(t).start(t, "node", "")
	c.eval(fmt.Sprintf("var url = %q; void setInterval(() => {}, 1000)", server.URL)).ok()
	const fetch = "(await fetch(url)).status"
	for _, code := range []string{
		"await fetch(url + '/never'); console.log('unreached')",
		"await new Promise((done) => http.get(url + '/never', done)); console.log('unreached')",
	} {
		c.eval(fetch).prints("200") // This leaves a connection open for the next.
		command := c.begin(repl.Request{Code: code})
		<-asked
		c.repl.Cancel(command)
		c.await(supervisor.Wait{Command: command}).in(supervisor.Timeout).lacks("unreached").lacks("Uncaught")
		c.eval("_").prints("200")
	}

	question := c.eval("await require('readline/promises').createInterface(process.stdin, process.stdout).question('Never? '); console.log('unreached')")
	c.repl.Cancel(question.in(supervisor.Input).command)
	c.await(supervisor.Wait{Command: question.command}).in(supervisor.Timeout)
	again := c.eval("var rl = require('readline/promises').createInterface(process.stdin, process.stdout); await rl.question('Again? ')")
	c.answer(again.in(supervisor.Input), "yes").ok().lacks("unreached")
	c.eval("rl.close(); " + fetch).prints("200")
}

// Ctrl-C can stop code anywhere, also while fetch changes the pool that all its calls share.
func TestNodeTimeoutInsideFetch(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "node")
	testkit.SkipUnderWine(t, "Node's fetch cannot connect, also without Paddock")
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	d := newDesk(t)
	c := d.start(t, "node", "")
	c.eval(fmt.Sprintf("var url = %q, stall = true", server.URL)).ok()
	c.eval("diagnostics_channel.subscribe('undici:client:beforeConnect', () => { if (stall) for (busy();;); })").ok()
	cancelOnceBusy(t, c, d.dir, "await fetch(url)").in(supervisor.Timeout)
	c.eval("stall = false; (await fetch(url)).status").prints("404")
}

func TestNodeTimeoutInsideRequire(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "node")
	d := newDesk(t)
	c := d.start(t, "node", "")
	c.eval("var stall = true; fs.writeFileSync('slow.js', 'if (stall) for (busy();;); exports.answer = 42')").ok()
	r := cancelOnceBusy(t, c, d.dir, "require('./slow.js')").in(supervisor.Timeout)
	r.must(!r.Restarted, "no restart")
	c.eval("stall = false; require('./slow.js').answer").prints("42")
}

// cancelOnceBusy runs code in a REPL that works in dir, and cancels it once it has called busy().
func cancelOnceBusy(t *testing.T, c console, dir, code string) result {
	t.Helper()
	command := c.begin(repl.Request{Code: "var busy = () => fs.mkdirSync('busy'); " + code})
	testkit.Eventually(t, "the code is busy", func() bool { return os.Remove(filepath.Join(dir, "busy")) == nil })
	c.repl.Cancel(command)
	return c.await(supervisor.Wait{Command: command})
}

// These run with nothing older in the background, which could be taken for what resumes the code.
func TestNodeTimeoutRestartsWhenUnsure(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "node")
	for name, test := range map[string]struct{ earlier, code string }{
		"V8 can resume the code": {"0", "setImmediate(busy); await Atomics.waitAsync(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 6e5).value"},
		"a cached promise would never settle": {
			"var cached, get = () => cached ??= new Promise((wake) => setTimeout(wake, 6e5))", "setImmediate(busy); await get()",
		},
		"a file's stream would stall": {
			"var log = (await fs.promises.open('log', 'w')).createWriteStream()",
			"log.write('x'); busy(); for (;;);",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			c := d.start(t, "node", "")
			c.eval(test.earlier).ok()
			r := cancelOnceBusy(t, c, d.dir, test.code)
			r.must(r.Restarted, "a restart")
		})
	}
}

func TestNodeTimeoutSparesFiles(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "node")
	d := newDesk(t)
	c := d.start(t, "node", "")
	c.eval("v8.setFlagsFromString('--expose-gc'); var collect = vm.runInNewContext('gc'), file = await fs.promises.open('kept', 'w')").ok()
	c.eval("var warnings = []; void process.on('warning', (warning) => warnings.push(warning))").ok()
	for _, code := range []string{
		"setImmediate(busy); for (;;) await Promise.all([file.write('x'), file.write('y')])",
		"await fs.promises.appendFile('other', (function* () { busy(); for (;;) yield 'x' })())",
	} {
		r := cancelOnceBusy(t, c, d.dir, code).in(supervisor.Timeout)
		r.must(!r.Restarted, "no restart")
	}
	c.eval("await file.write('z'); await file.close(); file.fd").prints("-1")
	c.eval("collect(); await timers.promises.setImmediate(); await timers.promises.setImmediate(); warnings").prints("[]")
}

func TestNodePreloadedFile(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "node")
	d := newDesk(t)
	writeFiles(t, d.dir, "preload.cjs", "process.chdir('..'); process.env.PAGER = 'less'; process.on('SIGINT', () => {}); globalThis.v = 41")
	d.setenv("NODE_OPTIONS=--require ./preload.cjs")
	c := d.start(t, "node", "")
	c.evalWithin(200*time.Millisecond, "for (;;);").in(supervisor.Timeout)
	c.eval("console.log(path.basename(process.cwd()), process.env.PAGER, v)").prints("my work cat 41")

	const lines = "if (v) {\n  console.log('5%')\n}"
	r := c.enter("if (v) {\r  console.log('5%')\r}").prints("5%")
	r.must(r.command.Info().Text == lines, "all its lines to be recorded")
}

func TestNodeLastError(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "node")
	c := newDesk(t).start(t, "node", "")
	c.eval("throw new Error('first')").fails()
	c.eval("_error.message").prints("'first'")
}
