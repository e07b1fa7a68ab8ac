"""The words that led to each label, as they were written."""

import numpy as np
import pyarrow as pa

from emofast._kernels import kernels
from emofast._kernels.arrays import Array, Floats
from emofast.emotion.heads.rows import Verdicts
from emofast.emotion.reading.reader import Reading
from emofast.text.strings import Packed

EVIDENCE = pa.list_(pa.struct([("word", pa.string()), ("weight", pa.float32())]))

_MOST_WORDS = 10  # as many as a reader takes in
_LEAST_SHARE = 0.15  # of the strongest word's weight


def _cut_out(texts: Packed, starts: Array, ends: Array) -> pa.Array:
    offsets = np.concatenate([[0], (ends - starts).cumsum()])
    data = texts.data[np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(ends - starts)]
    return pa.StringArray.from_buffers(
        len(starts), *map(pa.py_buffer, (offsets.astype("i4"), data))
    )


def find_evidence(rows: Floats, reading: Reading, verdicts: Verdicts) -> tuple[pa.Buffer, pa.Array]:
    """The offsets and the items of a list array: each text's strongest words first."""
    ids, sentence_ends, spans = reading.words
    weights = reading.weights * verdicts.shares.repeat(np.diff(sentence_ends, prepend=0))
    ends = reading.by_text().ends
    offsets = np.zeros(len(ends) + 1, np.int32)
    places, leads = np.empty((len(ids), 2), np.int64), np.empty(len(ids), np.float32)
    choice = verdicts.column_of, verdicts.labels, _MOST_WORDS, _LEAST_SHARE
    n = kernels.find_evidence(ids, weights, ends, rows, *choice, offsets[1:], places, leads)
    words = _cut_out(reading.sentences.packed, spans[places[:n, 0], 0], spans[places[:n, 1], 1])
    sizes = pa.Array.from_buffers(pa.float32(), n, [None, pa.py_buffer(leads[:n].copy())])
    return pa.py_buffer(offsets), pa.StructArray.from_arrays(
        [words, sizes], fields=list(EVIDENCE.value_type)
    )
