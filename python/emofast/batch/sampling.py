"""Reading the texts to fit on: all of them, or a uniform sample."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa

from emofast.tables.cells import as_text, booleans
from emofast.tables.formats import ReadOptions
from emofast.tables.reading import survey
from emofast.tables.sources import Inputs, find_sources


def read_texts(
    inputs: Inputs,
    options: ReadOptions,
    text: str | None,
    *,
    size: int | None = None,
    seed: int = 0,
    outputs: Iterable[Path] = (),
) -> pa.ChunkedArray:
    """The text column of some files, or `size` of its rows. No other column is held."""
    with survey(find_sources(inputs, options.format, outputs), options, [text or "text"]) as found:
        column = found.text_column(text)
        batches = (as_text(table[column]) for table in found.tables())
        return pa.chunked_array(
            list(batches) if size is None else sample(batches, size, seed), pa.string()
        )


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
