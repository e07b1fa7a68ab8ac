"""Singular vectors by the randomized algorithm, from the draws that scikit-learn makes."""

import numpy as np

from emofast._kernels.arrays import Array
from emofast._kernels.layout import pad
from emofast._kernels.rows import SparseRows
from emofast.decomposition.dense_algebra import combine, orthonormalize, project
from emofast.decomposition.lanczos_svd import has_moderate_entries


def randomized_svd(
    rows: SparseRows,
    columns: SparseRows,
    k: int,
    n_oversamples: int,
    n_iter: int,
    random_state: np.random.RandomState,
) -> tuple[Array, Array, Array] | None:
    """Halko, Martinsson and Tropp's range finder, from the draws that scikit-learn makes.

    Its result depends only on the subspace that the draws grow into, so the basis is kept
    orthonormal by the cheapest means. Returns U, the singular values and V, padded; or None,
    with the draws put back, if the spectrum is too wide for those means.
    """
    flipped = rows.shape[0] < rows.shape[1]
    tall, wide = (columns, rows) if flipped else (rows, columns)
    (n_long, n_short), width = tall.shape, k + n_oversamples
    rng, state = np.random.default_rng(0), random_state.get_state()
    if width > n_short or not has_moderate_entries(rows):
        return None
    short = pad(random_state.normal(size=(n_short, width)), rows.dtype)
    long = tall.multiply(short)
    for _ in range(n_iter):
        wide.multiply(long, short)
        orthonormalize(short, (n_short, width), rng)
        tall.multiply(short, long)
    orthonormalize(long, (n_long, width), rng)
    wide.multiply(long, short)
    squares, rotation = np.linalg.eigh(project(short, short)[:width, :width])
    squares, rotation = squares[::-1][:k], rotation[:, ::-1][:, :k]
    if not squares[-1] > squares[0] * np.sqrt(np.finfo(rows.dtype).eps):
        random_state.set_state(state)
        return None
    values = np.sqrt(squares)
    long, short = combine(long, rotation, long), combine(short, rotation / values, short)
    return (short, values, long) if flipped else (long, values, short)
