"""From a text's word ids to its scores and its label."""

import math

import numpy as np

from emofast._kernels.arrays import Bytes, Floats, Ids, Offsets, Phrases
from emofast._kernels.jit.compiling import inline, kernel
from emofast._kernels.jit.dictionary import ABSENT
from emofast._kernels.jit.informal import NO_WORD
from emofast._kernels.jit.memory import CACHE_LINE, Pointer, pointer, prefetch, release
from emofast._kernels.jit.simd import lanes, load, store, where, zeros
from emofast._kernels.jit.table import ENGLISH, KNOWN, LENGTH, NORM_WEIGHT, NORMS, SCORES

# The columns of a model's rules; see emofast/emotion/rules.py.
_BOOST, _NEGATES, _KEEPS, _DAMPS, _LEVEL = range(5)
_UNFINISHED_PHRASE = 1
_LEAST_ENGLISH, _NEUTRAL_LEAD = -1, 4

_RUN = 1024  # a long text is summed in runs, which keeps float32 accurate
_ZERO, _ONE, _LEAST_EXPONENT = np.float32(0), np.float32(1), np.float32(-80)


@inline
def _extend(phrases: tuple[Pointer, Pointer, Pointer], entry: int, word: int) -> int:
    """The filter has two bits per hash, and turns away nearly every pair that is no phrase."""
    present, buckets, steps = phrases
    hashed = (entry * 0x9E3779B1 + word) * 0x85EBCA6B & 0xFFFFFFFF
    bits = 1 << (hashed >> 11 & 31) | 1 << (hashed >> 6 & 31)
    if present[hashed >> 16] & bits == bits:
        for i in range(buckets[hashed >> 15], buckets[(hashed >> 15) + 1]):
            if steps[3 * i] == entry and steps[3 * i + 1] == word:
                return int(steps[3 * i + 2])
    return ABSENT


@kernel
def weigh_words(
    ids: Ids, ends: Offsets, phrases: Phrases, roles: Bytes, effects: Floats, weights: Floats
) -> None:
    table = pointer(phrases.filter), pointer(phrases.buckets), pointer(phrases.steps)
    word, role, weight = pointer(ids), pointer(roles), pointer(weights)
    at = 0
    for end in ends:
        sentence, boost, level, negated = at, _ONE, _ONE, 0
        while at < end:
            here, entry = at, word[at]
            at += 1
            for following in range(at, end):
                entry = _extend(table, entry, word[following])
                if entry == ABSENT:
                    break
                if role[entry] != _UNFINISHED_PHRASE:
                    word[here] = entry
                    while at <= following:
                        word[at], weight[at], at = NO_WORD, 0, at + 1

            effect = pointer(effects) + role[word[here]] * effects.shape[1]
            keeps, damps = int(effect[_KEEPS]), effect[_DAMPS]
            weight[here] = -boost * level if negated * keeps else boost * level
            negated = (negated - (negated > 0)) * keeps + int(effect[_NEGATES])
            boost, level = effect[_BOOST], effect[_LEVEL] if effect[_LEVEL] else level
            if 0 < damps < 1:
                for before in range(sentence, here):
                    weight[before] *= damps
            sentence = at if damps < 1 else sentence


@kernel
def sum_words(
    ids: Ids, weights: Floats, ends: Offsets, table: Floats, negation: Floats, sums: Floats
) -> None:
    word, weight, width, last = pointer(ids), pointer(weights), table.shape[1], len(ids) - 1
    memory = np.zeros(2 * width, np.float32)
    negated, counted = pointer(memory), pointer(memory) + width
    for c in range(NORM_WEIGHT, SCORES):
        counted[c] = 1
    begin, zero = 0, zeros(negated, CACHE_LINE)
    for text, end in enumerate(ends):
        out, has_negation = pointer(sums) + text * width, False
        for column in range(0, width, lanes(zero)):
            panel = pointer(table) + column
            total = total_negated = zero
            for run in range(begin, end, _RUN):
                plain = weighted = denied = zero
                for at in range(run, min(run + _RUN, end)):
                    prefetch(panel + word[min(at + 24, last)] * width)
                    row, against = load(panel + word[at] * width, zero), min(weight[at], _ZERO)
                    has_negation |= weight[at] < 0
                    plain += row
                    weighted += (weight[at] - against) * row
                    denied -= against * row
                total += where(load(counted + column, zero) == 0, weighted, plain)
                total_negated += denied
            store(out + column, total)
            store(negated + column, total_negated)
        for column in range(0, width if has_negation else 0, lanes(zero)):
            total = load(out + column, zero)
            for c in range(len(negation)):
                total += negated[c] * load(pointer(negation) + (c * width + column), zero)
            store(out + column, total)
        begin = end
    release(memory)


@inline
def _softmax(scores: Pointer, n_classes: int, length: float) -> None:
    if length == 0:  # only names and the like, which have no scores, leave it so
        scores[n_classes - 1] += _NEUTRAL_LEAD
    highest, total, scale = scores[0], _ZERO, _ONE / (_ONE + length)
    for c in range(1, n_classes):
        highest = max(highest, scores[c])
    for c in range(n_classes):
        scores[c] = math.exp(max((scores[c] - highest) * scale, _LEAST_EXPONENT))
        total += scores[c]
    for c in range(n_classes):
        scores[c] /= total


@kernel
def label_texts(
    sums: Floats,
    column_of: Ids,
    softmax: bool,
    neutral: bool,
    threshold: float,
    columns: Floats,
    matched: Ids,
    labels: Ids,
) -> None:
    """The last class, and the last column of scores, are neutral."""
    n_classes, n_columns = len(column_of), len(columns) - NORMS
    memory = np.zeros(n_classes + n_columns, np.float32)
    scores, merged = pointer(memory), pointer(memory) + n_classes
    for text in range(len(sums)):
        row = pointer(sums) + text * sums.shape[1]
        for c in range(n_classes):
            scores[c] = row[SCORES + c]
        if softmax:
            _softmax(scores, n_classes, row[LENGTH])
        for c in range(n_columns):
            merged[c] = 0 if softmax else -math.inf
        for c in range(n_classes):
            into = merged + column_of[c]
            into[0] = min(into[0] + scores[c], _ONE) if softmax else max(into[0], scores[c])

        label, best = 0, merged[0]
        for c in range(1, n_columns - 1):
            label, best = c if merged[c] > best else label, max(merged[c], best)
        if neutral and (merged[n_columns - 1] > best or best < np.float32(threshold)):
            label = n_columns - 1
        readable = row[KNOWN] > 0 and row[ENGLISH] >= _LEAST_ENGLISH

        labels[text], matched[text] = label if readable else ABSENT, row[KNOWN]
        for c in range(n_columns):
            columns[c, text] = merged[c]
        for c in range(NORMS):
            norm = min(max(5.0 + row[c] / row[NORM_WEIGHT], 1.0), 9.0)
            columns[n_columns + c, text] = norm if readable and row[NORM_WEIGHT] > 0 else 0.0
    release(memory)
