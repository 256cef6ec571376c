"""Lets Ctrl-C strike the user's code, and holds it back while the hook's own runs."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
from _signal import SIGINT, default_int_handler, getsignal, signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_set_mask = getattr(_signal, "pthread_sigmask", None)
_held = False  # whether an interrupt waits for the code
_handler: Any = default_int_handler  # the running command's, while interrupts are held


def _note(*_: object) -> None:
    """Holds one interrupt. A second strikes, in case the hook has called something that hangs."""
    global _held
    _held = not _held
    if not _held:
        raise KeyboardInterrupt


def hold() -> bool:
    """Holds interrupts from now on, and reports whether they were allowed."""
    global _handler
    previous = signal(SIGINT, _note)
    if previous is not _note and previous is not None:
        _handler = previous
    return previous is not _note


def allow() -> None:
    """Gives the command its handler back, and an interrupt that was held for it."""
    global _held
    signal(SIGINT, _handler)
    if _held:
        _held = False
        if callable(_handler):
            _handler(SIGINT, None)


def reset() -> None:
    """Forgets a held interrupt, and what earlier code did to SIGINT, which would defeat the next timeout."""
    global _held, _handler
    if _set_mask:
        _set_mask(_signal.SIG_UNBLOCK, (SIGINT,))
    _held, _handler = False, default_int_handler


def exchange(old: object, new: object) -> None:
    """Makes new the command's handler, if that is old."""
    global _handler
    present = getsignal(SIGINT)
    if present is old:
        signal(SIGINT, new)
    elif present is _note and _handler is old:
        _handler = new
