"""Each back end's kernels for counting, checking, transposing and weighting."""

from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, special

from emofast._kernels.arrays import Csr


def random_counts(dtype):
    """Small and large counts, and fractions if the type has them. Some rows are empty."""
    rng = np.random.default_rng(0)
    values = rng.choice([0, 0, 0, 1, 1, 2, 2.5, 63, 64, 1000], (40, 30))
    matrix = sparse.csr_array((values * (rng.random((40, 1)) < 0.8)).astype(dtype))
    return matrix, Csr(matrix.indptr.astype(np.int64), matrix.indices, matrix.data)


@pytest.mark.parametrize("n_terms", [0, 1, 200, 256, 257, 70_000])
def test_count_terms(kernels, n_terms):
    rng = np.random.default_rng(n_terms)
    ends = np.cumsum([0, 1, 2, 16, 17, 0, 130, 250, 3000, 33, 0])
    ids = rng.integers(0, 900, ends[-1], np.int32)
    term_of = rng.integers(-1, n_terms, 900, np.int32)
    row_ends, terms, counts = np.empty_like(ends), np.empty_like(ids), np.empty_like(ids)
    stored = kernels.count_terms(ids, ends, term_of, n_terms, row_ends, terms, counts)

    rows = [np.unique_counts(np.sort(row[row >= 0])) for row in np.split(term_of[ids], ends[:-1])]
    assert_array_equal(row_ends, np.cumsum([len(row.values) for row in rows]))
    assert_array_equal(terms[:stored], np.concatenate([row.values for row in rows]))
    assert_array_equal(counts[:stored], np.concatenate([row.counts for row in rows]))


@pytest.mark.parametrize("n_columns", [1, 3, 700, 2**20, 2**31 - 2])
def test_sum_signs(kernels, n_columns):
    rng = np.random.default_rng(n_columns)
    ends = np.cumsum([0, 1, 2, 16, 17, 0, 90, 130, 250, 3000, 33, 0])
    columns = rng.choice(np.append(rng.integers(0, n_columns, 200), [0, n_columns - 1]), ends[-1])
    signs = rng.choice([1, 1, -1, 0], ends[-1])
    keys = np.where(signs, 2 * columns + (signs < 0), -1).astype(np.int32)
    row_ends, found, sums = np.empty_like(ends), np.empty_like(keys), np.empty_like(keys)
    stored = kernels.sum_signs(keys, ends, n_columns, row_ends, found, sums)

    rows, kept = np.arange(len(ends)).repeat(np.diff(ends, prepend=0)), signs != 0
    entries = signs[kept], (rows[kept], columns[kept])
    expected = sparse.csr_array(entries, (len(ends), n_columns))
    assert_array_equal(row_ends, expected.indptr[1:])
    assert_array_equal(found[:stored], expected.indices)
    assert_array_equal(sums[:stored], expected.data)


@given(st.lists(st.lists(st.integers(0, 9), max_size=4)), st.sampled_from([0, 0, 0, -1, 1]))
def test_inspect_rows(kernels, rows, shift):
    indptr = np.cumsum([0, 2, *map(len, rows)])
    indices = np.array([99, 99, *chain(*rows)], np.int32) + shift
    outside = any(not 0 <= index < 10 for index in indices[2:])
    expected = 2 if outside else any(len(set(row)) < len(row) for row in rows)
    assert kernels.inspect_rows(indptr, indices, 10, 1, len(rows) + 1) == expected


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_counting_and_scattering_give_the_transpose(kernels, dtype):
    matrix, x = random_counts(dtype)
    expected, counts = matrix.tocsc(), np.zeros(30, np.int64)
    kernels.count_columns(x.indices, counts)
    assert_array_equal(counts, np.diff(expected.indptr))

    cursors, indices, data = counts.cumsum() - counts, 0 * x.indices, 0 * x.data
    for block in (0, 13), (13, 40):
        kernels.scatter_rows(x, cursors, indices, data, *block)
    assert_array_equal(indices, expected.indices)
    assert_array_equal(data, expected.data)


@pytest.mark.parametrize("dtype", [np.int64, np.float32, np.float64])
def test_sum_entropy(kernels, dtype):
    matrix, x = random_counts(dtype)
    x.data[::7] = 0
    sums, counts = np.ones((30, 2)), matrix.toarray()[5:].astype(float)
    kernels.sum_entropy(x, sums, 5, 40)
    assert_allclose(sums.T - 1, [counts.sum(0), special.xlogy(counts, counts).sum(0)], 1e-12)


def test_weigh_rows_without_weights(kernels):
    matrix, x = random_counts(np.float64)
    out = np.empty(matrix.nnz)
    kernels.weigh_rows(x, 0, np.empty(0), 1, out, 0, 40)
    assert_allclose(out, x.data / matrix.sum(axis=1).repeat(np.diff(x.indptr)))


@pytest.mark.parametrize("norm", [0, 1, 2])
@pytest.mark.parametrize("local", [0, 1, 2])
@pytest.mark.parametrize("dtype", [np.int64, np.float32, np.float64])
def test_weigh_rows(kernels, dtype, local, norm):
    matrix, x = random_counts(dtype)
    per_term = np.linspace(-1, 2, 30, dtype=np.float64 if dtype is np.int64 else dtype)
    out = np.empty(matrix.nnz, per_term.dtype)
    kernels.weigh_rows(x, local, per_term, norm, out, 0, 40)

    counts = x.data.astype(float)
    weights = [counts, 1 + np.log(counts), np.log2(1 + counts)][local] * per_term[x.indices]
    rows = [row for row in np.split(weights, x.indptr[1:-1]) if len(row)]
    expected = np.concatenate([row / (np.linalg.norm(row, norm) if norm else 1) for row in rows])
    assert_allclose(out, expected, 8 * np.finfo(out.dtype).eps)
