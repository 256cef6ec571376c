"""Ends a command's threads, by raising an exception in each.

The exception arrives when the thread next runs Python code. So a thread that waits on a
condition is woken, and one that is stuck in C cannot be ended.
"""

from __future__ import annotations

import dis
from contextlib import suppress
from ctypes import c_ulong, py_object, pythonapi
from sys import _current_frames
from time import sleep

import _paddock
import _paddock_owners as owners
from _paddock_imports import is_library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

# A library's thread that is in a call of one of these waits for work.
WAITS = {"acquire", "get", "wait", "join", "sleep", "select", "poll", "_poll", "control", "accept", "_accept", "read", "recv",
         "WaitForMultipleObjects", "GetQueuedCompletionStatus"}

# The functions from which threads and pools call their targets.
CALLERS = {"run", "worker", "mapstar", "starmapstar"}


class PoolJobCancelled(Exception):
    """Ends a job in an earlier command's ThreadPool, whose thread would not survive any other kind of exception."""


class Cancelled(BaseException):
    """Ends an executor's job. SystemExit would stay in its future, and end the REPL of whoever asks for the result."""


def names_in_call(frame: FrameType) -> set[str]:
    """The names that the frame's current line has used so far, among them that of the C function that it is in."""
    names: set[str] = set()
    starts = dict(dis.findlinestarts(frame.f_code))
    line = None
    for instruction in dis.get_instructions(frame.f_code):
        line = starts.get(instruction.offset, line)
        if instruction.offset <= frame.f_lasti and line == frame.f_lineno and instruction.opname.startswith("LOAD_"):
            values = instruction.argval if isinstance(instruction.argval, tuple) else (instruction.argval,)
            names.update(value for value in values if isinstance(value, str))
    return names


def could_catch(frame: FrameType) -> bool:
    """Whether the frame is inside a try or with statement."""
    bytecode: Any = dis.Bytecode(frame.f_code)
    if hasattr(bytecode, "exception_entries"):
        return any(entry.start <= frame.f_lasti < entry.end for entry in bytecode.exception_entries)
    return any(step.opname.startswith("SETUP_") and step.offset <= frame.f_lasti < (step.argval or 0) for step in bytecode)


def only_sleeps(frames: list[FrameType], target: Any) -> bool:
    """Whether the thread sleeps, and will run none of the user's code when the exception wakes with it."""
    if frames[0].f_code.co_name in CALLERS and is_library(frames[0].f_code.co_filename):
        return any(part is sleep for part in (target, getattr(target, "func", None), *getattr(target, "args", ())[:1]))
    if not any(could_catch(frame) for frame in frames if not is_library(frame.f_code.co_filename)):
        return "sleep" in names_in_call(frames[0])
    return False


def strike(ident: int, frame: FrameType, exception: type[BaseException]) -> None:
    waits = frame.f_code.co_name == "wait" and owners.module_of(frame) == "threading"
    waiter = frame.f_locals.get("waiter") if waits else None
    pythonapi.PyThreadState_SetAsyncExc(c_ulong(ident), py_object(exception))
    if waiter:
        with suppress(RuntimeError):  # It has just been notified.
            waiter.release()


def is_in_bookkeeping(frames: list[FrameType]) -> bool:
    """Whether a thread or job is just starting or ending, when an exception would damage its library."""
    callee = frames[0]
    for frame in frames:
        name, module = frame.f_code.co_name, owners.module_of(frame)
        if name == "run" and module == "concurrent.futures.thread":
            return owners.module_of(callee) == "concurrent.futures._base" or (callee is frame and "fn" not in names_in_call(frame))
        if name == "worker" and module == owners.POOLS:
            return callee is frame and "func" not in names_in_call(frame)
        if name == "_bootstrap_inner" and module == "threading":
            return callee.f_code.co_name != "run" and is_library(callee.f_code.co_filename)
        callee = frame
    return frames[0].f_code.co_filename == _paddock.HOOK_FILE or frames[0].f_code.co_name == "_bootstrap"


def exception_for(thread: owners.Thread, job: owners.Job | None) -> type[BaseException]:
    if job and job.in_executor:
        return Cancelled
    return PoolJobCancelled if job and job.owner is not thread.owner else SystemExit


def end_thread(thread: owners.Thread, owner: owners.Owner, is_due: Callable[[object], bool]) -> bool:
    """Strikes the thread if it works for the owner, and reports whether none of that work can go on."""
    frame = _current_frames().get(thread.ident or 0)
    if thread.ident is None or frame is None:
        return thread.owner is not owner
    frames, job = list(owners.stack(frame)), owners.running_job(frame)
    if (job.owner if job else thread.owner) is not owner:
        # A hand-made worker may have been given the owner's code. An exception would end the worker too.
        return not any(caller.f_code.co_filename in owner.files for caller in frames)
    if thread.helper and not job and all(is_library(caller.f_code.co_filename) for caller in frames):
        return bool(WAITS & names_in_call(frame))  # Its library may need it again.
    position = frame.f_lasti
    if is_in_bookkeeping(frames):
        return False
    sleeps = only_sleeps(frames, job.function if job else getattr(thread.handle, "_target", None))
    if _current_frames().get(thread.ident) is not frame or (frame.f_lasti != position and is_library(frame.f_code.co_filename)):
        return False  # It has moved meanwhile, perhaps out of the job.
    if is_due(job.key if job else thread):
        strike(thread.ident, frame, exception_for(thread, job))
        return False
    return sleeps


def end(owner: owners.Owner, is_due: Callable[[object], bool]) -> bool:
    """Reports whether no thread can go on with the owner's work."""
    threads = set(owners.threads)
    ended = [end_thread(thread, owner, is_due) for thread in threads]
    return all(ended) and not any(thread.owner is owner for thread in owners.threads - threads)
