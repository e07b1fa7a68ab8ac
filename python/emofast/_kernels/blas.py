"""Keeping BLAS to one thread while the pool works.

Its idle threads would spin against the pool's, and its sums depend on how many threads it has.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

from emofast._kernels.pool import threads

_libraries = cache(ThreadpoolController)


class _SharedLimit:
    """The limit is the whole process's, so the last thread to leave is the one to lift it."""

    def __init__(self) -> None:
        self.lock, self.holders, self.limit = threading.Lock(), 0, ExitStack()


_shared = _SharedLimit()


def _forget_parent() -> None:
    global _shared
    _shared = _SharedLimit()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parent)


@contextmanager
def serial_blas() -> Iterator[None]:
    """For a solver. It also settles the number of threads, which each pass would look up."""
    shared = _shared
    with shared.lock:
        if not shared.holders:
            shared.limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        shared.holders += 1
    try:
        with threads(None):
            yield
    finally:
        with shared.lock:
            shared.holders -= 1
            if not shared.holders:
                shared.limit.close()
