"""The words that led to each label, as they were written."""

import numpy as np
import pyarrow as pa

from emofast._kernels.arrays import Array, Ids
from emofast.emotion.table import KNOWN, SCORES, Reading, Table
from emofast.text.strings import Packed

EVIDENCE = pa.list_(pa.struct([("word", pa.string()), ("weight", pa.float32())]))

_MOST_WORDS = 10
_LEAST_SHARE = 0.15  # of the strongest word's weight


def _leads(table: Table, ids: Ids, weights: Array, chosen: Array) -> Array:
    """By how much each word raises its text's chosen classes above the mean of all."""
    n_classes = chosen.shape[1]
    scores = table.rows[ids, SCORES : SCORES + n_classes].T.copy()
    negated = np.flatnonzero(weights < 0)
    negation = table.negation[SCORES:, SCORES:]
    scores[:, negated] = sum(map(np.multiply.outer, negation, scores[:, negated]))
    best = np.where(chosen.T, scores, -np.inf).max(axis=0)
    leads: Array = (best - sum(scores) / n_classes) * np.abs(weights)
    return leads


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
    # A phrase stands at its first word, and the rest of its words have no weight.
    heads = np.flatnonzero(weights)
    tails = np.append(heads[1:], len(ids))[: len(heads)] - 1
    text_of = np.arange(len(ends)).repeat(np.diff(ends, prepend=0))[heads]
    known = (table.rows[ids[heads], KNOWN] > 0) & (labels[text_of] >= 0)
    heads, tails, text_of = heads[known], tails[known], text_of[known]

    leads = _leads(table, ids[heads], weights[heads], labels[text_of, np.newaxis] == column_of)
    strongest = np.zeros(len(ends), np.float32)
    np.maximum.at(strongest, text_of, leads)
    order = np.flatnonzero(leads > _LEAST_SHARE * strongest[text_of])
    order = order[np.lexsort((-leads[order], text_of[order]))]
    firsts = text_of[order].searchsorted(np.arange(len(ends)))
    order = order[np.arange(len(order)) - firsts[text_of[order]] < _MOST_WORDS]

    offsets = text_of[order].searchsorted(np.arange(len(ends) + 1)).astype(np.int32)
    words = _cut_out(texts, spans[heads[order], 0], spans[tails[order], 1])
    sizes = pa.Array.from_buffers(pa.float32(), len(order), [None, pa.py_buffer(leads[order])])
    return pa.py_buffer(offsets), pa.StructArray.from_arrays(
        [words, sizes], fields=list(EVIDENCE.value_type)
    )
