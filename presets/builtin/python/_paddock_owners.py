"""Notes which command has started each thread, job, task and timer, so that a timeout can end its own alone."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _thread
from _contextvars import ContextVar
from _thread import get_ident
from sys import _current_frames, _getframe

from _paddock_imports import is_library, loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType
    from typing import Any

POOLS = "multiprocessing.pool"
# The classes whose instances have an owner: pools' jobs, and the one pool that starts its processes late.
OWNED_CLASSES = (("concurrent.futures._base", "Future"), (POOLS, "ApplyResult"), (POOLS, "IMapIterator"),
                 ("concurrent.futures.process", "ProcessPoolExecutor"))


class Owner:
    """Stands for one command."""

    def __init__(self) -> None:
        self.files: set[str] = set()  # the names that its code was compiled under
        # Whether it has started processes for an earlier command's executor, which breaks when they are killed.
        self.started_others_workers = False


class JobNumber(int):
    """The number of a ThreadPool's job, which is all that the pool's threads know of it. It carries the job's owner."""


class Job:
    """What a pool's thread is running."""

    def __init__(self, key: object, owner: object, function: object, in_executor: bool) -> None:
        self.key, self.owner, self.function = key, owner, function
        self.in_executor = in_executor  # as opposed to a ThreadPool


class Thread:
    """A thread that has not ended."""

    def __init__(self, owner: Owner | None, helper: bool, handle: object) -> None:
        self.owner = owner
        # A helper was started by a library, with none of the user's code as its target.
        self.helper = helper
        self.handle = handle  # its threading.Thread, if it has one
        self.ident: int | None = None  # until it runs


# asyncio hands this on to the tasks and callbacks that a command schedules.
variable: ContextVar[Owner] = ContextVar("paddock_owner")
threads: set[Thread] = set()
timers: dict[int, Owner | None] = {}  # by the first argument of setitimer
_by_ident: dict[int, Thread] = {}


def begin() -> Owner:
    """Makes a new command the owner of what the main thread starts."""
    _watch_classes()  # What exists of them by now is an earlier command's.
    owner = Owner()
    variable.set(owner)
    return owner


def note_code(code: object) -> None:
    """Notes compiled code of the running command, so that it is known in any thread."""
    owner = variable.get(None)
    if owner:
        owner.files.add(getattr(code, "co_filename", ""))


def stack(frame: FrameType | None) -> Iterator[FrameType]:
    """The frame and its callers."""
    while frame:
        yield frame
        frame = frame.f_back


def module_of(frame: FrameType) -> object:
    return frame.f_globals.get("__name__")


def running_job(frame: FrameType) -> Job | None:
    """The job of a ThreadPoolExecutor or ThreadPool that this stack runs."""
    for caller in stack(frame):
        name = caller.f_code.co_name
        if name == "run" and module_of(caller) == "concurrent.futures.thread":
            item: Any = caller.f_locals.get("self")
            if hasattr(item, "future"):
                return Job(item, owner_of(item.future), getattr(item, "fn", None), in_executor=True)
        elif name == "worker" and module_of(caller) == POOLS:
            task = caller.f_locals.get("task")
            if task and isinstance(task[0], JobNumber):
                number, part, function, arguments, _ = task
                if function in (caller.f_globals["mapstar"], caller.f_globals["starmapstar"]):
                    function = arguments[0][0]
                return Job((number, part), owner_of(number), function, in_executor=False)
    return None


def owner_of(instance: object) -> object:
    return getattr(instance, "_paddock_owner", None)


def current() -> Any:
    """The owner of the code that calls this."""
    owner = variable.get(None)
    if owner:
        return owner
    job = running_job(_getframe())
    if job:
        return job.owner
    thread = _by_ident.get(get_ident())
    return thread and thread.owner


def _watch_instances(kind: Any) -> None:
    initialize = kind.__init__

    def __init__(instance: Any, *arguments: object, **keywords: object) -> None:
        instance._paddock_owner = current()
        initialize(instance, *arguments, **keywords)
        if kind.__module__ == POOLS and arguments and isinstance(arguments[0], loaded(POOLS).ThreadPool):
            instance._job = JobNumber(instance._job)
            instance._job._paddock_owner = instance._paddock_owner

    vars(__init__)["__wrapped__"] = initialize  # Help shows this signature.
    # A pool's first job is made before its first thread, whose start leads here.
    kind._paddock_owner, kind.__init__ = current(), __init__


def _watch_workers(kind: Any) -> None:
    original = kind.submit

    def submit(executor: Any, /, *arguments: object, **keywords: object) -> object:
        owner, workers = current(), len(executor._processes or ())
        try:
            return original(executor, *arguments, **keywords)
        finally:
            if owner and owner_of(executor) is not owner and len(executor._processes or ()) > workers:
                owner.started_others_workers = True

    vars(submit)["__wrapped__"], submit.__doc__ = original, original.__doc__
    kind.submit = submit


def _watch_classes() -> None:
    for module, name in OWNED_CLASSES:
        kind = getattr(loaded(module), name, None)
        if isinstance(kind, type) and kind.__module__ == module and "_paddock_owner" not in vars(kind):  # It may be mocked.
            _watch_instances(kind)
            if name == "ProcessPoolExecutor":
                _watch_workers(kind)


def _is_helper(starter: FrameType, handle: object, function: object) -> bool:
    caller = next((frame for frame in stack(starter) if module_of(frame) != "threading"), starter)
    targets = (function, getattr(handle, "_target", None), getattr(handle, "function", None), getattr(handle, "run", None))
    codes = [caller.f_code, *(getattr(target, "__code__", None) for target in targets)]
    return all(is_library(code.co_filename) for code in codes if code)


def _watching_threads(start: Any) -> Any:
    def start_thread(function: Any, *arguments: object, **keywords: object) -> object:
        _watch_classes()
        handle = getattr(function, "__self__", None)
        thread = Thread(current(), _is_helper(_getframe(1), handle, function), handle)

        def run(*arguments: object, **keywords: object) -> None:
            ident = thread.ident = get_ident()
            try:
                _by_ident[ident] = thread
                function(*arguments, **keywords)
            finally:
                threads.discard(thread)
                _by_ident.pop(ident, None)

        threads.add(thread)
        try:
            return start(run if callable(function) else function, *arguments, **keywords)
        except Exception:
            threads.discard(thread)
            raise

    return start_thread


def _watching_timers(start: Any) -> Any:
    def start_timer(*arguments: Any) -> object:
        result = start(*arguments)
        timers[arguments[0] if start.__name__ == "setitimer" else _signal.ITIMER_REAL] = current()
        return result

    return start_timer


def _replace(module: object, name: str, wrap: Any, importer: str) -> None:
    """Wraps a built-in function, also in the standard module that may have imported it already."""
    original = getattr(module, name, None)
    if original:
        wrapper = wrap(original)
        for names in (vars(module), getattr(loaded(importer), "__dict__", {})):
            names.update({alias: wrapper for alias, value in names.items() if value is original})


def watch() -> None:
    """Begins to take notes. The threads of start-up files have no owner, but may run a command's jobs."""
    for ident in _current_frames().keys() - {get_ident()}:
        thread = Thread(None, True, None)
        thread.ident = ident
        threads.add(thread)
    _watch_classes()
    for name in ("start_new_thread", "start_joinable_thread"):
        _replace(_thread, name, _watching_threads, "threading")
    for name in ("setitimer", "alarm"):
        _replace(_signal, name, _watching_timers, "signal")
