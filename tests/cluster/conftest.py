import os
import random
import signal
import time
from pathlib import Path

import pyarrow as pa
import pytest
from distributed import Client

from emofast.batch.cluster.connecting import local_cluster

EXAMPLES = Path(__file__).parents[2] / "examples"
PATIENCE = 60


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Of two worker processes. They have made-up credentials, and look for no others."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("elsewhere"))
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_ACCESS_KEY_ID", "testing")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "testing")
        patch.setenv("AWS_REGION", "us-east-1")
        with local_cluster(2) as cluster, Client(cluster, set_as_default=False) as client:
            yield client


@pytest.fixture
def on_cluster(client):
    client.wait_for_workers(2)
    return ["--scheduler", client.scheduler.address]


@pytest.fixture
def kill_a_worker(client):
    """A function that kills one of this test's workers outright. Its nanny starts another."""
    client.wait_for_workers(2)
    address, pid = max(client.run(os.getpid).items())
    yield lambda: os.kill(pid, signal.SIGKILL)
    # The scheduler hears of the death later. Until then the next test would count on that worker.
    deadline = time.monotonic() + PATIENCE
    while address in client.nthreads():
        assert time.monotonic() < deadline, "The worker was not killed"
        time.sleep(0.01)


@pytest.fixture(scope="session")
def table():
    """3,000 rows, each of two of the examples' sentences. A few have no text."""
    sentences = (EXAMPLES / "notes.txt").read_text().splitlines()
    rows = (EXAMPLES / "labelled.csv").read_text().splitlines()[1:]
    sentences += [max(row.split(","), key=len) for row in rows]
    draw = random.Random(0)
    texts = [" ".join(draw.sample(sentences, 2)) if i % 500 else None for i in range(3000)]
    return pa.table({"id": range(3000), "team": ["a", "b", "c"] * 1000, "text": texts})
