"""Each back end's matrix kernels against the same formulas."""

import platform
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from emofast._kernels.layout import pad
from emofast._kernels.sparse_rows import SparseRows

ROWS, COLUMNS = 192, 70
BLOCK = 64, 192
INSIDE = slice(*BLOCK)


@dataclass
class Problem:
    dense: np.ndarray
    own: np.ndarray
    other: np.ndarray
    k: int

    @property
    def x(self):
        matrix = sparse.csr_array(self.dense)
        return SparseRows.of(matrix.indptr, matrix.indices, matrix.data, COLUMNS).csr

    @property
    def gram(self):
        return self.other.T @ self.other

    def exact(self):
        parts = self.dense[INSIDE], self.own[INSIDE], self.other[:COLUMNS]
        return [part.astype(float) for part in parts]

    def zero_gram(self):
        return np.zeros_like(self.gram)

    def assert_close(self, actual, expected):
        tolerance = 300 * np.finfo(self.own.dtype).eps
        assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())


@pytest.fixture(params=[np.float32, np.float64])
def dtype(request):
    return request.param


@pytest.fixture(params=[1, 7, 10, 16, 21, 48, 64, 100, 130])
def problem(request, dtype):
    """Rows from empty to full, and factors with zeros in them."""
    k, rng = request.param, np.random.default_rng(request.param)
    density = rng.choice([0, 0.05, 0.3, 1], (ROWS, 1))
    dense = rng.random((ROWS, COLUMNS)) * (rng.random((ROWS, COLUMNS)) < density)
    own, other = (rng.random((n, k)) * (rng.random((n, k)) < 0.7) / k**0.5 for n in (ROWS, COLUMNS))
    return Problem(dense.astype(dtype), pad(own, dtype), pad(other, dtype), k)


def test_multiply(kernels, problem):
    x, _, other = problem.exact()
    out = np.full_like(problem.own, 7)
    kernels.multiply(problem.x, problem.other, out, *BLOCK)
    problem.assert_close(out[INSIDE], x @ other)
    assert (out[: BLOCK[0]] == 7).all()


@pytest.mark.parametrize("l1", [0.0, 0.25])
def test_update_mu(kernels, problem, l1):
    x, own, other = problem.exact()
    below = own @ other.T @ other + l1
    expected = own * (x @ other) / np.where(below == 0, np.finfo(np.float32).eps, below)
    gram = problem.zero_gram()
    kernels.update_mu(problem.x, problem.own, problem.other, problem.gram, l1, gram, *BLOCK)
    problem.assert_close(problem.own[INSIDE], expected)
    problem.assert_close(np.triu(gram), np.triu(expected.T @ expected))


@pytest.mark.parametrize(("shuffle", "sweeps", "l1"), [(False, 1, 0.0), (True, 2, 0.25)])
def test_update_cd(kernels, problem, shuffle, sweeps, l1):
    problem.other[:, 1:2] = 0  # a component with no curvature
    x, own, other = problem.exact()
    order = np.random.default_rng(0).permutation(problem.k) if shuffle else np.arange(problem.k)
    curvatures, targets, violation = other.T @ other, x @ other - l1, 0
    for t in np.tile(order, sweeps):
        gradient = own @ curvatures[t] - targets[:, t]
        violation += np.abs(np.where(own[:, t] == 0, np.minimum(gradient, 0), gradient)).sum()
        if curvatures[t, t]:
            own[:, t] = np.maximum(own[:, t] - gradient / curvatures[t, t], 0)

    gram = problem.zero_gram()
    operands = problem.x, problem.own, problem.other, problem.gram, l1, order.astype(np.int32)
    problem.assert_close(kernels.update_cd(*operands, sweeps, gram, *BLOCK), violation)
    problem.assert_close(problem.own[INSIDE], own)
    problem.assert_close(np.triu(gram), np.triu(own.T @ own))


@pytest.mark.parametrize(("weighted", "remembers"), [(False, False), (False, True), (True, True)])
def test_update_online(kernels, problem, dtype, weighted, remembers):
    x, own, other = problem.exact()
    rng = np.random.default_rng(0)
    gains, *history = rng.uniform(1, 2, (3, *problem.own.shape)).astype(dtype)
    history = np.array(history)[: 2 * remembers]
    shifts = rng.integers(0, 2, own.shape[1]).astype(dtype)
    is_product = remembers and not weighted
    gained = (x @ other if is_product else gains[INSIDE]) * (1 if weighted else own)
    below = own @ other.T @ other + shifts
    sides = np.array([gained, np.where(below == 0, np.finfo(np.float32).eps, below)])
    sides += 0.5 * history[:, INSIDE] if remembers else 0
    expected = np.where(sides[0] < 1e-3 * sides[1], 0, sides[0] / sides[1])

    gram, sums = problem.zero_gram(), np.zeros(3)
    rows = problem.x if is_product else problem.x._replace(indptr=np.zeros(1, np.int64))
    operands = (
        rows,
        problem.own,
        problem.other if is_product else gains,
        weighted,
        problem.gram,
        shifts,
        1e-3,
        0.5,
        history,
    )
    kernels.update_online(*operands, gram, sums, *BLOCK)
    problem.assert_close(problem.own[INSIDE], expected)
    problem.assert_close(np.triu(gram), np.triu(expected.T @ expected))
    for found, parts in zip(sums, [gained, (expected - own) ** 2, expected**2], strict=True):
        problem.assert_close(found, parts.sum())
    if remembers:
        problem.assert_close(history[:, INSIDE], sides)


def update_kl(kernels, problem, scale, divisor, l2=0.0, least_value=0.0, block=BLOCK):
    totals = np.zeros(len(scale))
    operands = problem.x, problem.own, problem.other, scale, divisor, l2, 1e-7, least_value
    kernels.update_kl(*operands, problem.own, totals, *block)
    return totals


@pytest.mark.parametrize(("l2", "least_value"), [(0.0, 0.0), (0.5, 0.01)])
def test_update_kl(kernels, problem, dtype, l2, least_value):
    x, own, other = problem.exact()
    scale, divisor = np.random.default_rng(0).uniform(1, 2, (2, own.shape[1])).astype(dtype)
    w = own * scale
    expected = w * (x / np.maximum(w @ other.T, 1e-7) @ other) / (divisor + l2 * w)
    expected[expected < least_value] = 0
    totals = update_kl(kernels, problem, scale, divisor, l2, least_value)
    problem.assert_close(problem.own[INSIDE], expected)
    problem.assert_close(totals, expected.sum(axis=0))


@pytest.mark.parametrize("logarithm", [False, True])
def test_sum_fit(kernels, problem, logarithm):
    x, own, other = problem.exact()
    fitted = np.maximum(own @ other.T, 1e-30)
    actual = kernels.sum_fit(problem.x, problem.own, problem.other, logarithm, 1e-30, *BLOCK)
    problem.assert_close(actual, (x * (np.log(fitted) if logarithm else fitted)).sum())


@pytest.fixture(params=[8, 16])
def basis(request, dtype):
    return np.random.default_rng(1).standard_normal((3, ROWS, request.param)).astype(dtype)


def test_project(kernels, problem, basis):
    out = np.ones((np.hstack(basis).shape[1], problem.own.shape[1]), basis.dtype)
    kernels.project(basis, problem.own, out, *BLOCK)
    problem.assert_close(out, 1 + np.hstack(basis)[INSIDE].T @ problem.exact()[1])


@pytest.mark.parametrize("add", [False, True])
def test_combine(kernels, problem, basis, add):
    weights = problem.other[: np.hstack(basis).shape[1]]
    expected = np.hstack(basis)[INSIDE].astype(float) @ weights + add * problem.own[INSIDE]
    kernels.combine(basis, weights, add, problem.own, *BLOCK)
    problem.assert_close(problem.own[INSIDE], expected)


def test_combine_may_write_over_its_basis(kernels, basis):
    weights = np.ones((3 * basis.shape[2], basis.shape[2]), basis.dtype)
    expected = np.hstack(basis) @ weights
    kernels.combine(basis, weights, False, basis[1], 0, ROWS)
    assert_allclose(basis[1], expected, atol=1e-4)


def update(kernels, problem, solver):
    operands = problem.x, problem.own, problem.other, problem.gram, 0.0
    no_gram, ones = problem.zero_gram()[:0], np.ones_like(problem.own[0])
    if solver == "mu":
        kernels.update_mu(*operands, no_gram, 0, ROWS)
    elif solver == "cd":
        kernels.update_cd(*operands, np.arange(problem.k, dtype=np.int32), 1, no_gram, 0, ROWS)
    else:
        update_kl(kernels, problem, ones, ones, block=(0, ROWS))
    return problem.own


@pytest.mark.parametrize("solver", ["mu", "cd", "kl"])
def test_a_row_gets_the_same_bits_wherever_it_stands(kernels, problem, solver):
    order = np.random.default_rng(2).permutation(ROWS)
    moved = Problem(problem.dense[order], problem.own[order], problem.other, problem.k)
    assert_array_equal(update(kernels, moved, solver), update(kernels, problem, solver)[order])


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="only x86 flushes them")
def test_denormals_are_zero_inside_a_kernel_and_nowhere_else(kernels, dtype):
    tiny = np.finfo(dtype).tiny / 4
    own, other = pad(np.tile([1, tiny], (ROWS, 1)), dtype), pad(np.ones((COLUMNS, 2)), dtype)
    updated = update(kernels, Problem(np.ones((ROWS, COLUMNS), dtype), own, other, 2), "kl")
    assert (tiny * dtype(2)).tobytes() != dtype(0).tobytes()
    assert updated[:, 0].all()
    assert not updated[:, 1].any()


@pytest.mark.parametrize("ratio", [0.0, 0.25, 0.75, 1.0, 3.0, 2.0**30])
def test_update_mu_underflows_as_gradually_as_numpy(kernels, dtype, ratio):
    least, normal = np.finfo(dtype).smallest_subnormal, np.finfo(dtype).tiny
    small = np.array([-0.0, least, 5 * least, normal / 2, normal, 3 * normal, 2.0**-100], dtype)
    own, other = pad(np.tile(np.r_[1, small], (ROWS, 1)), dtype), pad(np.ones((COLUMNS, 8)), dtype)
    dense = np.full((ROWS, COLUMNS), ratio, dtype)
    updated = update(kernels, Problem(dense, own, other, 8), "mu")
    assert_array_equal(updated[0, 1:], small * dtype(ratio))
