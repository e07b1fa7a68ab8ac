"""Sending work to the workers, and adding up what it gives."""

import os
import pickle
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
from distributed import Client, Future

from emofast._kernels.layout import aligned_zeros
from emofast.errors import InputError

Task = Future[Any]
Homes = Sequence[str | None]

_ADDED_AT_ONCE = 4  # A task holds all its addends, and each may be as large as a factor.


class Parcel:
    """Arguments that many tasks share. A worker fetches and unpacks them once."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (self._packed,)

    def __sizeof__(self) -> int:
        return 2 * len(self._packed)

    @cached_property
    def contents(self) -> tuple[Any, ...]:
        items: tuple[Any, ...] = for_kernels(pickle.loads(self._packed))
        return items


def send(client: Client, *contents: Any) -> Task:
    """A `Parcel`. Unlike scattered data, a task's result outlives the workers that hold it."""
    parcel: Task = client.submit(Parcel, pickle.dumps(contents, protocol=5), pure=False)
    return parcel


def for_kernels(value: Any) -> Any:
    """With its arrays copied: what comes from a socket or a disk may be unaligned or read-only."""
    if type(value) is tuple:
        return tuple(map(for_kernels, value))
    if not isinstance(value, np.ndarray):
        return value
    copy = aligned_zeros(value.shape, value.dtype)
    copy[...] = value
    return copy


def workers_of(client: Client) -> list[str]:
    """The workers' addresses, once there is at least one."""
    while not (workers := sorted(client.nthreads())):
        client.wait_for_workers(1)
    return workers


def check_shared(client: Client, folder: Path, way_out: str) -> None:
    """Make sure that the workers see a folder that this process has made."""
    # A worker that dies meanwhile is no reason to stop.
    if not all(client.run(os.access, str(folder), os.R_OK | os.W_OK, on_error="ignore").values()):
        raise InputError(f"Not every worker can use the folder {folder.parent}. {way_out}")


def holders_of(client: Client, tasks: Sequence[Task]) -> Homes:
    """Where each result is; None if it is being computed again."""
    holders = client.who_has(tasks)
    return [min(holders.get(task.key, ()), default=None) for task in tasks]


def map_at(
    client: Client,
    homes: Homes,
    function: Callable[..., Any],
    *columns: Sequence[Any],
    priority: int = 0,
) -> list[Task]:
    """A task for each row of the columns, on that row's worker for as long as it lives.

    Left to itself, Dask may put a task on an idle worker and send its block after it.
    """
    rows, tasks = defaultdict(list), dict[int, Task]()
    for row, home in enumerate(homes):
        rows[home].append(row)
    for home, own in rows.items():
        arguments = ([column[row] for row in own] for column in columns)
        place: dict[str, Any] = {"workers": [home], "allow_other_workers": True} if home else {}
        mapped = client.map(function, *arguments, pure=False, priority=priority, **place)
        tasks.update(zip(own, mapped, strict=True))
    return [tasks[row] for row in range(len(homes))]


def add_up(client: Client, homes: Homes, results: list[Task]) -> Any:
    """The sum, by a tree over neighbours. It empties the list, so that addends can be freed.

    Neighbours mostly share a worker, so few sums travel. The tree depends on the number of
    results alone, so the rounding is the same on any cluster.
    """
    while len(results) > 1:
        starts = range(0, len(results), _ADDED_AT_ONCE)
        homes = [mode(homes[start : start + _ADDED_AT_ONCE]) for start in starts]
        groups = (results[start : start + _ADDED_AT_ONCE] for start in starts)
        results[:] = map_at(client, homes, _sum, list(groups), priority=2)
    return for_kernels(results.pop().result())


def _sum(results: list[Any]) -> Any:
    return reduce(_add, results)


def _add(first: Any, second: Any) -> Any:
    if isinstance(first, tuple):
        return tuple(map(_add, first, second))
    return None if first is None else first + second
