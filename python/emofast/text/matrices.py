"""Handing counts to scikit-learn."""

from typing import Any

import numpy as np
from scipy import sparse

from emofast._kernels.arrays import Csr
from emofast._kernels.sklearn_private import in_sklearn_flavour


def as_sklearn_matrix(counts: Csr, n_columns: int, dtype: Any = None) -> Any:
    """Sorted rows as the kind of matrix, with the type of indices, that a vectoriser returns."""
    indptr, indices, data = counts
    indptr = indptr.astype(np.int32) if indptr[-1] <= np.iinfo(np.int32).max else indptr
    shape = len(indptr) - 1, n_columns
    matrix = sparse.csr_matrix((data, indices, indptr), shape, dtype)  # which refuses float16
    matrix.has_canonical_format = True
    return in_sklearn_flavour(matrix)
