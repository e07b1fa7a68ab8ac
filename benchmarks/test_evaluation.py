"""A million labelled rows with their report, the whole study, and the measures alone."""

import json
import subprocess
import sys
import time

import numpy as np
import pyarrow as pa
import pytest
from sklearn import metrics

from emofast import datasets
from emofast.evaluation import evaluate
from emofast.tables import write_table

COMMAND = [sys.executable, "-c", "from emofast.cli import main; main()"]


def timed(*arguments):
    start = time.perf_counter()
    done = subprocess.run([*COMMAND, *map(str, arguments)], check=True, capture_output=True)
    return json.loads(done.stdout), time.perf_counter() - start


@pytest.fixture(scope="module")
def million(data):
    """Reddit comments drawn with replacement, and a made-up tool's answers."""
    corpus, random = datasets.load_goemotions(data, "train"), np.random.default_rng(0)
    rows = random.integers(len(corpus), size=1_000_000)
    table = pa.table({"text": corpus.texts, "label": corpus.labels}).take(rows)
    guessed = np.where(random.random(len(rows)) < 0.5, rows, random.permutation(rows))
    return table.append_column("other", pa.array(corpus.labels).take(guessed))


@pytest.mark.parametrize("methods", ["", "--method nmf --predicted other"])
def test_a_million_rows_with_their_report(million, methods, figure, tmp_path):
    write_table(million, source := tmp_path / "labelled.csv")
    flags = ["--label", "label", "--report", tmp_path / "page.html", "--json", *methods.split()]
    result, seconds = timed("evaluate", source, *flags)
    names = ", ".join(result["methods"])
    figure(f"emofast evaluate --report, a million rows: {names}", seconds, "s", "under 20")
    assert result["n"] == len(million)
    assert seconds < 20


def test_the_whole_study(data, figure):
    study, seconds = timed("reproduce", data, "--json")
    figure("emofast reproduce", seconds, "s", "under 60")
    assert len(study["corpora"]) == 3
    assert seconds < 60


def test_the_measures_of_a_million_labels(million, race):
    gold, predicted = million["label"].to_pylist(), million["other"].to_pylist()

    def scikit_learn():
        f1 = metrics.f1_score(gold, predicted, average="macro")
        return f1, metrics.cohen_kappa_score(gold, predicted)

    work = "evaluate, a million labels (ours with intervals)"
    ours, peers = race(work, lambda: evaluate(gold, predicted), {"scikit-learn": scikit_learn})
    assert (ours.macro.f1, ours.kappa) == pytest.approx(peers["scikit-learn"])
