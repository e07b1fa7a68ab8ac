"""Checking a command's outputs before it does any work."""

import re
from collections.abc import Iterable
from pathlib import Path

from emofast.errors import InputError


def check_outputs(written: Iterable[Path | None], read: Iterable[object] = ()) -> None:
    """Refuse an output that cannot be written, or that would replace another file."""
    from emofast.batch.clashes import check_apart
    from emofast.tables.atomic import check_writable
    from emofast.tables.locations import Location, locate

    outputs = [path for path in written if path]
    for path in outputs:
        if re.match(r"\w{2,}:/", path.as_posix()):
            raise InputError(f"Only scores can go to an object store. Give a local {path.name}.")
    inputs = [locate(str(place)) for place in read if place]
    folders = [place for place in inputs if not place.store and place.path.is_dir()]
    inputs += [Location(path) for folder in folders for path in folder.path.iterdir()]
    check_apart(map(Location, outputs), inputs)
    for path in outputs:
        check_writable(path)


def check_table_name(path: Path | None, flag: str) -> None:
    """Refuse a name whose extension is that of no table that can be written."""
    from emofast.tables.formats import split_format

    tables = ("csv", "tsv", "xlsx", "jsonl", "json", "parquet", "arrow")
    if path and split_format(path.name)[0] not in (*tables, "txt"):
        raise InputError(
            f"{flag} writes {', '.join(tables)}. Give {path} an extension such as .csv."
        )
