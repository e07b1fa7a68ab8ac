import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import emofast
from emofast import cli
from emofast.batch.cluster import fitting, shards
from emofast.tables import write_table

pytestmark = pytest.mark.filterwarnings("ignore:preset=")


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(fitting, "SHARD_WEIGHT", 300_000)


def assert_fits_as_in_memory(table, **parameters):
    texts = table["text"]
    ours, theirs = emofast.load("m.emofast"), emofast.EmotionClassifier(**parameters).fit(texts)
    # The word tables are stored in half precision.
    np.testing.assert_allclose(
        ours.decision_function(texts), theirs.decision_function(texts), atol=2e-3
    )
    assert np.mean(ours.predict(texts) == theirs.predict(texts)) > 0.998


@pytest.mark.parametrize("preset", [None, "paper"])
@pytest.mark.parametrize("method", ["nmf", "lsa", "plsa", "vad"])
def test_a_fit_equals_the_one_in_memory(on_cluster, table, method, preset):
    pq.write_table(table, "in.parquet", row_group_size=2200)  # so that one group is cut
    flags = ["--method", method, *(["--preset", preset] if preset else [])]
    assert cli.run(["fit", "in.parquet", "-o", "m.emofast", *flags, *on_cluster]) == 0
    assert_fits_as_in_memory(table, method=method, preset=preset)


def test_files_of_any_kind_and_size_are_each_read_once(on_cluster, table, capsys, monkeypatch):
    monkeypatch.setattr(fitting, "SHARD_WEIGHT", 60_000)
    monkeypatch.setattr("emofast.tables.formats.BLOCK_BYTES", 30_000)
    write_table(table[:2000], "in/a.csv")
    write_table(table[:0], "in/b.parquet")
    write_table(table[2000:2010], "in/c.jsonl")
    write_table(table[2010:].rename_columns(["id", "team", "Text"]), "in/d.parquet")
    assert cli.run(["fit", "in", "-o", "m.emofast", "--method", "vad", *on_cluster]) == 0
    assert "on 3,000 texts" in capsys.readouterr().err
    assert_fits_as_in_memory(table, method="vad")
    assert sorted(path.name for path in Path().iterdir()) == ["in", "m.emofast"]


def test_no_texts_is_bad_input(on_cluster, table, capsys):
    write_table(table[:0], "in.csv")
    assert cli.run(["fit", "in.csv", "-o", "m.emofast", *on_cluster]) == 2
    assert "no texts" in capsys.readouterr().err


def test_only_term_sized_data_travels(client, on_cluster, table, monkeypatch):
    def travelled(copies):
        monkeypatch.setattr(fitting, "SHARD_WEIGHT", 300_000 * copies)
        pq.write_table(pa.concat_tables([table] * copies), "in.parquet")
        before = sum(client.run(received).values())
        assert cli.run(["fit", "in.parquet", "-o", "m.emofast", *on_cluster]) == 0
        return sum(client.run(received).values()) - before

    def received(dask_worker):
        return sum(transfer["total"] for transfer in dask_worker.transfer_incoming_log)

    assert travelled(60) < 1.5 * travelled(2)


def test_everything_listens_on_loopback(client):
    processes = [psutil.Process(), *map(psutil.Process, client.run(os.getpid).values())]
    sockets = [found for process in processes for found in process.net_connections()]
    assert {found.laddr.ip for found in sockets if found.status == "LISTEN"} == {"127.0.0.1"}


def test_a_killed_worker_changes_nothing(on_cluster, kill_a_worker, table, monkeypatch):
    pq.write_table(table, "in.parquet")
    assert cli.run(["fit", "in.parquet", "-o", "calm.emofast", *on_cluster]) == 0
    add_up, passes = shards.add_up, count()

    def add_up_or_kill(*arguments):
        if next(passes) == 7:  # amid the solver's iterations, with tasks under way
            kill_a_worker()
        return add_up(*arguments)

    monkeypatch.setattr(shards, "add_up", add_up_or_kill)
    assert cli.run(["fit", "in.parquet", "-o", "m.emofast", *on_cluster]) == 0
    assert next(passes) > 8
    assert Path("m.emofast").read_bytes() == Path("calm.emofast").read_bytes()


def test_local_starts_a_cluster_and_leaves_nothing_behind(table):
    write_table(table, "in.csv")
    command = [sys.executable, "-c", "from emofast.cli import main; main()", "fit", "-"]
    command += ["-o", "m.emofast", "--method", "vad", "--scheduler", "local", "--memory", "1"]
    done = subprocess.run(command, input=Path("in.csv").read_bytes(), capture_output=True)
    assert done.stderr.startswith(b"Fitted vad on 3,000 texts"), done.stderr
    assert_fits_as_in_memory(table, method="vad")
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "m.emofast"]


def test_a_fit_too_large_for_memory_stops_early_and_names_both_ways_out(capsys):
    Path("in.csv").write_text("id,text\n" + "1,so glad\n" * 1_500_000 + "a,row,too,wide\n")
    assert cli.run(["fit", "in.csv", "-o", "m.emofast", "--memory", "0.5"]) == 2
    message = capsys.readouterr().err
    assert "--sample N" in message
    assert "--scheduler local" in message
