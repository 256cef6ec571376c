"""Runs top-level await on one loop, so that connections outlive a command."""

from __future__ import annotations

import asyncio
from contextvars import Context, copy_context
from signal import default_int_handler

import _paddock_commands as commands
import _paddock_interrupts as interrupts
from _paddock_imports import StandardLibrary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_loop: asyncio.AbstractEventLoop | None = None


class Await:
    """One coroutine, run as if it were part of the REPL's own thread of control."""

    def __init__(self, coroutine: Any, loop: asyncio.AbstractEventLoop) -> None:
        self.coroutine, self.loop = coroutine, loop
        self.interrupted = False
        self.context = Context()
        self.error: BaseException | None = None
        self.task = loop.create_task(self.main())

    async def main(self) -> Any:
        try:
            return await self.coroutine
        except BaseException as error:
            self.error = error  # A task would lose the traceback of a cancellation.
        finally:
            self.context = copy_context()

    def interrupt(self, *_: object) -> None:
        """Cancels a coroutine that waits, since an exception would strike the loop or an earlier command's task."""
        if self.interrupted or self.coroutine.cr_running:
            raise KeyboardInterrupt
        self.interrupted = True
        self.loop.call_soon_threadsafe(self.task.cancel)

    def run(self, enter_code: bool) -> Any:
        handler = self.interrupt
        interrupts.exchange(default_int_handler, handler)
        try:
            if enter_code:
                commands.enter_code()
            result = self.loop.run_until_complete(self.task)
        finally:
            commands.leave_code()
            interrupts.exchange(handler, default_int_handler)
            self.task.cancel()  # After Ctrl-C, it must not go on during the next await.
            for variable, value in self.context.items():
                variable.set(value)
        if self.interrupted and isinstance(self.error, asyncio.CancelledError):
            raise KeyboardInterrupt().with_traceback(self.error.__traceback__)
        if self.error:
            raise self.error
        return result


def run(coroutine: Any) -> None:
    """Runs the user's code for the python preset."""
    global _loop
    if _loop is None or _loop.is_closed():
        with StandardLibrary():
            _loop = asyncio.new_event_loop()
    Await(coroutine, _loop).run(enter_code=True)
