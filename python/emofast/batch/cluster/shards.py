"""Texts and row blocks that stay on the workers, as the solvers' `Shards` and `RowBlocks`."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import getitem
from typing import Any, TypeVar

import numpy as np
from distributed import Client
from scipy import sparse

from emofast._kernels.arrays import Array
from emofast._kernels.pool import threads
from emofast._kernels.sparse_rows import SparseRows
from emofast._kernels.validation import rows_of
from emofast.batch.cluster.tasks import (
    Homes,
    Parcel,
    Task,
    add_up,
    for_kernels,
    holders_of,
    map_at,
    send,
)
from emofast.decomposition.row_blocks import Block
from emofast.emotion.fitting.shards import Column
from emofast.emotion.fitting.terms import sum_per_term

Result = TypeVar("Result")


@dataclass(frozen=True)
class ClusterShards:
    """Runs of texts, each the result of a task."""

    client: Client
    texts: list[Task]

    def total(self, function: Callable[..., Result], *arguments: Any) -> Result:
        result: Result = add_up(self.client, *self._map(_call, function, arguments))
        return result

    def corpus(self, function: Callable[..., Block], *arguments: Any) -> "ClusterBlocks":
        return ClusterBlocks(self.client, *self._map(_build, function, arguments))

    def extended(self, texts: list[str]) -> "ClusterShards":
        last = self.client.submit(_unpack, send(self.client, texts), pure=False)
        last.result()  # so that it has a home
        return ClusterShards(self.client, [*self.texts, last])

    def _map(
        self, task: Callable[..., Any], function: object, arguments: Any
    ) -> tuple[Homes, list[Task]]:
        calls = [send(self.client, function, *arguments)] * len(self.texts)
        homes = holders_of(self.client, self.texts)
        return homes, map_at(self.client, homes, task, self.texts, calls)


@dataclass(frozen=True)
class _Matrix:
    """The part of a block that never changes."""

    by_document: SparseRows
    by_term: SparseRows

    def __sizeof__(self) -> int:  # by which a worker decides what to spill
        return sum(array.nbytes for array in (*self.by_document.csr, *self.by_term.csr))

    def block(self, documents: Array | None) -> Block:
        block = Block(self.by_document)
        block.by_term = self.by_term
        if documents is not None:
            block.documents = for_kernels(documents)
        return block


class ClusterBlocks:
    """Row blocks, each a matrix and, apart from it, its documents' factor.

    No task changes its input: it returns a new factor. So Dask can compute again whatever a lost
    worker held, and may run a task twice.
    """

    def __init__(self, client: Client, homes: Homes, built: list[Task]) -> None:
        self._client = client
        self._matrices, self._documents, sizes = (_pick(client, homes, built, i) for i in range(3))
        built.clear()
        found = client.gather(sizes)
        self.shape = sum(rows for (rows, _), _ in found), found[0][0][1]
        self.dtype: np.dtype[Any] = found[0][1]
        self._per_term: Array | None = None

    def total(self, function: Callable[..., Result], *arguments: Any) -> Result:
        client, matrices = self._client, self._matrices
        # A solver that has asked for X'W will ask after each update. Summing it while the block is
        # at hand saves a pass over the workers' disks.
        calls = [send(client, self._per_term is not None, function, *arguments)] * len(matrices)
        homes = holders_of(client, matrices)
        steps = map_at(client, homes, _step, matrices, self._documents, calls)
        sums, documents = _pick(client, homes, steps, 0), _pick(client, homes, steps, 1)
        steps.clear()
        result: Result
        result, changed, self._per_term = add_up(client, homes, sums)
        self._documents = [
            new if is_new else old
            for new, old, is_new in zip(documents, self._documents, changed, strict=True)
        ]
        return result

    def term_side(self) -> tuple[SparseRows, Array]:
        if self._per_term is None:
            self._per_term = self.total(sum_per_term)
        identity = sparse.eye_array(self.shape[1], dtype=self.dtype, format="csr")
        return rows_of(identity), self._per_term


def _pick(client: Client, homes: Homes, tuples: list[Task], index: int) -> list[Task]:
    return map_at(client, homes, getitem, tuples, [index] * len(tuples), priority=1)


def _unpack(parcel: Parcel) -> Any:
    return parcel.contents[0]


def _call(texts: Column, call: Parcel) -> Any:
    function, *arguments = call.contents
    with threads(1):  # Dask runs a task on each of a worker's threads
        return function(texts, *arguments)


def _build(texts: Column, call: Parcel) -> tuple[_Matrix, Array | None, tuple[Any, ...]]:
    block = _call(texts, call)
    with threads(1):
        matrix = _Matrix(block.by_document, block.by_term)
    return matrix, getattr(block, "documents", None), (block.shape, block.dtype)


def _step(matrix: _Matrix, before: Array | None, call: Parcel) -> tuple[Any, Array | None]:
    """What is to be added up, and the documents' factor if the function changed it."""
    wants_per_term, function, *arguments = call.contents
    block = matrix.block(before)
    with threads(1):
        result = function(block, *arguments)
        per_term = sum_per_term(block) if wants_per_term else None
    after = getattr(block, "documents", None)
    changed = after is not None and (before is None or not np.array_equal(before, after))
    return (result, [changed], per_term), after if changed else None
