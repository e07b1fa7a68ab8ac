"""From the rows of a text's sentences to the text's own row, and its label."""

import math

import numpy as np

from emofast._kernels.arrays import Floats, Ids, Offsets
from emofast._kernels.jit.compiling import kernel
from emofast._kernels.jit.dictionary import ABSENT
from emofast._kernels.jit.memory import pointer, release
from emofast._kernels.jit.rows import ENGLISH, KNOWN, NORM_WEIGHT, NORMS, SCORES

_LEAST_ENGLISH = -1
_ONE = np.float32(1)


@kernel
def pool_sentences(
    rows: Floats,
    probabilities: Floats,
    turns: Floats,
    ends: Offsets,
    salience: Floats,
    least_weight: float,
    pooled: Floats,
    shares: Floats,
) -> None:
    """A sentence weighs least_weight + (p . salience)^6, times the turn of the one after it."""
    begin, width = 0, rows.shape[1]
    sums = np.zeros(width)
    for text, end in enumerate(ends):
        total = english = known = heaviest = 0.0
        for sentence in range(begin, end):
            feeling = np.float32(0)
            for c in range(SCORES, width):
                feeling += probabilities[sentence, c] * salience[c]
            weight = (least_weight + feeling**6) * (rows[sentence, KNOWN] > 0)
            weight *= turns[sentence + 1] if sentence + 1 < end else 1
            shares[sentence] = weight = 1.0 if end - begin == 1 else weight
            total, heaviest = total + weight, max(heaviest, shares[sentence])
            english, known = english + rows[sentence, ENGLISH], known + rows[sentence, KNOWN]
            for c in range(width):
                sums[c] += weight * rows[sentence, c]
        for c in range(width):
            pooled[text, c], sums[c] = sums[c] / total if total > 0 else 0, 0
        pooled[text, ENGLISH], pooled[text, KNOWN] = english, known
        for sentence in range(begin, end):
            shares[sentence] /= heaviest if heaviest > 0 else 1
        begin = end


@kernel
def label_texts(
    rows: Floats,
    column_of: Ids,
    additive: bool,
    neutral: bool,
    threshold: float,
    columns: Floats,
    matched: Ids,
    labels: Ids,
) -> None:
    """The last class, and the last column of scores, are neutral."""
    n_classes, n_columns = len(column_of), len(columns) - NORMS
    memory = np.zeros(n_columns, np.float32)
    merged = pointer(memory)
    for text in range(len(rows)):
        row = pointer(rows) + text * rows.shape[1]
        scores = row + SCORES
        for c in range(n_columns):
            merged[c] = 0 if additive else -math.inf
        for c in range(n_classes):
            into = merged + column_of[c]
            into[0] = min(into[0] + scores[c], _ONE) if additive else max(into[0], scores[c])

        label, best = 0, merged[0]
        for c in range(1, n_columns - 1):
            label, best = c if merged[c] > best else label, max(merged[c], best)
        if best < np.float32(threshold) or (neutral and best < merged[n_columns - 1]):
            label = n_columns - 1
        readable = row[KNOWN] > 0 and row[ENGLISH] >= _LEAST_ENGLISH

        labels[text], matched[text] = label if readable else ABSENT, row[KNOWN]
        for c in range(n_columns):
            columns[c, text] = merged[c]
        for c in range(NORMS):
            norm = min(max(5.0 + row[c] / row[NORM_WEIGHT], 1.0), 9.0)
            columns[n_columns + c, text] = norm if readable and row[NORM_WEIGHT] > 0 else 0.0
    release(memory)
