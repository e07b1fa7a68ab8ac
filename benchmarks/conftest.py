"""Fixtures that time emofast beside its peers, in one run. report.py writes the pages."""

import gzip
import json
import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

DICTIONARY = Path("/usr/share/dictd/gcide.dict.dz")
EMOJI = ("😀", "😂", "😭", "❤️", "👍🏽", "🔥", "💔", "😡", "🙏", "✨", "🎉", "😍")
_SLOW_SECONDS = 3  # what has run this long in all is not repeated
_SETTLE_SECONDS = 0.3  # the peers' BLAS threads spin for a while after a call
# A child's peak starts at its parent's size, so a small process stands between.
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def pytest_addoption(parser):
    parser.addoption("--record", help="append the measurements to this JSON Lines file")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Keep a test's measurements only if its checks pass; a failure is raised at the yield."""
    outcome = yield
    if path := item.config.getoption("record"):
        with open(path, "a", encoding="utf-8") as log:
            for _, fields in item.user_properties:
                print(json.dumps({"test": item.nodeid, **fields}), file=log)
    return outcome


def _lacking(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data():
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("EMOFAST_DATA", default))
    return folder if folder.is_dir() else _lacking(f"no corpora in {folder}; set EMOFAST_DATA")


@pytest.fixture(scope="session")
def paragraphs():
    """A quarter of a million short documents."""
    if not DICTIONARY.exists():
        _lacking("install Debian's dict-gcide")
    text = gzip.decompress(DICTIONARY.read_bytes()).decode(errors="replace")
    return [" ".join(part.split()) for part in re.split(r"\n\n", text) if part.strip()]


@pytest.fixture(scope="session")
def articles(paragraphs):
    """The same words, as long documents."""
    return [" ".join(paragraphs[i : i + 20]) for i in range(0, len(paragraphs), 20)]


@pytest.fixture(scope="session")
def comments(data):
    """Short texts with emoji and curly quotes."""
    lines = (data / "goemotions" / "train.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t")[0] for line in lines]


@pytest.fixture(scope="session")
def posts(comments):
    """The comments, each with a handle, emoji and two hashtags, and some with a link."""
    draw = random.Random(0)
    words = [word.lower() for text in comments[:3000] for word in text.split() if word.isalpha()]

    def hashtag():
        parts = draw.choices(words, k=draw.choice([1, 1, 2, 3]))
        return "#" + "".join(parts if draw.random() < 0.5 else map(str.title, parts))

    def post(text):
        emoji = "".join(draw.choices(EMOJI, k=draw.randint(1, 3)))
        link = " https://example.org/aB3dE9" * (draw.random() < 0.3)
        handle = f"@{draw.choice(words)}_{draw.randrange(99)}"
        return f"{handle} {text} {emoji} {hashtag()} {hashtag()}{link}"

    return list(map(post, comments))


def _best_time(function, rounds):
    times = []
    while len(times) < rounds and sum(times) < _SLOW_SECONDS:
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


@pytest.fixture
def record(record_property):
    def keep(**fields):
        print(fields)
        record_property("measurement", fields)

    return keep


@pytest.fixture
def race(benchmark, record):
    """Record the best times of our function and of each peer's, and give their results."""

    def run(work, ours, peers, target=None, rounds=3, flops=0, traffic=0):
        timed = {name: _best_time(peer, rounds) for name, peer in peers.items()}
        time.sleep(_SETTLE_SECONDS)
        if benchmark.stats is None:
            result = benchmark.pedantic(ours, rounds=rounds)
            seconds = benchmark.stats.stats.min
        else:  # pytest-benchmark times one function per test
            seconds, result = _best_time(ours, rounds)
        own = {"work": work, "seconds": seconds, "flops": flops, "traffic": traffic}
        for name, (peer_seconds, _) in timed.items():
            wanted = target.get(name) if isinstance(target, dict) else target
            record(**own, peer=name, speedup=peer_seconds / seconds, target=wanted)
        return result, {name: peer_result for name, (_, peer_result) in timed.items()}

    return run


@pytest.fixture
def figure(record):
    """Record any other measurement."""
    return lambda work, value, unit, target="": record(
        work=work, value=float(value), unit=unit, target=target
    )


@pytest.fixture
def peak_megabytes():
    """Run a command, and give the most memory that it held."""

    def run(command):
        watched = [sys.executable, "-c", _PEAK, *command]
        peak = int(subprocess.run(watched, check=True, stdout=subprocess.PIPE).stdout)
        return peak * (1 if sys.platform == "darwin" else 1024) / 1e6

    return run
