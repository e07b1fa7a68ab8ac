import numpy as np
from numpy.testing import assert_allclose
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import normalize

from emofast.emotion.word_vectors import kernel_ridge


def test_kernel_ridge_is_scikit_learns_with_a_gaussian_kernel():
    """On unit vectors, exp(3 (x . y - 1)) is exp(-1.5 |x - y|^2)."""
    random = np.random.default_rng(0)
    vectors, targets = normalize(random.normal(size=(50, 6))), random.normal(size=(20, 3))
    peer = KernelRidge(alpha=0.5, kernel="rbf", gamma=1.5).fit(vectors[:20], targets)
    assert_allclose(kernel_ridge(vectors, vectors[:20], targets, 0.5), peer.predict(vectors))
