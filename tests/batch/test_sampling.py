import numpy as np
import pyarrow as pa
from scipy.stats import chisquare

from emofast.batch.sampling import sample


def draw(rows, size, seed, batch=7):
    numbers = pa.array(range(rows))
    batches = (numbers[start : start + batch] for start in range(0, rows, batch))
    return pa.chunked_array(sample(batches, size, seed), pa.int64()).to_pylist()


def test_a_sample_has_its_size_and_order_and_depends_on_the_seed_alone():
    drawn = draw(1000, 30, 1)
    assert (len(drawn), drawn) == (30, sorted(set(drawn)))
    assert drawn == draw(1000, 30, 1, batch=1000) != draw(1000, 30, 2)


def test_a_small_input_is_taken_whole():
    assert draw(20, 20, 0) == draw(20, 50, 0) == list(range(20))


def test_every_row_is_as_likely_as_any_other():
    counts = np.bincount([row for seed in range(300) for row in draw(50, 5, seed)], minlength=50)
    assert chisquare(counts).pvalue > 0.01
