"""Giving finished outputs their names: all of them, or none."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from emofast.batch.clashes import identity
from emofast.batch.object_stores import scratch_file, upload
from emofast.batch.planning import PART_MARK, Target
from emofast.batch.request import Request
from emofast.batch.spool import REJECTS_SCHEMA, Spool
from emofast.tables.atomic import atomic_path, check_writable, publish
from emofast.tables.formats import split_format
from emofast.tables.locations import Location
from emofast.tables.scanning import Scan
from emofast.tables.sources import Source
from emofast.tables.writing import Writer

# A store cannot rename, so its files appear one by one. As in Spark, this says that all are there.
_SUCCESS = "_SUCCESS"


def mark_unfinished(request: Request) -> None:
    """Before the first file of a folder in a store is replaced."""
    if request.store and request.mirror and (mark := request.store / _SUCCESS).info().is_file:
        _delete(mark)


def rejects_writer(path: Path, verbatim: bool) -> Writer:
    """In the format of the extension, or else CSV."""
    return Writer.of(path, split_format(path.name)[0] or "csv", verbatim=verbatim)


def publish_outputs(targets: list[Target], scan: Scan, spool: Spool, request: Request) -> None:
    """Write the rejected rows, and move each whole output from the spool to its place."""
    # Those that are gone were renamed before the run was killed.
    waiting = {
        request.destination(target.path): spool.finished(index)
        for index, target in enumerate(targets)
        if target.path and spool.finished(index).exists()
    }
    with ExitStack() as stack:
        # All that can fail for want of room or rights comes before the first rename.
        if request.rejects:
            writer = rejects_writer(request.rejects, request.verbatim)
            with stack.enter_context(atomic_path(request.rejects)).open("wb") as file:
                writer.write(map(writer.prepared, spool.rejected()), REJECTS_SCHEMA, file)
        for place in waiting if not request.store else ():
            waiting[place] = _beside(waiting[place], place.path, stack)
        for source in scan.sources:
            source.check_unchanged()
        mark_unfinished(request)
        for place, finished in waiting.items():
            if place.store:
                upload(finished, place)
            else:
                publish(finished, place.path)
    if request.mirror:
        for place in list(_superseded(targets, scan.sources, request)):
            _delete(place)
        if request.store:
            with scratch_file(request.store / _SUCCESS) as mark:
                mark.touch()


def _beside(finished: Path, target: Path, stack: ExitStack) -> Path:
    """The file where a rename can publish it: a folder may be a link to another disk."""
    check_writable(target)
    folder = target.resolve().parent
    if folder == finished.parent.parent:
        return finished
    staged = folder / f".emofast-{uuid.uuid4().hex}"
    stack.callback(staged.unlink, missing_ok=True)
    try:
        os.link(finished, staged)
    except OSError:
        shutil.copyfile(finished, staged)
    return staged


def _delete(place: Location) -> None:
    with place.reach() as (system, path):
        system.delete_file(path)


def _superseded(
    targets: list[Target], sources: list[Source], request: Request
) -> Iterator[Location]:
    """Earlier outputs of these inputs that were cut otherwise, and would double their rows."""
    kept = {identity(place) for place in request.files_read(sources)}
    wholes: dict[Location, set[str]] = {}
    for target, source in zip(targets, sources, strict=True):
        if target.path and source.format == "parquet":
            kept.add(identity(request.destination(target.path)))
            whole = PART_MARK.sub("", target.path.name) if source.span else target.path.name
            wholes.setdefault(request.destination(target.path.parent), set()).add(whole)
    for folder, names in wholes.items():
        for name in (info.base_name for info in folder.entries() if info.is_file):
            if names & {name, PART_MARK.sub("", name)} and identity(folder / name) not in kept:
                yield folder / name
