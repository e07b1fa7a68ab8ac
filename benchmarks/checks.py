"""What several benchmarks check of their results."""

import numpy as np
import pyarrow as pa
from scipy import sparse, special
from sklearn.preprocessing import normalize

import emofast

CHECKED_TEXTS = 200


def assert_as_alone(scores, texts, model=None):
    assert len(scores) == len(texts)
    rows = np.linspace(0, len(texts) - 1, CHECKED_TEXTS, dtype=int)
    alone = pa.concat_tables(emofast.score(texts[row], model=model) for row in rows)
    assert scores.take(rows).equals(alone)
    assert len(alone["emotion"].drop_null().unique()) > 1


def assert_log_entropy(found, counts):
    counts = sparse.csr_array(counts, dtype=float)
    shares = normalize(counts, "l1", axis=0)
    shares.data = special.entr(shares.data)
    spread = shares.sum(axis=0) / np.log(counts.shape[0])
    assert abs(found - normalize(counts.log1p() * (1 - spread))).max() < 1e-9
