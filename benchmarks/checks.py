"""What several benchmarks check of their results."""

import numpy as np
import pyarrow as pa

import emofast

CHECKED_TEXTS = 200


def assert_as_alone(scores, texts, model=None):
    assert len(scores) == len(texts)
    rows = np.linspace(0, len(texts) - 1, CHECKED_TEXTS, dtype=int)
    alone = pa.concat_tables(emofast.score(texts[row], model=model) for row in rows)
    assert scores.take(rows).equals(alone)
    assert len(alone["emotion"].drop_null().unique()) > 1
