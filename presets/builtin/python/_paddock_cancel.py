"""Ends what a command that has run out of time left going: timers, tasks, pools' jobs and threads."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
from _contextvars import Context
from contextlib import suppress
from gc import get_objects, get_referents
from itertools import compress
from sys import _current_frames
from time import monotonic, sleep

import _paddock
import _paddock_owners as owners
from _paddock_imports import loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The seconds that the work has to end in. Paddock waits for three.
PATIENCE = 2.0
# The seconds that work has for its finally blocks, before it is struck again.
CLEAN_UP_TIME = 0.4


def instances(module: str, name: str) -> list[Any]:
    """Every object of a standard class or its subclasses. It imports nothing."""
    kinds = [getattr(loaded(module), name, None)]
    if kinds[0] is None:
        return []
    for kind in kinds:
        kinds.extend(type.__subclasses__(kind))
    objects = get_objects()
    return list(compress(objects, map(set(kinds).__contains__, map(type, objects))))


class Cancellation:
    def __init__(self, owner: owners.Owner) -> None:
        self.owner = owner
        self.loops = instances("asyncio.base_events", "BaseEventLoop")
        self.pools = instances(owners.POOLS, "Pool")
        self.thread_pools = [pool for pool in self.pools if isinstance(pool, loaded(owners.POOLS).ThreadPool)]
        self.executors = instances("concurrent.futures.process", "ProcessPoolExecutor")
        self.struck: dict[object, float] = {}

    def is_due(self, work: object) -> bool:
        """Whether to strike a task or thread now."""
        if work in self.struck and monotonic() < self.struck[work] + CLEAN_UP_TIME:
            return False
        self.struck[work] = monotonic()
        return True

    def cancel_futures(self) -> None:
        """Cancels the jobs that wait in executors' queues."""
        for future in instances("concurrent.futures._base", "Future"):
            if owners.owner_of(future) is self.owner:
                future.cancel()

    def close_own_pools(self) -> None:
        """Stops the command's multiprocessing pools, which would replace their killed workers.

        Pool.terminate would wait for a lock that one of those may have taken with it.
        """
        handles = [thread.handle for thread in list(owners.threads) if thread.owner is self.owner]
        for pool in self.pools:
            if getattr(pool, "_worker_handler", self) in handles and hasattr(pool, "_terminate"):
                for part in (pool, pool._worker_handler, pool._task_handler, pool._result_handler):
                    part._state = "TERMINATE"
                pool._terminate.cancel()
                pool._cache.clear()
                pool._change_notifier.put(None)
                if pool in self.thread_pools:
                    pool._help_stuff_finish(pool._inqueue, pool._task_handler, len(pool._pool))  # This empties its queue.

    def jobs_in(self, pool: Any) -> list[Any]:
        """The command's unfinished jobs in a multiprocessing pool that still works."""
        if getattr(pool, "_state", "TERMINATE") == "TERMINATE":
            return []
        return [job for job in list(pool._cache.values()) if owners.owner_of(job) is self.owner]

    def cancel_queued_jobs(self, pool: Any) -> bool:
        """Fails the command's jobs that wait in an earlier command's ThreadPool, and reports whether no more can come."""
        jobs = self.jobs_in(pool)
        if not jobs:
            return True
        for job in jobs:
            job._callback = job._error_callback = None
        feeder = owners.stack(_current_frames().get(pool._task_handler.ident))
        feeding = not pool._taskqueue.empty() or any(frame.f_locals.get("taskseq") for frame in feeder)
        tasks = []
        with suppress(loaded("queue").Empty):
            for _ in range(pool._inqueue.qsize()):
                tasks.append(pool._inqueue.get_nowait())
        failure = (False, _paddock.load("threads").PoolJobCancelled())
        for task in tasks:
            if task and owners.owner_of(task[0]) is self.owner:
                pool._outqueue.put((*task[:2], failure))
            else:
                pool._inqueue.put(task)
        return not feeding

    def has_jobs_in_processes(self) -> bool:
        """Whether an earlier command's pool still works for this one, which nothing but a restart can end."""
        jobs = [job for pool in self.pools if pool not in self.thread_pools for job in self.jobs_in(pool)]
        for executor in self.executors:
            if not executor._broken:
                jobs += [item.future for item in list(executor._pending_work_items.values()) if not item.future.done()]
        return any(owners.owner_of(job) is self.owner for job in jobs)

    def owns(self, scheduled: Any) -> bool:
        """Whether a task or handle is the command's. Before Python 3.12 a task does not tell its context."""
        contexts = (getattr(scheduled, "_context", None), *get_referents(scheduled))
        return any(type(context) is Context and context.get(owners.variable) is self.owner for context in contexts)

    def cancel_callbacks(self, loop: Any) -> None:
        """Leaves asyncio's own, by which tasks unwind and connections work, except a server's."""
        handles = [*loop._ready.copy(), *loop._scheduled]
        with suppress(AttributeError):  # Windows has no selector of this kind.
            handles += [handle for key in list(loop._selector.get_map().values()) for handle in key.data if handle]
        for handle in filter(self.owns, handles):
            callback = handle._callback
            source = getattr(callback, "__module__", None) or type(getattr(callback, "__self__", callback)).__module__
            if not source.lstrip("_").startswith("asyncio") or getattr(callback, "__name__", "") == "_accept_connection":
                handle.cancel()

    def cancel_tasks(self, loop: Any) -> bool:
        """Reports whether the loop has nothing of the command's left."""
        if loop.is_closed():
            return True
        self.cancel_callbacks(loop)
        tasks = list(filter(self.owns, loaded("asyncio").all_tasks(loop)))
        for task in filter(self.is_due, tasks):
            loop.call_soon_threadsafe(task.cancel)
        if tasks and not loop.is_running():
            loop.call_soon(loop.stop)
            loop.run_forever()
        return not tasks

    def step(self) -> bool:
        """Strikes what is left, and reports whether that was nothing."""
        ended = [self.cancel_tasks(loop) for loop in self.loops]
        ended += [self.cancel_queued_jobs(pool) for pool in self.thread_pools]
        if owners.threads:
            ended.append(_paddock.load("threads").end(self.owner, self.is_due))
        return all(ended) and not self.has_jobs_in_processes()


def cancel(owner: owners.Owner) -> bool:
    """Reports whether nothing of the command can go on, and earlier commands' pools still work."""
    if owner.started_others_workers:
        return False
    deadline = monotonic() + PATIENCE
    for which, setter in list(owners.timers.items()):
        if setter is owner:
            _signal.setitimer(which, 0)
    cancellation = Cancellation(owner)
    cancellation.close_own_pools()
    cancellation.cancel_futures()
    while not cancellation.step():
        if monotonic() > deadline:
            return False
        sleep(0.005)
    if cancellation.struck:
        cancellation.cancel_futures()  # What has just ended may have queued more.
    return True
