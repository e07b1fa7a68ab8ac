"""Positions past 2**31, in arrays whose untouched pages take no memory."""

import numpy as np
import pyarrow as pa
import pytest

import emofast
from emofast._kernels.layout import pad
from emofast._kernels.sparse_rows import SparseRows
from emofast.text.weight_formulas import Local, entropy_sums, weigh

# The first row straddles 2**31, and the others lie past it.
START = 2**31 - 1


def far_in(values):
    """An array that holds the values from position START on."""
    try:
        array = np.zeros(START + len(values), values.dtype)
    except MemoryError:
        pytest.skip("the system will not reserve that much address space")
    array[START:] = values
    return array


def test_texts_past_two_gigabytes_score_like_any_others():
    texts = ["We got the job!", "My dog passed away.", "I am furious"]
    near = pa.array(texts, pa.large_string())
    offsets = np.frombuffer(near.buffers()[1], np.int64) + START
    data = far_in(np.frombuffer("".join(texts).encode(), np.uint8))
    far = pa.LargeStringArray.from_buffers(3, pa.py_buffer(offsets), pa.py_buffer(data))
    scores = emofast.score(far)
    assert scores["emotion"].to_pylist() == ["joy", "sadness", "anger"]
    assert scores.equals(emofast.score(near))


def test_matrix_entries_past_two_billion_are_summed_weighed_and_multiplied():
    indices, counts = far_in(np.int32([0, 1, 1])), far_in(np.float32([3, 4, 5]))
    rows = SparseRows.of(START + np.array([0, 2, 3]), indices, counts, n_columns=2)
    assert entropy_sums(rows)[:, 0].tolist() == [3, 9]

    weigh(rows, Local.COUNT, np.ones(2), "l2", out=counts)
    product = rows.multiply(pad(np.float32([[1], [10]])))
    assert product[:2, 0] == pytest.approx([0.6 + 8, 10])
