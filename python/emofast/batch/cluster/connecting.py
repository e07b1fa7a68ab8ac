"""Reaching a cluster, or starting one on this machine."""

import logging
import os
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import dask.config
from distributed import Client, KilledWorker, LocalCluster, Security
from distributed.comm.core import CommClosedError
from distributed.system import MEMORY_LIMIT

import emofast
from emofast._kernels.pool import thread_count
from emofast.batch.cluster.tasks import workers_of
from emofast.errors import InputError
from emofast.tables.atomic import scratch_folder

LOCAL = "local"
LEAST_WORKER_BYTES = 1_000_000_000  # for the libraries and a task on a shard
_CONNECT_SECONDS = 10  # so that a mistyped address fails soon
_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1GB"}  # parcels are meant to be
_LOCAL_SETTINGS = {
    # Dask's own routes, such as /metrics, are served even without the dashboard.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    # A paused worker that has nothing left to spill would wait for ever.
    "distributed.worker.memory.pause": False,
    # Arrow's own allocator keeps the memory of texts that were spilled.
    "distributed.nanny.pre-spawn-environ.ARROW_DEFAULT_MEMORY_POOL": "system",
    # By default freed arrays go straight back to the system, and each new one faults its pages in.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 64 << 20,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 32 << 20,
}


@contextmanager
def local_cluster(
    workers: int | None = None,
    memory: int | None = None,
    folder: Path | None = None,
    security: Security | None = None,
) -> Iterator[LocalCluster]:
    """Processes of one thread each, on loopback, that share `memory` and spill below `folder`."""
    memory = memory or MEMORY_LIMIT * 3 // 4
    count = min(thread_count(workers), memory // LEAST_WORKER_BYTES)
    if not count:
        raise InputError(f"A worker needs {LEAST_WORKER_BYTES / 1e9:g} GB. Give more `memory=`.")
    own_variables = set(os.environ)
    with (
        scratch_folder(folder) as scratch,
        dask.config.set({**_LOCAL_SETTINGS, "temporary-directory": str(scratch)}),
        LocalCluster(
            n_workers=count,
            threads_per_worker=1,
            memory_limit=memory // count,
            host="127.0.0.1",
            security=security,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        # Dask sets its workers' variables, such as OMP_NUM_THREADS=1, in this process too.
        for name in os.environ.keys() - own_variables:
            del os.environ[name]
        yield cluster


@contextmanager
def connect(
    address: str, workers: int | None = None, memory: int | None = None, folder: Path | None = None
) -> Iterator[Client]:
    """A client of the scheduler at `address`, or for ``"local"`` of a `local_cluster`."""
    with dask.config.set(_SETTINGS), ExitStack() as stack:
        security = None
        if address == LOCAL:  # Other accounts can reach loopback, and Dask runs what it is sent.
            security = Security.temporary()
            cluster = stack.enter_context(local_cluster(workers, memory, folder, security))
            address = cluster.scheduler_address
        try:
            client = Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False, security=security
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address}. "
                'Give `scheduler=` its tcp://HOST:PORT, or "local".'
            ) from error
        stack.callback(client.close)
        try:
            _check_versions(client)
            yield client
        except KilledWorker as error:
            raise OSError("Workers keep dying, most likely for lack of memory") from error
        except (CancelledError, CommClosedError) as error:
            raise OSError(f"The connection to the scheduler at {address} was lost") from error


def _check_versions(client: Client) -> None:
    def version() -> Any:  # A local function travels as code, so it runs where emofast is missing.
        return __import__("emofast").__version__

    try:
        client.run_on_scheduler(version)
    except ImportError as error:
        raise InputError(
            "The scheduler lacks emofast, which it needs to unpack the tasks. Install it there."
        ) from error
    workers_of(client)  # those of a new cluster may still be starting
    found = client.run(version, on_error="return")
    for worker, theirs in found.items():
        if isinstance(theirs, str | ImportError) and theirs != emofast.__version__:
            raise InputError(
                f"The worker {worker} lacks emofast {emofast.__version__}. Install it."
            )
