import multiprocessing
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from emofast._kernels.arrays import Csr
from emofast._kernels.pool import parallel_calls, parallel_map, thread_count, threads
from emofast.errors import InputError

PATIENCE = 30


def meet(n_threads):
    """Returns only if this many threads work at once."""
    barrier = threading.Barrier(n_threads, timeout=PATIENCE)
    return sorted(parallel_map(lambda _: barrier.wait(), range(n_threads), n_threads))


def test_threads_work_side_by_side():
    assert meet(3) == [0, 1, 2]


def test_results_keep_the_order_of_the_items():
    last_is_done = threading.Event()

    def square(item):
        if item == 0:
            assert last_is_done.wait(PATIENCE)
        if item == 19:
            last_is_done.set()
        return item * item

    assert parallel_map(square, range(20), 3) == [item * item for item in range(20)]


def test_one_job_stays_on_the_calling_thread():
    with threads(1):
        assert set(parallel_map(lambda _: threading.get_ident(), range(9))) == {
            threading.get_ident()
        }


@pytest.mark.parametrize("in_caller", [True, False])
def test_an_error_stops_the_work_and_reaches_the_caller(in_caller):
    caller, barrier = threading.get_ident(), threading.Barrier(2, timeout=PATIENCE)
    started, finished = [], []

    def work(item):
        started.append(item)
        if item < 2:
            barrier.wait()
        if (threading.get_ident() == caller) == in_caller:
            raise KeyError("lost")
        time.sleep(0.02)
        finished.append(item)

    with pytest.raises(KeyError, match="lost"):
        parallel_map(work, range(500), 2)
    assert len(finished) == len(started) - 1 < 499


def test_calls_nest_even_when_every_thread_is_taken():
    def row(i):
        return parallel_map(lambda j: time.sleep(0.001) or i + j, range(4), 4)

    assert parallel_map(row, range(300), 300) == [list(range(i, i + 4)) for i in range(300)]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_has_threads_of_its_own():
    meet(2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(meet, (2,)).get(2 * PATIENCE) == [0, 1]


def fits(kernel, n_threads):
    """One call for each row i of a column of numbers, which fits to 8 i."""
    x = Csr(np.arange(701), np.zeros(700, np.int32), np.arange(700.0))
    ones = np.ones((700, 8))
    with threads(n_threads):
        return parallel_calls(kernel, [(x, ones, ones, False, 0.0, i, i + 1) for i in range(700)])


@pytest.mark.parametrize("n_threads", [1, 2, 5])
def test_each_call_of_a_kernel_is_made_and_keeps_its_place(kernels, using, n_threads):
    with using(kernels), ThreadPoolExecutor(3) as callers:
        found = list(callers.map(lambda _: fits(kernels.sum_fit, n_threads), range(6)))
    assert found == [list(range(0, 5600, 8))] * 6


def test_helpers_leave_a_team_that_has_no_work(native):
    team = native.Team(3)
    assert (team.recruit(), team.recruit()) == ([1, 2], [])
    team.help(2)
    assert team.recruit() == [2]


OUTLIVING = """
import threading
from emofast._kernels.pool import parallel_map

def late():
    threading.main_thread().join()
    print(parallel_map(abs, [-1, -2], 2))

threading.Thread(target=late).start()
"""


def test_a_thread_that_outlives_the_main_one_gets_its_results():
    run = subprocess.run([sys.executable, "-c", OUTLIVING], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("[1, 2]\n", "")


def test_the_nearest_setting_gives_the_number_of_threads(monkeypatch):
    monkeypatch.delenv("EMOFAST_NUM_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    assert thread_count() == 7
    monkeypatch.setenv("EMOFAST_NUM_THREADS", "5")
    with threads(3):
        assert (thread_count(), thread_count(2)) == (3, 2)
    assert thread_count() == 5
    assert thread_count(-2) == max(thread_count(-1) - 1, 1)


@pytest.mark.parametrize("n_jobs", [0, 1.5, "2"])
def test_a_senseless_number_of_threads_is_refused(n_jobs):
    with pytest.raises(InputError, match="n_jobs"):
        thread_count(n_jobs)
