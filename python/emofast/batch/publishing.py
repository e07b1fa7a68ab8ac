"""Giving finished outputs their names."""

from collections.abc import Iterator
from pathlib import Path

from emofast.batch.planning import PART_MARK, Target
from emofast.batch.request import Request
from emofast.batch.spool import REJECTS_SCHEMA, Spool
from emofast.tables.atomic import atomic_path, check_writable, publish
from emofast.tables.formats import split_format
from emofast.tables.sources import Source
from emofast.tables.stores import Stored, scratch_file
from emofast.tables.writing import Writer

# A store cannot rename, so its files appear one by one. As in Spark, this says that all are there.
_SUCCESS = "_SUCCESS"


def mark_unfinished(request: Request) -> None:
    """Before the first file of a folder in a store is replaced."""
    if request.store and request.mirror and (mark := request.store / _SUCCESS).is_file():
        mark.unlink()


def publish_outputs(
    targets: list[Target], sources: list[Source], spool: Spool, request: Request
) -> None:
    """Write the rejected rows, and move each whole output from the spool to its place."""
    if request.rejects:
        format, compression = split_format(request.rejects.name)
        writer = Writer(format or "csv", compression, request.verbatim)
        with atomic_path(request.rejects) as temporary, temporary.open("wb") as file:
            writer.write(spool.rejected(), REJECTS_SCHEMA, file)
    # Those that are gone were renamed before the run was killed.
    waiting = {
        spool.finished(index): request.destination(target.path)
        for index, target in enumerate(targets)
        if target.path and spool.finished(index).exists()
    }
    for path in waiting.values():
        if isinstance(path, Path):
            check_writable(path)
    mark_unfinished(request)
    for finished, path in waiting.items():
        if isinstance(path, Stored):
            path.upload(finished)
        else:
            publish(finished, path)
    if request.mirror:
        for path in list(_superseded(targets, sources, request)):
            path.unlink()
        if request.store:
            with scratch_file(request.store / _SUCCESS) as mark:
                mark.touch()


def _superseded(
    targets: list[Target], sources: list[Source], request: Request
) -> Iterator[Path | Stored]:
    """Earlier outputs of these inputs that were cut otherwise, and would double their rows."""
    kept = {str(source.path.resolve()) for source in sources}
    wholes: dict[Path | Stored, set[str]] = {}
    for target, source in zip(targets, sources, strict=True):
        if target.path and source.format == "parquet":
            path = request.destination(target.path)
            kept.add(str(path.resolve()))
            whole = PART_MARK.sub("", path.name) if source.span else path.name
            wholes.setdefault(path.parent, set()).add(whole)
    for folder, names in wholes.items():
        files = folder.files(recursive=False) if isinstance(folder, Stored) else folder.iterdir()
        for file in files:
            if (
                names & {file.name, PART_MARK.sub("", file.name)}
                and str(file.resolve()) not in kept
            ):
                yield file
