import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from emofast.emotion.heads.rows import ordered_product


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("n_rows", [1, 2, 7])
def test_a_product_does_not_depend_on_the_rows_and_columns_beside_it(n_rows, order):
    random = np.random.default_rng(0)
    left = np.asarray(random.normal(size=(n_rows, 384)), np.float32, order)
    right = np.asarray(random.normal(size=(384, 40)), np.float32, order)
    whole = ordered_product(left, right)
    assert_allclose(whole, left @ right, atol=1e-4)
    for width in 1, 2, 3, 17:
        assert_array_equal(ordered_product(left, right[:, :width]), whole[:, :width])
        assert_array_equal(ordered_product(left[:1], right[:, :width]), whole[:1, :width])
