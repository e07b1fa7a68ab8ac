"""Linear algebra on tall, padded blocks of vectors. A basis is one block or a stack of them."""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from emofast._kernels import kernels
from emofast._kernels.arrays import Array
from emofast._kernels.layout import TILE_ROWS, RowRange, dense_blocks, tapering_shares, zero_factor
from emofast._kernels.pool import parallel_calls, parallel_map

# Scaling a block by more than the root of this would show in its orthogonality.
_WELL_CONDITIONED = 1e-2
_MOST_PASSES = 8  # three make any block orthonormal, unless it loses directions
_DENSE_ADVANTAGE = 8  # dense multiplications that take as long as one with a sparse entry


def sum_in_pieces(array: Array, function: Callable[[Array], Any]) -> Array:
    """The sum of a function over runs of rows that fit the cache, in float64."""
    blocks = dense_blocks(len(array), 4 * array[:1].size or 1)
    pieces = parallel_map(lambda rows: function(array[slice(*rows)]), blocks)
    return np.asarray(np.sum(pieces, axis=0, dtype=np.float64))


def column_sums(factor: Array) -> Array:
    return sum_in_pieces(factor, lambda part: np.einsum("ij->j", part, dtype=np.float64))


def _stacked(basis: Array) -> Array:
    return basis if basis.ndim == 3 else basis[np.newaxis]


@lru_cache(256)
def _blocks(n_rows: int, depth: int, width: int) -> list[RowRange]:
    """Ranges of rows for a product of a basis of `depth` columns with `width` others."""
    shares = tapering_shares(n_rows * depth * width // _DENSE_ADVANTAGE, depth * width)
    edges = np.unique(np.ceil(shares * (n_rows // TILE_ROWS)).astype(int)) * TILE_ROWS
    return list(pairwise(edges.tolist()))


def project(basis: Array, block: Array) -> Array:
    """basis' block, in float64."""
    stack, width = _stacked(basis), block.shape[1]
    depth = len(stack) * stack.shape[2]
    blocks = _blocks(len(block), depth, width)
    partial = np.zeros((len(blocks), depth, width), block.dtype)
    calls = [(stack, block, partial[i], *rows) for i, rows in enumerate(blocks)]
    parallel_calls(kernels.project, calls)
    return np.asarray(partial.sum(axis=0, dtype=np.float64))


def combine(basis: Array, weights: Array, out: Array | None = None, add: bool = False) -> Array:
    """basis @ weights, written or added to `out`, which may be a block of the basis."""
    stack = _stacked(basis)
    result = zero_factor(stack.shape[1], weights.shape[1], basis.dtype) if out is None else out
    padded = np.zeros((len(stack) * stack.shape[2], result.shape[1]), basis.dtype)
    padded[: len(weights), : weights.shape[1]] = weights
    blocks = _blocks(stack.shape[1], *padded.shape)
    parallel_calls(kernels.combine, [(stack, padded, add, result, *rows) for rows in blocks])
    return result


def remove(basis: Array, block: Array) -> Array:
    """Take the basis's directions out of the block, and return how much of each there was."""
    overlap = project(basis, block)
    combine(basis, -overlap, block, add=True)
    return overlap


def gram_schmidt(block: Array, k: int) -> Array:
    """Make k nearly orthogonal columns orthonormal, in place, each against those before it."""
    return combine(block, np.linalg.inv(np.linalg.cholesky(project(block, block)[:k, :k]).T), block)


def orthonormalize(
    block: Array,
    shape: tuple[int, int],
    rng: np.random.Generator,
    basis: Array | None = None,
    scale: float = 0.0,
    roughly: bool = False,
) -> Array:
    """Make the block's columns orthonormal in place, and return R such that before = after @ R.

    Each pass divides by the root of the Gram matrix (Stathopoulos and Wu's SVQB). A direction that
    is mere rounding beside `scale` gives way to a random one, so the block keeps its full rank. It
    also stays orthogonal to `basis`, as it must be to begin with. With `roughly`, half of the
    digits are enough.
    """
    n_rows, width = shape
    epsilon = float(np.finfo(block.dtype).eps)
    factor = np.eye(width)
    for _ in range(_MOST_PASSES):
        squares, directions = np.linalg.eigh(project(block, block)[:width, :width])
        lost = np.maximum(squares, squares[-1] * epsilon) <= (8 * epsilon * scale) ** 2
        lengths = np.sqrt(np.where(lost, 1, np.maximum(squares, squares[-1] * epsilon)))
        combine(block, directions / lengths, block)
        factor = np.where(lost, 0, lengths)[:, np.newaxis] * directions.T @ factor
        if lost.any():
            noise = rng.standard_normal((n_rows, lost.sum()))
            block[:n_rows, np.flatnonzero(lost)] = noise / np.sqrt(n_rows)
        elif squares[0] > (np.sqrt(epsilon) if roughly else _WELL_CONDITIONED) * squares[-1]:
            break
        if basis is not None:
            remove(basis, block)
        scale = np.sqrt(epsilon) / epsilon / 8  # from now on, lost is below the root of epsilon
    return factor
