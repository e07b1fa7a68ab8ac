"""Dask: two workers against one and against two threads, traffic, and a fit larger than memory.

EMOFAST_BENCHMARK_MILLIONS sets the numbers of documents in that fit, such as ``5,50``. Each million
needs about 0.6 GB of disk.
"""

import os
import sys
import time
from contextlib import suppress

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import Client
from distributed.comm.tcp import TCP

import emofast
from emofast import cli
from emofast.batch.cluster import shards
from emofast.batch.cluster.connecting import local_cluster

MILLIONS = [float(n) for n in os.environ.get("EMOFAST_BENCHMARK_MILLIONS", "0.5,1").split(",")]
RACE_ROWS = 2_000_000
GROUP_ROWS = 62_500
MEMORY_GB = 3
TARGETS = {"one worker": 1.6, "two threads in one process": 0.7}


def write(paragraphs, path, rows):
    texts = pa.table({"text": paragraphs})
    with pq.ParquetWriter(path, texts.schema) as writer:
        for start in range(0, rows, GROUP_ROWS):
            writer.write_table(
                texts.take(np.arange(start, min(start + GROUP_ROWS, rows)) % len(texts))
            )
    return path


def run(*arguments):
    assert cli.run([str(argument) for argument in arguments]) == 0


@pytest.fixture(scope="module")
def corpus(paragraphs, tmp_path_factory):
    return write(paragraphs, tmp_path_factory.mktemp("corpus") / "texts.parquet", RACE_ROWS)


@pytest.fixture(scope="class")
def clusters():
    with local_cluster(1) as one, local_cluster(2) as two:
        yield one.scheduler_address, two.scheduler_address


def three_ways(race, work, command, clusters):
    """The clusters are already running, as the one process is."""
    one, two = clusters
    return race(
        f"{work}, two workers",
        lambda: command("two", "--scheduler", two),
        {
            "one worker": lambda: command("one", "--scheduler", one),
            "two threads in one process": lambda: command("threads", "--jobs", 2),
        },
        target=TARGETS,
        rounds=2,
    )


class TestScaling:
    def test_scoring(self, race, corpus, clusters, tmp_path):
        def score(name, *flags):
            run("score", corpus, "-o", f"{tmp_path / name}/", "--quiet", *flags)

        three_ways(race, f"score {RACE_ROWS:,} rows of Parquet", score, clusters)
        assert pq.read_table(tmp_path / "two") == pq.read_table(tmp_path / "threads")

    @pytest.mark.parametrize("method", ["nmf", "lsa"])
    def test_fitting(self, race, corpus, paragraphs, clusters, tmp_path, method):
        def fit(name, *flags):
            run("fit", corpus, "-o", tmp_path / name, "--method", method, *flags)

        three_ways(race, f"fit {method} on {RACE_ROWS:,} texts", fit, clusters)
        two, threads = (emofast.load(tmp_path / n).predict(paragraphs) for n in ("two", "threads"))
        assert np.mean(two == threads) > 0.999


@pytest.mark.parametrize("method", ["nmf", "lsa", "plsa"])
def test_bytes_sent_per_iteration(figure, corpus, tmp_path, monkeypatch, method):
    """All that the client, the scheduler and two workers write to their sockets in one pass."""

    def count_writes():
        write, TCP.sent = TCP.write, 0

        async def counted(*arguments, **options):
            size = await write(*arguments, **options)
            TCP.sent += size
            return size

        TCP.write = counted

    def sent():
        return TCP.sent

    total, passes, terms = shards.ClusterBlocks.total, [], set()

    def measured(corpus, *arguments):
        before = sent() + sum(client.run(sent).values())
        result = total(corpus, *arguments)
        passes.append(sent() + sum(client.run(sent).values()) - before)
        terms.add(corpus.shape[1])
        return result

    monkeypatch.setattr(shards.ClusterBlocks, "total", measured)
    monkeypatch.setattr(TCP, "write", TCP.write)  # to be put back
    with local_cluster(2) as cluster, Client(cluster) as client:
        count_writes()
        client.run(count_writes)
        address = cluster.scheduler_address
        run("fit", corpus, "-o", tmp_path / "m", "--method", method, "--scheduler", address)
    [n_terms] = terms
    work = f"sent per iteration of {method}, {n_terms:,} terms, {RACE_ROWS:,} texts, 2 workers"
    figure(work, float(np.median(passes)) / 1e6, "MB")
    assert np.median(passes) < 1000 * n_terms


def workers_memory(process):
    with suppress(psutil.Error):  # The command's children come and go.
        return sum(child.memory_info().rss for child in process.children(recursive=True))
    return 0


def test_a_corpus_larger_than_memory(figure, paragraphs, tmp_path):
    seconds = []
    for millions in MILLIONS:
        path = write(paragraphs, tmp_path / "texts.parquet", int(millions * 1e6))
        command = [sys.executable, "-c", "from emofast.cli import main; main()", "fit", path]
        command += ["-o", tmp_path / "m", "--scheduler", "local", "--memory", str(MEMORY_GB)]
        start, peak = time.perf_counter(), 0
        with open(tmp_path / "log", "w") as log:
            process = psutil.Popen(command, stderr=log)
        while process.poll() is None:
            peak = max(peak, workers_memory(process))
            time.sleep(0.2)
        seconds.append(time.perf_counter() - start)
        path.unlink()
        assert f"Fitted nmf on {int(millions * 1e6):,} texts" in (tmp_path / "log").read_text()
        work = f"fit nmf on {millions:g} million texts, workers limited to {MEMORY_GB} GB"
        figure(work, seconds[-1], "s")
        figure(f"{work}: their peak memory", peak / 1e9, "GB", f"at most {MEMORY_GB}")
    growth = seconds[-1] / seconds[0] / (MILLIONS[-1] / MILLIONS[0])
    work = f"time per text at {MILLIONS[-1]:g} million over that at {MILLIONS[0]:g}"
    figure(work, growth, "times", "about 1")
