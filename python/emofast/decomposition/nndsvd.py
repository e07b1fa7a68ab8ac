"""Boutsidis and Gallopoulos's start for NMF: the heavier sign of each pair of singular vectors."""

import numpy as np

from emofast._kernels.arrays import Array
from emofast._kernels.layout import RowRange, dense_blocks, zero_factor
from emofast._kernels.pool import parallel_map
from emofast.decomposition.dense_algebra import sum_in_pieces

_LEAST = 1e-6


def sign_squares(vectors: Array, k: int) -> Array:
    """The squared norms of each column's positive part, and of its negative part."""

    def squares(part: Array) -> list[Array]:
        halves = np.maximum(part, 0), np.minimum(part, 0)
        return [np.einsum("ij,ij->j", half, half)[:k] for half in halves]

    return sum_in_pieces(vectors, squares)


def signed_scales(left_squares: Array, values: Array, right_squares: Array) -> tuple[Array, Array]:
    """What to multiply each left and each right vector by, before dropping what is negative."""
    left, right = np.sqrt(left_squares), np.sqrt(right_squares)
    negative, columns = (left[0] * right[0] <= left[1] * right[1]).astype(int), range(len(values))
    left, right = left[negative, columns], right[negative, columns]
    size = (1 - 2 * negative) * np.sqrt(values * left * right)
    return size / np.where(left, left, 1), size / np.where(right, right, 1)


def nonnegative_part(vectors: Array, n_rows: int, scales: Array, fill: float) -> Array:
    """A padded factor of the scaled vectors, with `fill` where they are not clearly positive."""
    k = len(scales)
    factor = zero_factor(n_rows, k, vectors.dtype)
    scales = scales.astype(vectors.dtype)

    def keep(block: RowRange) -> None:
        part = vectors[slice(*block), :k] * scales
        part[:, 0] = np.abs(part[:, 0])  # the first pair has one sign, but for rounding
        factor[slice(*block), :k] = np.where(part < _LEAST, fill, part)

    parallel_map(keep, dense_blocks(n_rows, 8 * k))
    return factor
