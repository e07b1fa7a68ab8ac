"""From the rows of a text's sentences to the text's own row."""

from typing import NamedTuple

import numpy as np

from emofast._kernels import kernels
from emofast._kernels.arrays import Floats
from emofast.emotion.heads.rows import LEAST_WEIGHT, SentenceScores, empty_rows


class Pooled(NamedTuple):
    rows: Floats  # one per text
    shares: Floats  # each sentence's weight beside the heaviest of its text


def pool(scores: SentenceScores) -> Pooled:
    """Each text's mean of its sentences, which weigh by a high power of their feeling.

    So plain sentences hardly dilute a strong one, and a sentence alone or repeated keeps its row.
    """
    n_sentences, n_texts = len(scores.turns), len(scores.ends)
    if n_sentences == n_texts:
        return Pooled(scores.rows, np.ones(n_texts, np.float32))
    pooled = Pooled(empty_rows(n_texts, scores.rows.shape[1]), np.empty(n_sentences, np.float32))
    kernels.pool_sentences(*scores, LEAST_WEIGHT, *pooled)
    return pooled
