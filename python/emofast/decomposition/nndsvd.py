"""Boutsidis and Gallopoulos's start for NMF: the heavier sign of each pair of singular vectors."""

import numpy as np

from emofast._kernels.arrays import Array
from emofast._kernels.layout import TILE_ROWS, RowRange, dense_blocks
from emofast._kernels.pool import parallel_map
from emofast.decomposition.dense_algebra import sum_in_pieces

_LEAST = 1e-6  # scikit-learn takes a smaller entry for zero


def _by_tile(factor: Array) -> Array:
    """A view with a row per tile, since NumPy's loops are slow on short rows."""
    return factor.reshape(-1, TILE_ROWS * factor.shape[1])


def sign_squares(vectors: Array, k: int) -> Array:
    """The squared norms of each column's positive part, and of its negative part."""

    def squares(part: Array) -> list[Array]:
        halves = np.maximum(part, 0), np.minimum(part, 0)
        return [np.einsum("ij,ij->j", half, half) for half in halves]

    sums: Array = sum_in_pieces(_by_tile(vectors), squares).reshape(2, TILE_ROWS, -1).sum(axis=1)
    return sums[:, :k]


def signed_scales(left_squares: Array, values: Array, right_squares: Array) -> tuple[Array, Array]:
    """What to multiply each left and each right vector by, before dropping what is negative."""
    left, right = np.sqrt(left_squares), np.sqrt(right_squares)
    negative, columns = (left[0] * right[0] <= left[1] * right[1]).astype(int), range(len(values))
    left, right = left[negative, columns], right[negative, columns]
    size = (1 - 2 * negative) * np.sqrt(values * left * right)
    return size / np.where(left, left, 1), size / np.where(right, right, 1)


def nonnegative_part(vectors: Array, n_rows: int, scales: Array, fill: float) -> Array:
    """Scale padded vectors in place, and put `fill` where they are not clearly positive."""
    per_column = np.zeros((2, vectors.shape[1]), vectors.dtype)
    per_column[0, : len(scales)], per_column[1, : len(scales)] = scales, fill
    tile_scales, tile_fills = np.tile(per_column, TILE_ROWS)

    def keep(block: RowRange) -> None:
        rows = vectors[slice(*block)]
        part = _by_tile(rows)
        part *= tile_scales
        np.abs(rows[:, 0], out=rows[:, 0])  # the first pair has one sign, but for rounding
        small = part < _LEAST
        part *= ~small  # a choice by arithmetic, as the signs would defeat branch prediction
        part += small * tile_fills

    parallel_map(keep, dense_blocks(len(vectors), 8 * vectors.shape[1]))
    vectors[n_rows:] = 0
    return vectors
