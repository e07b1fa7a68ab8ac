import logging

import numpy as np
import pytest
from scipy import sparse

from emofast._kernels.blas import serial_blas


@pytest.fixture(scope="module")
def one_blas_thread():
    """The references are small, and BLAS's threads make them crawl on a busy machine."""
    with serial_blas():
        yield


@pytest.fixture(params=[np.float32, np.float64])
def dtype(request):
    return request.param


@pytest.fixture(scope="session")
def counts():
    """Makes a CSR matrix of word counts, drawn from a few topics."""

    def make(n_documents=150, n_terms=90, dtype=np.float64, *, topics=6, length=40, seed=0):
        rng = np.random.default_rng(seed)
        mixtures = rng.dirichlet(np.linspace(0.1, 0.5, topics), n_documents)
        words = rng.dirichlet(np.full(n_terms, 0.2), topics)
        return sparse.csr_matrix(rng.poisson(length * mixtures @ words).astype(dtype))

    return make


@pytest.fixture(scope="session")
def assert_close():
    """Equal in shape and type, and in value up to a share of the largest entry."""

    def check(found, expected, float32=2e-3, float64=1e-8):
        found, expected = np.asarray(found), np.asarray(expected)
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
        share = float32 if found.dtype == np.float32 else float64
        assert np.abs(found - expected).max() <= share * np.abs(expected).max()

    return check


@pytest.fixture
def log(caplog):
    caplog.set_level(logging.INFO, "emofast.accel")
    return caplog
