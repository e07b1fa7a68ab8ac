"""Outputs in an object store, which are written on this machine and uploaded whole."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyarrow.fs import copy_files

from emofast.tables.atomic import scratch_folder
from emofast.tables.locations import Location


def local_twin(place: Location) -> Path:
    """Where this machine keeps an output until it is whole, so that a run can be resumed."""
    from platformdirs import user_cache_path

    folder = hashlib.sha256(f"{place.store} {place.path}".encode()).hexdigest()[:16]
    return user_cache_path("emofast") / folder / (place.name or "bucket")


def upload(finished: Path, place: Location) -> None:
    """Copy a whole file to a store, which shows it only once all of it has arrived."""
    with place.reach() as (system, path):
        copy_files(str(finished.resolve()), path, destination_filesystem=system)


@contextmanager
def scratch_file(place: Location) -> Iterator[Path]:
    """A temporary path to write to, which is uploaded if nothing goes wrong."""
    with scratch_folder() as folder:
        yield folder / "draft"
        upload(folder / "draft", place)
