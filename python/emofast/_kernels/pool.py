"""The one thread pool. Kernels release the GIL, so Python threads run them side by side.

OpenMP would hang a forked child; this pool is simply made anew there.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from emofast._kernels import backend, kernels
from emofast._kernels.arrays import Array
from emofast.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 256  # the pool's size; it starts only those that it needs
_CALLS_PER_THREAD = 32  # so many calls of a kernel, and Python looks for Ctrl-C
_MOST_SHARED = 1 << 24  # bytes, over all threads; more would not stay in the caches
_NOTHING = np.zeros(0, np.uint8)  # stands for no shared array
_requested: ContextVar[int | None] = ContextVar("n_jobs", default=None)
_in_task: ContextVar[bool] = ContextVar("in_task", default=False)
_executor: ThreadPoolExecutor
_teams: threading.local  # each calling thread has its own


def _start() -> None:
    global _executor, _teams
    _executor, _teams = ThreadPoolExecutor(_MOST_THREADS, "emofast"), threading.local()


_start()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start)


def _cpu_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(n_jobs: int | None = None) -> int:
    """How many threads to use. As in joblib, -1 means one per CPU and -2 one fewer."""
    if n_jobs is None:
        n_jobs = _requested.get()
    if n_jobs is None:
        settings = (os.environ.get(name, "") for name in ("EMOFAST_NUM_THREADS", "OMP_NUM_THREADS"))
        n_jobs = next((int(text) for text in settings if text.isdecimal() and int(text)), -1)
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs is {n_jobs!r}. Give a number of threads, or -1 for all CPUs.")
    return min(n_jobs if n_jobs > 0 else max(_cpu_count() + 1 + n_jobs, 1), _MOST_THREADS)


@contextmanager
def threads(n_jobs: int | None) -> Iterator[None]:
    """Make `n_jobs` the default for the kernels that this thread starts."""
    token = _requested.set(thread_count(n_jobs))
    try:
        yield
    finally:
        _requested.reset(token)


def _submit(work: Callable[[], None]) -> Future[None] | None:
    """None once the main thread has ended: Python then shuts pools down, though others run on."""
    try:
        return _executor.submit(work)
    except RuntimeError as error:
        if "shutdown" not in str(error):
            raise
        return None


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], n_jobs: int | None = None
) -> list[Result]:
    """The results in the items' order, so that adding them up does not depend on the threads.

    The caller works too. That saves a hand-over, lets calls nest, and lets Ctrl-C through.
    """
    if len(items) < 2 or (n_threads := min(thread_count(n_jobs), len(items))) == 1:
        return [function(item) for item in items]
    results: dict[int, Result] = {}
    waiting = list(enumerate(items))[::-1]

    def work() -> None:
        token = _in_task.set(True)
        try:
            while True:
                try:
                    position, item = waiting.pop()
                except IndexError:
                    return
                results[position] = function(item)
        finally:
            waiting.clear()
            _in_task.reset(token)

    helpers = [_submit(work) for _ in range(n_threads - 1)]
    try:
        work()
    finally:
        for helper in helpers:
            if helper and not helper.cancel():
                helper.result()
    return [results[position] for position in range(len(items))]


def parallel_calls(
    kernel: Callable[..., Any], calls: list[tuple[Any, ...]], shared: Array | None = None
) -> list[Any]:
    """As `parallel_map`, for a kernel on floats and tuples of its arguments.

    The C++ kernels share the calls out themselves, which costs microseconds, as no thread sleeps
    or waits for the GIL. That lets a solver gain from threads on passes below a millisecond.
    `shared` is an array that all calls read at random. Each thread fetches it whole beforehand.
    """
    # Within a task of `parallel_map`, the other threads have work already.
    if len(calls) < 2 or _in_task.get() or (n_threads := thread_count()) == 1:
        return [kernel(*arguments) for arguments in calls]
    if backend() != "native":
        return parallel_map(lambda arguments: kernel(*arguments), calls)
    n_threads = min(n_threads, len(calls))
    teams: dict[int, Any] = vars(_teams).setdefault("by_size", {})
    team = teams.get(n_threads) or teams.setdefault(n_threads, kernels.Team(n_threads))
    fetched = _NOTHING
    if shared is not None and shared.nbytes * n_threads <= _MOST_SHARED:
        fetched = shared.ravel().view(np.uint8)
    results, step = [], _CALLS_PER_THREAD * n_threads
    for first in range(0, len(calls), step):
        for seat in team.recruit():
            _submit(partial(team.help, seat))
        results += kernel(team, calls[first : first + step], _NOTHING if first else fetched)
    return results
