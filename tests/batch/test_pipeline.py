import time
from itertools import count, islice

import pytest

from emofast.batch.pipeline import pipelined


def test_results_keep_their_order():
    def slower_first(number):
        time.sleep((20 - number) / 5000)
        return number

    assert list(pipelined(slower_first, range(20), 4, lambda _: 1)) == list(range(20))


@pytest.mark.parametrize(("weight", "most"), [(1, 14), (100, 10)])
def test_reading_waits_for_writing(weight, most):
    source = count()
    results = pipelined(str, source, 2, lambda _: weight)
    assert len(list(islice(results, 10))) == 10
    time.sleep(0.05)
    results.close()
    assert next(source) <= most


def test_an_error_in_reading_comes_after_the_results_before_it():
    results = pipelined(str, (1 // number for number in (1, 0)), 2, lambda _: 1)
    assert next(results) == "1"
    with pytest.raises(ZeroDivisionError):
        next(results)
