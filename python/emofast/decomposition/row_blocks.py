"""What a solver sees of the document-term matrix."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np

from emofast._kernels.arrays import Array
from emofast._kernels.sparse_rows import SparseRows

Result = TypeVar("Result")


class RowBlocks(Protocol):
    """A source of row blocks. Only term-sized results leave it, so they may be on a cluster."""

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def dtype(self) -> np.dtype[Any]: ...

    def total(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """The sum of ``function(block, *arguments)`` over the blocks, each a `Block`.

        The result is a number, an array, a tuple of those, or None. The function may change or
        replace ``block.documents``, and changes nothing else.
        """

    def term_side(self) -> tuple[SparseRows, Array]:
        """A sparse and a dense matrix whose product is X' times the documents' factor."""


class Block:
    """Rows in memory, with their part of the documents' factor. Alone, it is a whole matrix."""

    documents: Array

    def __init__(self, by_document: SparseRows) -> None:
        self.by_document = by_document

    @cached_property
    def by_term(self) -> SparseRows:
        return self.by_document.transposed()

    @property
    def shape(self) -> tuple[int, int]:
        return self.by_document.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.by_document.dtype

    def total(self, function: Callable[..., Result], *arguments: Any) -> Result:
        return function(self, *arguments)

    def term_side(self) -> tuple[SparseRows, Array]:
        return self.by_term, self.documents
