"""The vectors of the built-in table's words, and spreading what is known of some to the rest."""

from pathlib import Path

import numpy as np
from scipy import linalg

from emofast._kernels.arrays import Array

VECTORS_PATH = Path(__file__).with_name("vectors.npz")

_SHARPNESS = 3.0  # a word at a right angle then counts a twentieth as much as the word itself
_BLOCKS = 64  # the similarities of all the words at once would take gigabytes


def read_word_vectors() -> tuple[Array, Array]:
    """Entries of the built-in table, commonest first, and their vectors."""
    with np.load(VECTORS_PATH) as stored:
        return stored["ids"], stored["vectors"].astype(np.float32)


def kernel_ridge(vectors: Array, known: Array, targets: Array, ridge: float) -> Array:
    """Predict `targets`, a row for each of the unit vectors `known`, for all of `vectors`."""

    def similarity(block: Array) -> Array:
        return np.asarray(np.exp(_SHARPNESS * (block @ known.T - 1)))

    kernel = similarity(known)
    kernel[np.diag_indices_from(kernel)] += ridge
    weights = linalg.cho_solve(linalg.cho_factor(kernel, overwrite_a=True), targets)
    blocks = np.array_split(vectors, _BLOCKS)
    return np.concatenate([similarity(block) @ weights for block in blocks])
