"""The limits that the kernels' speeds are shares of."""

import timeit

import numpy as np

from emofast._kernels.pool import parallel_map, thread_count


def test_arithmetic(figure):
    a = np.ones((3000, 3000), np.float32)
    seconds = min(timeit.repeat(lambda: a @ a, number=1, repeat=5))
    figure("float32 matrix product", 2 * len(a) ** 3 / seconds / 1e9, "GFLOP/s")
    assert (a @ a)[0, 0] == len(a)


def test_memory(figure):
    source, target = (
        np.ones((thread_count(), 1 << 28), np.uint8),
        np.zeros((thread_count(), 1 << 28), np.uint8),
    )

    def copy():
        parallel_map(lambda i: np.copyto(target[i], source[i]), range(len(source)))

    figure("copy", 2 * source.nbytes / min(timeit.repeat(copy, number=1, repeat=5)) / 1e9, "GB/s")
    assert target.all()
