"""The least hook that shows pictures. Code sees its globals, and so can misuse the mark."""

import itertools
import os
import shutil
import signal
import sys

DIR, OPEN, CLOSE = (os.environ.pop("PADDOCK_HOOK_" + name) for name in ("DIR", "OPEN", "CLOSE"))
numbers = itertools.count(1)


def mark(message: str) -> None:
    print(OPEN + message + CLOSE, end="", flush=True)


def show(path: str) -> None:
    name = f"picture-{next(numbers)}"
    shutil.copyfile(path, os.path.join(DIR, name))
    mark("F;" + name)


def interrupt(*_: object) -> None:
    """Raises once. Ctrl-C is repeated while the end mark waits behind other output, and must not end the hook."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


def run(code: str) -> int:
    try:
        try:
            signal.signal(signal.SIGINT, interrupt)
            exec(code, globals())
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
    except BaseException as error:
        print(repr(error))
        return 1
    return 0


mark(f"H;{os.getpid()}")
while True:
    mark("A")
    print("paint> ", end="")
    mark("P")
    line = sys.stdin.readline()
    if not line:
        break
    if line == "#pdk\n":
        mark("T")
        with open(os.path.join(DIR, "code.py"), encoding="utf-8") as file:
            line = file.read()
    elif line.strip():
        mark("S")
    else:
        continue
    mark(f"E;{run(line)};")
