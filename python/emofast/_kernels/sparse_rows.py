"""A sparse matrix as kernels want it: CSR, padded to whole tiles, and cut into blocks of rows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np

from emofast._kernels import kernels
from emofast._kernels.arrays import Array, Csr, Ids, Offsets
from emofast._kernels.layout import TILE_ROWS, RowRange, round_up, tapering_shares, zero_factor
from emofast._kernels.pool import parallel_calls, parallel_map

Result = TypeVar("Result")

# About half a millisecond: long beside the cost of a task, short beside a pass.
_BLOCK_WORK = 1 << 23
_LEAST_PART = 1 << 17  # entries; fewer are not worth a thread
_MANY_READS = 8  # per row of a factor; with fewer, fetching all of it first does not pay
_MOST_PARTS = 8  # each holds an array as long as a row


def _even_shares(count: int) -> Array:
    return np.arange(count + 1) / max(count, 1)


@dataclass(frozen=True)
class SparseRows:
    """Valid CSR arrays with no duplicate entries. They may be the caller's, and are only read."""

    csr: Csr
    shape: tuple[int, int]
    _kernel_blocks: dict[int, list[RowRange]] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, indptr: Array, indices: Ids, data: Array, n_columns: int) -> "SparseRows":
        n_rows = len(indptr) - 1
        padded = np.full(round_up(n_rows, TILE_ROWS) + 1, indptr[-1], np.int64)
        padded[: n_rows + 1] = indptr
        return cls(Csr(padded, indices, data), (n_rows, n_columns))

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.csr.data.dtype

    def with_data(self, data: Array) -> "SparseRows":
        return SparseRows(self.csr._replace(data=data), self.shape)

    def slice(self, begin: int, end: int) -> "SparseRows":
        """A range of rows, as a matrix."""
        indptr, indices, data = self.csr
        first, last = indptr[begin], indptr[end]
        entries = indices[first:last], data[first:last]
        return SparseRows.of(indptr[begin : end + 1] - first, *entries, self.shape[1])

    def _cost(self, row_cost: int) -> int:
        return len(self.csr.indices) + row_cost * (len(self.csr.indptr) - 1)

    def _cut(self, row_cost: int, shares: Array) -> list[RowRange]:
        """Blocks that end at these shares of the cost. No number of threads changes them."""
        n_rows = len(self.csr.indptr) - 1
        if len(shares) <= 2:
            return [(0, n_rows)]
        cost = self.csr.indptr[::TILE_ROWS] + row_cost * np.arange(0, n_rows + 1, TILE_ROWS)
        edges = cost.searchsorted(shares * cost[-1]) * TILE_ROWS
        return [(begin, end) for begin, end in pairwise(edges.tolist()) if begin < end]

    def blocks(self, width: int = 0) -> list[RowRange]:
        """Blocks for `map`, in a pass against a dense factor of this width."""
        row_cost = 2 + width // 8
        count = self._cost(row_cost) * max(width, 32) // _BLOCK_WORK
        return self._cut(row_cost, _even_shares(count))

    def kernel_blocks(self, width: int) -> list[RowRange]:
        """Blocks for `parallel_calls`, in such a pass. The dearest come first."""
        if width not in self._kernel_blocks:
            row_cost, indptr = 4 + width // 4, self.csr.indptr
            blocks = self._cut(
                row_cost, tapering_shares(self._cost(row_cost) * width, width * width)
            )
            blocks.sort(key=lambda rows: np.subtract(*(indptr[i] + row_cost * i for i in rows)))
            self._kernel_blocks[width] = blocks
        return self._kernel_blocks[width]

    def parts(self) -> list[RowRange]:
        """A few blocks, for a pass in which each keeps its own sums per column."""
        entries = max(8 * self.shape[1], _LEAST_PART)
        count = min(self._cost(1) // entries // 2 * 2, _MOST_PARTS)
        return self._cut(1, _even_shares(count))

    def map(self, function: Callable[[int, int], Result], width: int = 0) -> list[Result]:
        return parallel_map(lambda block: function(*block), self.blocks(width))

    def run(
        self, kernel: Callable[..., Any], calls: list[tuple[Any, ...]], dense: Array
    ) -> list[Any]:
        """Make the calls of a pass, in which each entry picks a row of `dense`."""
        reused = len(self.csr.indices) >= _MANY_READS * len(dense)
        return parallel_calls(kernel, calls, dense if reused else None)

    def multiply(self, dense: Array, out: Array | None = None) -> Array:
        """This matrix times a padded one."""
        width = dense.shape[1]
        product = zero_factor(self.shape[0], width, dense.dtype) if out is None else out
        calls = [(self.csr, dense, product, *rows) for rows in self.kernel_blocks(width)]
        self.run(kernels.multiply, calls, dense)
        return product

    def count_columns(self) -> Offsets:
        """The entries per column: a row of counts for each of `parts`."""
        indptr, indices, _ = self.csr
        parts = self.parts()
        counts = np.zeros((len(parts), self.shape[1]), np.int64)

        def count(part: int) -> None:
            begin, end = parts[part]
            kernels.count_columns(indices[indptr[begin] : indptr[end]], counts[part])

        parallel_map(count, range(len(parts)))
        return counts

    def transposed(self) -> "SparseRows":
        parts, counts = self.parts(), self.count_columns()
        indptr = np.concatenate([[0], counts.sum(axis=0).cumsum()])
        cursors = list(accumulate(counts[:-1], initial=indptr[:-1].copy()))
        indices, data = np.empty_like(self.csr.indices), np.empty_like(self.csr.data)
        calls = [(self.csr, cursors[i], indices, data, *rows) for i, rows in enumerate(parts)]
        parallel_calls(kernels.scatter_rows, calls)
        return SparseRows.of(indptr, indices, data, self.shape[0])
