"""Term weighting on plain arrays: a local function of the count, times a weight per term."""

from enum import IntEnum

import numpy as np

from emofast._kernels import kernels
from emofast._kernels.arrays import Array
from emofast._kernels.pool import parallel_map
from emofast._kernels.sparse_rows import SparseRows

_NORMS = {None: 0, "l1": 1, "l2": 2}


class Local(IntEnum):
    COUNT = 0
    ONE_PLUS_LOG = 1
    LOG2_OF_ONE_PLUS = 2


def entropy_sums(counts: SparseRows) -> Array:
    """Per term, the sums of tf and of tf ln tf. Those of several blocks of rows add up."""
    parts = counts.parts()
    sums = np.zeros((len(parts), counts.shape[1], 2))
    parallel_map(lambda i: kernels.sum_entropy(counts.csr, sums[i], *parts[i]), range(len(parts)))
    total: Array = sums.sum(axis=0)
    return total


def entropy_weights(sums: Array, n_documents: int) -> Array:
    """g = 1 + sum(p ln p) / ln N with p = tf / sum(tf); 1 for an unseen term or one document."""
    if n_documents < 2:
        return np.ones(len(sums))
    totals = np.where(sums[:, 0] > 0, sums[:, 0], 1)
    weights: Array = 1 + (sums[:, 1] / totals - np.log(totals)) / np.log(n_documents)
    weights[weights < 1e-12] = 0  # an evenly spread term, which a row's norm must not bring back
    return weights


def weigh(
    counts: SparseRows,
    local: Local,
    weights: Array | None,
    norm: str | None,
    out: Array | None = None,
) -> SparseRows:
    """The weighted matrix: float32 for float32 counts, and otherwise float64.

    Without `weights`, every term has weight 1.
    """
    dtype = np.float32 if counts.dtype == np.float32 else np.float64
    data = np.empty(len(counts.csr.data), dtype) if out is None else out
    per_term = np.ascontiguousarray(() if weights is None else weights, dtype)
    counts.map(
        lambda *rows: kernels.weigh_rows(
            counts.csr, int(local), per_term, _NORMS[norm], data, *rows
        )
    )
    return counts.with_data(data)
