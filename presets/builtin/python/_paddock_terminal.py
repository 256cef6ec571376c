"""Reads from the terminal, whatever the user's code has done to the standard streams."""

from __future__ import annotations

import sys
from io import StringIO, TextIOWrapper
from os import dup, dup2, fstat

import _paddock
import _paddock_interrupts as interrupts
from _paddock_imports import loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

if sys.platform == "win32":
    from _paddock_windows import read_line as _input
else:
    _input = input

STREAMS = ("stdin", "stdout", "stderr")

terminal_input = dup(0)
_system = vars(sys)
_encodings = [(_system[name].encoding, _system[name].errors) for name in STREAMS]
_readline = loaded("readline")
# Before Python 3.13, only the docstring tells which library the module has found.
_is_libedit = _readline is not None and "libedit" in (_readline.__doc__ or "")


def open_stream(number: int, descriptor: int) -> Any:
    """A text stream like the standard one of this number. Closing it leaves the descriptor open."""
    encoding, errors = _encodings[number]
    return open(descriptor, "w" if number else "r", 1, encoding, errors, closefd=False)


def _identity(descriptor: int) -> object:
    """What a descriptor is open on, or None if it is closed."""
    try:
        status = fstat(descriptor)
        if sys.platform == "win32":  # There fstat cannot tell the console from NUL, but open can.
            with open(descriptor, "wb" if descriptor not in (0, terminal_input) else "rb", buffering=0, closefd=False) as file:
                return type(file)
    except OSError:
        return None
    return status.st_dev, status.st_ino


_terminal = _identity(terminal_input), _identity(_paddock.terminal_output)
_editor_streams = {name: open_stream(number, number) for number, name in enumerate(STREAMS)}


def flush() -> None:
    for name in ("stdout", "stderr", "__stdout__", "__stderr__"):
        try:  # noqa: SIM105
            _system[name].flush()
        except Exception:
            pass  # The user may have put anything there.


def _is_closed(stream: Any) -> bool:
    try:
        return stream.closed is True
    except ValueError:
        return True  # It was detached.
    except Exception:
        return False


def reopen_streams() -> None:
    """Replaces the standard streams that code has closed. One that it has redirected stays so."""
    for number, name in enumerate(STREAMS):
        if _identity(number) is None:
            dup2(_paddock.terminal_output if number else terminal_input, number)
        if name not in _system or _is_closed(_system[name]):
            _system[name] = open_stream(number, number)


def output_is_diverted() -> bool:
    """Whether print certainly misses the terminal. A wrapper of the user's own may well reach it."""
    stream = sys.stdout
    return stream is None or _identity(1) != _terminal[1] or (type(stream) in (StringIO, TextIOWrapper) and not stream.isatty())


class _Prompt:
    """A prompt that lends input() the real streams, since it edits lines only on those.

    input() asks for the text once it has taken the streams. The user's go back at that
    moment, so that background threads keep to them.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.streams = {name: _system[name] for name in STREAMS}

    def __str__(self) -> str:
        _system.update(self.streams)
        return self.text

    def edit(self, lines: list[str]) -> None:
        try:
            _system.update(_editor_streams)
            # No bytecode runs between the read and the append, so no interrupt can come between them.
            lines.extend(map(_input, [self]))
        finally:
            _system.update(self.streams)


def _invisible(message: str) -> str:
    """A mark to put in a prompt, which readline must not count as text."""
    return f"\x01{_paddock.marked(message)}\x02" if _readline else _paddock.marked(message)


def _mark_prompt(prompt: str) -> str:
    """Returns the prompt for the line editor, with the marks that it can draw.

    No mark can follow a prompt in libedit: Apple's prints it ahead of the text, and later
    versions drop it. So there the first mark says what the text will be.
    """
    if not _is_libedit:
        return _invisible("B") + prompt + _invisible("P")
    visible = "".join(part.partition("\x01")[0] for part in prompt.split("\x02"))
    text = "".join(filter(str.isprintable, visible))
    message = "B;" + text if text else "P"
    if text and visible[0].isprintable():
        return _invisible(message) + prompt
    _paddock.mark(message)  # libedit keeps a mark only before a character that it shows.
    return prompt


def _read_unedited(prompt: str, lines: list[str]) -> None:
    _paddock.show(_paddock.marked("B") + prompt.replace("\x01", "").replace("\x02", "") + _paddock.marked("P"))
    with open_stream(0, terminal_input) as stream:
        line = stream.readline()  # The terminal gives one line at a time, so none is lost with the stream.
    if not line:
        raise EOFError
    lines.append(line.rstrip("\n"))


def read_line(prompt: str) -> str:
    """Reads a line, or raises KeyboardInterrupt or EOFError. Interrupts are held before and after."""
    lines: list[str] = []
    encoding = _encodings[1][0]
    prompt = prompt.encode(encoding, "replace").decode(encoding).replace("\0", "")  # input() would refuse it at every try.
    try:
        try:
            interrupts.reset()
            interrupts.allow()
            if (_identity(0), _identity(1)) == _terminal:
                _Prompt(_mark_prompt(prompt)).edit(lines)
            else:
                _read_unedited(prompt, lines)
        finally:
            interrupts.hold()
    except KeyboardInterrupt:
        interrupts.hold()
        # readline overlooks a signal that comes just before it waits. That one is older than the line.
        if not lines:
            raise
    return lines[0]


def forget_trigger() -> None:
    """Takes the trigger out of readline's history."""
    if _readline:
        length = _readline.get_current_history_length()
        if length and _readline.get_history_item(length) == _paddock.TRIGGER:
            _readline.remove_history_item(length - 1)
