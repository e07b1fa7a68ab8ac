"""Keeping a second run away from an output."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, SoftFileLock, Timeout

from emofast.errors import InputError

LOCK = "lock"  # how the names of the lock files start
_STALE_LOCK_SECONDS = 0.2  # A second try takes over the lock of a process that has died.


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep a second run out, and remove the folder afterwards if it is empty."""
    lock: Any = FileLock(folder / LOCK, blocking=False)
    try:
        try:
            lock.acquire()
        except Timeout:
            raise
        except (OSError, NotImplementedError):  # Some network file systems have no locks.
            lock = SoftFileLock(folder / f"{LOCK}.owner", timeout=_STALE_LOCK_SECONDS)
            lock.acquire()
    except Timeout:
        raise InputError(
            f"Another run is writing this output. Wait, or give another `output=`. If that run "
            f"has ended, delete {lock.lock_file}."
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # While it is held, so that no other run has just taken it.
            (folder / LOCK).unlink()
        lock.release()
        with suppress(OSError):
            folder.rmdir()
