"""What both Python hooks do at their start, and around each command."""

from __future__ import annotations

import os
from os import _exit, chdir, getcwd, getpid
from sys import getrecursionlimit, modules, setrecursionlimit

import _paddock
import _paddock_interrupts as interrupts
import _paddock_owners as owners
import _paddock_terminal as terminal
from _paddock_imports import standard

HOOK_RECURSION_LIMIT = 500
INPUT_PIECE = 1000

namespace: dict[str, object] = {}
# These were there before the first command.
first_names: set[str] = set()
first_modules = dict(modules)
number = 0  # counts the commands

_pid = getpid()
_status: int | None = None  # the running command's
_last_eval: owners.Owner | None = None
_low_limit: int | None = None  # the user's recursion limit, while the hook's replaces it
_input_escapes = {**dict.fromkeys([*range(32), *range(127, 160)], " "), ord("%"): "%25", ord("\n"): "%0A", ord("\t"): "%09"}


def _system(command: str) -> int:
    """As os.system, which ignores Ctrl-C, so that code would go on after a timeout."""
    status = int(standard("subprocess").call(command, shell=True, close_fds=False))
    return -status if status < 0 else status << 8


def hello(user_namespace: dict[str, object]) -> None:
    """Undoes what the start-up files must not change, and announces the hook."""
    global namespace
    leave_code()
    namespace = user_namespace
    try:  # noqa: SIM105
        chdir(_paddock.settings["CWD"])
    except OSError:
        pass  # It has been deleted.
    os.environ.update({name[len("KEEP_"):]: value for name, value in _paddock.settings.items() if name.startswith("KEEP_")})
    if os.name == "posix":
        vars(os)["system"] = _system
    owners.watch()
    first_names.update(namespace)
    first_modules.update(modules)
    terminal.flush()
    terminal.reopen_streams()
    _paddock.mark("X;it takes standard output away from the terminal" if terminal.output_is_diverted() else f"H;{_pid}")


def _begin(message: str) -> None:
    global _status, number
    interrupts.reset()
    number += 1
    _status = 1  # until it succeeds
    _paddock.mark(message)


def begin_typed(text: str) -> None:
    for start in range(0, len(text), INPUT_PIECE):
        _paddock.mark("I;" + text[start:start + INPUT_PIECE].translate(_input_escapes))
    owners.begin()
    _begin("S")


def begin_eval() -> str | None:
    """Answers the trigger. It returns the code to run, or None if it has done the work itself."""
    global _last_eval
    _begin("T")
    source = _paddock.read("code.py")
    if source != _paddock.CANCEL:
        _last_eval = owners.begin()
        return source
    owners.begin()
    if _last_eval is None or _paddock.load("cancel").cancel(_last_eval):
        succeed()
    return None


def enter_code() -> None:
    """Hands over to the user's code. It raises an interrupt that has come since the command began."""
    global _low_limit
    if _low_limit:
        try:
            setrecursionlimit(_low_limit)
            _low_limit = None
        except RecursionError:
            pass  # The stack is deeper than that already.
    interrupts.allow()


def leave_code() -> bool:
    """Takes over from the user's code, and reports whether that was running."""
    global _low_limit
    limit = getrecursionlimit()
    if limit < HOOK_RECURSION_LIMIT:
        _low_limit = limit
        setrecursionlimit(HOOK_RECURSION_LIMIT)
    was_running = interrupts.hold()
    if "_paddock" not in modules:
        modules.update(first_modules)  # Nothing can be imported once code has cleared them.
    return was_running


def is_forked() -> bool:
    return getpid() != _pid


def succeed() -> None:
    global _status
    _status = 0


def end() -> None:
    """Ends the running command, if there is one."""
    global _status
    leave_code()
    terminal.flush()
    if is_forked():
        _exit(_status or 0)  # A forked child must not become a second REPL.
    terminal.reopen_streams()
    if _status is None:
        return
    try:
        folder = getcwd()
    except OSError:
        folder = ""
    if not folder.isprintable():
        folder = "".join(c if c.isprintable() else "?" for c in folder)
    _paddock.mark(f"E;{_status};{folder}")
    _status = None
