"""The words that led to each label, as they were written."""

import numpy as np
import pyarrow as pa

from emofast._kernels import kernels
from emofast._kernels.arrays import Array, Ids
from emofast.emotion.table import Reading, Table
from emofast.text.strings import Packed

EVIDENCE = pa.list_(pa.struct([("word", pa.string()), ("weight", pa.float32())]))

_MOST_WORDS = 10
_LEAST_SHARE = 0.15  # of the strongest word's weight


def _cut_out(texts: Packed, starts: Array, ends: Array) -> pa.Array:
    offsets = np.concatenate([[0], (ends - starts).cumsum()])
    data = texts.data[np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(ends - starts)]
    return pa.StringArray.from_buffers(
        len(starts), *map(pa.py_buffer, (offsets.astype("i4"), data))
    )


def find_evidence(
    table: Table, texts: Packed, reading: Reading, labels: Ids, column_of: Ids
) -> tuple[pa.Buffer, pa.Array]:
    """The offsets and the items of a list array: each text's strongest words first."""
    (ids, ends, spans), weights = reading
    offsets = np.zeros(len(ends) + 1, np.int32)
    places, leads = np.empty((len(ids), 2), np.int64), np.empty(len(ids), np.float32)
    choice = column_of, labels, _MOST_WORDS, _LEAST_SHARE
    n = kernels.find_evidence(
        ids, weights, ends, table.rows, table.padded_negation, *choice, offsets[1:], places, leads
    )
    words = _cut_out(texts, spans[places[:n, 0], 0], spans[places[:n, 1], 1])
    sizes = pa.Array.from_buffers(pa.float32(), n, [None, pa.py_buffer(leads[:n].copy())])
    return pa.py_buffer(offsets), pa.StructArray.from_arrays(
        [words, sizes], fields=list(EVIDENCE.value_type)
    )
