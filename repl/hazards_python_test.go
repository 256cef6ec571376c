package repl_test

import (
	"runtime"
	"slices"
)

// pythonTicker defines what the Python hazards tick with.
const pythonTicker = `import asyncio, concurrent.futures as futures, multiprocessing.pool, os, queue, signal, threading, time
def tick(name='ticks'):
    file = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.write(file, b'.')
    os.close(file)
def ticker(name='ticks'):
    for _ in range(3000):
        tick(name)
        time.sleep(0.02)
def rearm(name='ticks', left=3000):
    tick(name)
    if left: threading.Timer(0.02, rearm, [name, left - 1]).start()
async def async_ticker():
    for _ in range(3000):
        tick()
        await asyncio.sleep(0.02)
def callback():
    tick()
    asyncio.get_running_loop().call_later(0.02, callback)
`

func pythonHazards() hazards {
	h := hazards{
		// The older ticker starts new threads all the time, also while the expired code runs.
		older: pythonTicker + `rearm('older')
pool, loop = futures.ThreadPoolExecutor(2), asyncio.new_event_loop()
threading.Thread(target=loop.run_forever, daemon=True).start()
thread_pool, unstarted, handed = multiprocessing.pool.ThreadPool(2), futures.ProcessPoolExecutor(1), queue.Queue()
threading.Thread(target=lambda: handed.get()(), daemon=True).start()`,
		lingering: []string{
			`for work in ticker, rearm, threading.Event().wait, lambda: threading.Thread(target=ticker).start(), lambda: time.sleep(60):
    threading.Thread(target=work).start()
threading.Timer(60, tick).start()
time.sleep(60)`,
			"jobs = [pool.submit(ticker) for _ in range(5)]; asyncio.run_coroutine_threadsafe(async_ticker(), loop); time.sleep(60)",
			"assert pool.submit(int).result() == 0; own = futures.ThreadPoolExecutor(2); own.map(ticker, ['ticks'] * 5); time.sleep(60)",
			"thread_pool.apply_async(rearm); thread_pool.map_async(ticker, ['ticks'] * 5, 1); time.sleep(60)",
			`both = threading.Barrier(2); thread_pool.map(both.wait, [60] * 2, 1)  # Both of its threads have survived.
with multiprocessing.pool.ThreadPool(3) as own:
    own.apply_async(ticker); own.map_async(time.sleep, [60] * 6, 1); time.sleep(60)`,
			`task = asyncio.ensure_future(async_ticker()); callback()
here = asyncio.get_running_loop()
await asyncio.gather(here.run_in_executor(None, ticker), here.run_in_executor(None, time.sleep, 60))`,
			"own = multiprocessing.pool.ThreadPool(2); own.map_async(ticker, ['ticks'] * 5, 1); time.sleep(60)",
		},
		stubborn: []string{`def stubborn():
    for _ in range(3000):
        try: ticker()
        except BaseException: pass
threading.Thread(target=stubborn).start(); time.sleep(60)`,
			"handed.put(lambda: ticker()); time.sleep(60)",
		},
		catching: `import os, subprocess
while True:
    try:
        with open('ticks', 'a') as file: file.write('.')
        subprocess.run([os.environ['CHILD'], '-paddock-helper', 'hold', os.environ['LOCK'], 'sleep'])
    except BaseException: pass`,
		printing: "while True: print('x')",
		brief: []string{
			"import time; time.sleep(0.01)",
			"import time\nend = time.monotonic() + 0.01\nwhile time.monotonic() < end: pass",
			"import asyncio; await asyncio.sleep(0.01)",
		},
		meddling: []string{`import io, os, signal, sys
os.chdir(os.path.expanduser('~'))
os.environ['PAGER'] = 'less'
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.ps1, sys.ps2 = 'two\nlines$ ', '+ '
sys.stdout = io.TextIOWrapper(sys.stdout.detach(), encoding='utf-8', line_buffering=True)
sys.displayhook = lambda value: None if value is None else print(repr(value))
sys.excepthook = lambda kind, error, trace: sys.exit(print(error))
if 'readline' in sys.modules:
    for line in 'set editing-mode vi', 'set show-mode-in-prompt on': sys.modules['readline'].parse_and_bind(line)
raise ValueError('from the start-up file')`},
		fatal:  []string{"import os; os._exit(3)", "import io, sys; sys.stdout = io.StringIO()"},
		where:  "import os; print(os.path.basename(os.getcwd()), os.environ['PAGER'])",
		decoy:  "open('ran', 'w').close()\n",
		decoys: pythonDecoys(),
		sabotage: []string{
			"from unittest import mock; _ = mock.patch('builtins.input', return_value='y').start()",
			"_ = mock.patch('builtins.open', mock.mock_open(read_data='7')).start(), mock.patch('os.getcwd', side_effect=KeyError).start()",
			"mock.patch.stopall(); _ = mock.patch('builtins.compile', side_effect=KeyError).start()",
			"mock.patch.stopall(); import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.detach(), encoding='utf-8')",
			"sys.stdout.close(); sys.stderr.close(); sys.stdin.close()",
			"import os; os.close(1); sys.stdin = io.StringIO()",
			"os.dup2(os.open(os.devnull, os.O_RDONLY), 0)",
			"sys.modules.clear()",
			"sys.setrecursionlimit(120)",
			"globals().clear(); v = 41",
		},
		lasting: [][3]string{
			{"from __future__ import annotations", "def f(x: Later): pass\nprint(f.__annotations__)", "{'x': 'Later'}"},
			{"import asyncio, decimal\nawait asyncio.sleep(0)\ndecimal.getcontext().prec = 3", "print(decimal.Decimal(1) / 3)", "0.333"},
			{"import sys; sys.setrecursionlimit(150)", "print(sys.getrecursionlimit())", "150"},
		},
	}
	if runtime.GOOS != "windows" { // There Ctrl-C does not break a wait for a lock.
		h.lingering = append(h.lingering, "with futures.ThreadPoolExecutor(2) as own: list(own.map(ticker, ['ticks'] * 5))")
	}
	if runtime.GOOS == "linux" { // Elsewhere a pool's workers cannot import what was typed at the prompt.
		h.lingering = append(h.lingering,
			"signal.signal(signal.SIGALRM, lambda *_: tick()); signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02); time.sleep(60)",
			"own = multiprocessing.Pool(2); own.map(ticker, ['ticks'] * 9, 1)",
			"with multiprocessing.Pool(3) as own: own.map(ticker, ['ticks'] * 2, 1)",
			"own = futures.ProcessPoolExecutor(2); futures.wait([own.submit(ticker) for _ in range(9)])")
		h.stubborn = append(h.stubborn, "unstarted.submit(int); ticker()") // The timeout kills the worker that this starts.
	}
	return h
}

func pythonDecoys() (files []string) {
	for _, name := range []string{
		"__future__", "ast", "asyncio", "code", "codeop", "contextlib", "ctypes", "dis", "linecache", "random", "readline",
		"rlcompleter", "signal", "struct", "subprocess", "threading", "token", "tokenize", "traceback", "types", "typing",
	} {
		files = append(files, name+".py")
	}
	return files
}

func init() {
	python, ipython := pythonHazards(), pythonHazards()
	python.fatal = append(python.fatal, "import code; code.interact()")
	python.sabotage = slices.Insert(python.sabotage, len(python.sabotage)-1, "sys.setrecursionlimit(15); del sys.ps2; sys.ps1 = '\\ud800\\0> '; sys.excepthook = None")
	ipython.meddling[0] = "get_ipython().editing_mode = 'vi'\n" + ipython.meddling[0]
	ipython.fatal = []string{"import IPython; IPython.embed()"}
	hazardsOf["python"], hazardsOf["ipython"] = python, ipython

	// The other versions of Python share the hook, so they get what depends on the version.
	version := python
	version.stubborn, version.catching, version.fatal = nil, "", nil
	version.lingering = python.lingering[:6]
	hazardsOf["python3.13"] = version
	version.lingering = nil
	hazardsOf["python3.11"] = version
}
