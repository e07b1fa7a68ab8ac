"""Singular vectors by the randomized algorithm, from the draws that scikit-learn makes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from emofast._kernels.arrays import Array
from emofast._kernels.layout import pad, padded_width
from emofast._kernels.pool import parallel_map
from emofast.decomposition.dense_algebra import combine, orthonormalize, project
from emofast.decomposition.lanczos_svd import has_moderate_entries
from emofast.decomposition.row_blocks import Block

_FEW_DRAWS = 1 << 14  # fewer are not worth waking a thread


class Factored(NamedTuple):
    """Singular vectors as a product, which a caller that has no use for them need not form."""

    basis: Array
    weights: Array

    def vectors(self) -> Array:
        """A padded block. It may take the place of the basis."""
        same_width = padded_width(self.weights.shape[1], self.basis.dtype) == self.basis.shape[1]
        return combine(self.basis, self.weights, self.basis if same_width else None)


def randomized_svd(
    matrix: Block, k: int, n_oversamples: int, n_iter: int, random_state: np.random.RandomState
) -> tuple[Factored, Array, Factored] | None:
    """Halko, Martinsson and Tropp's range finder.

    Its result depends only on the subspace that the draws grow into, so the basis is kept
    independent by the cheapest means. Returns U, the singular values and V; or None, with the
    draws put back, if the spectrum is too wide for those means.
    """
    n_short, width = min(matrix.shape), k + n_oversamples
    if width > n_short or not has_moderate_entries(matrix.by_document):
        return None
    rng, state = np.random.default_rng(0), random_state.get_state()
    # The draws come from one stream and take as long as the transpose, so the two go side by side.
    tasks: list[Callable[[], Any]] = [
        lambda: matrix.by_term,
        lambda: pad(random_state.normal(size=(n_short, width)), matrix.dtype),
    ]
    by_term, short = parallel_map(
        lambda task: task(), tasks, None if n_short * width > _FEW_DRAWS else 1
    )
    flipped = matrix.shape[0] < matrix.shape[1]
    tall, wide = (by_term, matrix.by_document) if flipped else (matrix.by_document, by_term)

    long = tall.multiply(short)
    for _ in range(n_iter):
        wide.multiply(long, short)
        orthonormalize(short, (n_short, width), rng, roughly=True)
        tall.multiply(short, long)
    orthonormalize(long, (tall.shape[0], width), rng)
    wide.multiply(long, short)
    squares, rotation = np.linalg.eigh(project(short, short)[:width, :width])
    squares, rotation = squares[::-1][:k], rotation[:, ::-1][:, :k]
    if not squares[-1] > squares[0] * np.sqrt(np.finfo(matrix.dtype).eps):
        random_state.set_state(state)
        return None
    values = np.sqrt(squares)
    on_long, on_short = Factored(long, rotation), Factored(short, rotation / values)
    return (on_short, values, on_long) if flipped else (on_long, values, on_short)
