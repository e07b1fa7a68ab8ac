"""Reading the texts to fit on: all of them, or a uniform sample."""

import math
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from emofast.batch.text_column import text_column
from emofast.errors import InputError
from emofast.tables.buffers import booleans
from emofast.tables.scanning import Scan

# The peak of a fit is the sum of these, as measured.
_FIXED_BYTES = 300e6  # the program and its libraries
_TEXT_COPIES = 6.5  # the texts, their words and their counts, as a multiple of the texts
_ROW_BYTES = 500  # each row's sums and factors
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def read_texts(
    scan: Scan,
    text: str | None,
    *,
    size: int | None = None,
    seed: int = 0,
    memory: float | None = None,
) -> pa.ChunkedArray:
    """The text column of some files, or `size` of its rows. No other column is held.

    It stops as soon as it has read more than a fit could handle in `memory` bytes.
    """
    batches: Iterable[pa.Array] = scan.texts(text_column(scan, text))
    batches = batches if size is None else sample(batches, size, seed)
    return pa.chunked_array(list(_within(batches, memory or usable_memory())), pa.string())


def _within(batches: Iterable[pa.Array], memory: float) -> Iterator[pa.Array]:
    needed, rows = _FIXED_BYTES, 0
    for batch in batches:
        needed += _TEXT_COPIES * batch.nbytes + _ROW_BYTES * len(batch)
        if needed > memory:
            raise InputError(
                f"More than {rows:,} of these texts would not fit in {memory / 1e9:.1f} GB of "
                'memory. Fit on fewer with `sample=N`, or on all with `scheduler="local"`.'
            )
        rows += len(batch)
        yield batch


def usable_memory() -> float:
    """The least of the machine's bytes, its container's and this process's."""
    if sys.platform == "win32":
        return math.inf
    import resource

    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    limits += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    for path in _CGROUP_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limit for limit in limits if limit > 0)


def sample(batches: Iterable[pa.Array], size: int, seed: int) -> list[pa.Array]:
    """A uniform sample without replacement, in the input's order, from one pass.

    Each row draws a random key and the smallest keys win, so the sample does not depend on how
    the rows are cut into batches. About twice `size` rows are held at the most.
    """
    random = np.random.default_rng(seed)
    kept: list[tuple[pa.Array, np.ndarray]] = []
    bound, count = 1.0, 0
    for batch in batches:
        kept += _below([(batch, random.random(len(batch)))], bound)
        count += len(kept[-1][1])
        if count > 2 * size:
            bound = _bound(kept, size)
            kept, count = _below(kept, bound), size
    return [rows for rows, _ in _below(kept, _bound(kept, size))]


def _bound(kept: list[tuple[pa.Array, np.ndarray]], size: int) -> float:
    """The key that has `size` keys below it."""
    keys = np.concatenate([np.ones(1), *(keys for _, keys in kept)])
    return float(np.partition(keys, size)[size]) if len(keys) > size else 1.0


def _below(
    batches: list[tuple[pa.Array, np.ndarray]], bound: float
) -> list[tuple[pa.Array, np.ndarray]]:
    return [(rows.filter(booleans(keys < bound)), keys[keys < bound]) for rows, keys in batches]
