"""Agreement on a million ratings: time, memory, growth, and alpha against NLTK's."""

import subprocess
import sys
import timeit

import numpy as np
import pyarrow as pa
import pytest
from nltk.metrics.agreement import AnnotationTask

from emofast.agreement import analyze, krippendorff_alpha
from emofast.tables import write_table

LABELS = ["anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise"]
# Linux hands a parent's peak memory on to its child, so a small process starts the command.
PEAK_OF_COMMAND = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak if sys.platform == "darwin" else peak * 1024)
"""


def made_up(n_ratings, n_raters=5000):
    """Five raters per item, the first of them its speaker, with a label and three dimensions."""
    random = np.random.default_rng(0)
    item, seat = np.divmod(np.arange(n_ratings), 5)
    rater = random.integers(n_raters // 5, size=n_ratings) * 5 + seat
    truth, guess = random.integers(len(LABELS), size=(2, n_ratings))
    label = np.where(random.random(n_ratings) < 0.6, truth[item], guess)
    columns = {
        "item": np.strings.add("clip", item.astype(str)),
        "rater": np.strings.add("rater", rater.astype(str)),
        "group": np.where(seat == 0, "self", "others"),
        "label": np.take(LABELS, label),
    }
    for name in "valence", "arousal", "dominance":
        columns[name] = np.clip(truth[item] - random.integers(3, size=n_ratings), 1, 5)
    return pa.table(columns)


def seconds(table):
    return min(timeit.repeat(lambda: analyze(table).to_dict(), number=1, repeat=3))


@pytest.fixture(scope="module")
def million():
    return made_up(1_000_000)


def test_a_million_ratings_in_linear_time(million, figure):
    whole, quarter = seconds(million), seconds(made_up(250_000))
    figure("analyze, a million ratings by 5,000 raters", whole, "s", "under 3")
    figure("analyze, time for 4 times the ratings", whole / quarter, "x", "about 4")
    assert whole < 3
    assert whole / quarter < 6


def test_memory_for_a_million_ratings(million, figure, tmp_path):
    write_table(million, path := tmp_path / "ratings.csv")
    command = [
        sys.executable,
        "-c",
        "from emofast.cli import main; main()",
        "agree",
        path,
        "--json",
    ]
    peak = int(subprocess.check_output([sys.executable, "-c", PEAK_OF_COMMAND, *command])) / 1e6
    figure("emofast agree, a million ratings, peak memory", peak, "MB", "under 1,000")
    assert peak < 1000


def test_alpha_against_nltk(race):
    table = made_up(100_000).select(["rater", "item", "label"])
    triples = list(zip(*table.to_pydict().values(), strict=True))
    ours, peers = race(
        "Krippendorff's alpha, 100,000 ratings",
        lambda: krippendorff_alpha(table),
        {"NLTK": lambda: AnnotationTask(triples).alpha()},
        target=10,
    )
    assert ours == pytest.approx(peers["NLTK"], abs=1e-9)
