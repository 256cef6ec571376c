"""input() for Windows, where a Ctrl-C that was not typed leaves a read pending, and would cost its next line."""

from __future__ import annotations

import atexit
import ctypes
import sys
from _thread import start_new_thread
from struct import pack
from time import sleep
from types import SimpleNamespace

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32")
_reading: SimpleNamespace | None = None


def read_line(prompt: object) -> str:
    global _reading
    _reading = reading = SimpleNamespace(cancelled=False)
    try:
        line = input(prompt)
    finally:
        _reading = None
    return "" if reading.cancelled else line


def _end_read(reading: SimpleNamespace) -> None:
    sleep(0.03)  # The key itself would have ended it by now.
    if _reading is reading:
        reading.cancelled = True
        enter = pack("HiHHHHI", 1, 1, 1, 13, 0, 13, 0)  # an INPUT_RECORD
        _kernel.WriteConsoleInputW(_kernel.GetStdHandle(-10), enter, 1, ctypes.byref(ctypes.c_ulong()))


def _on_event(event: int) -> bool:
    if event == 0 and _reading:
        start_new_thread(_end_read, (_reading,))
    return False  # Python's own handler comes next.


_handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(_on_event)
_kernel.SetConsoleCtrlHandler(_handler, True)
atexit.register(_kernel.SetConsoleCtrlHandler, _handler, False)
