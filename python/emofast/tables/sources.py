"""From the paths, folders and globs that a user gives, to files."""

import glob
import os
import sys
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from pyarrow.fs import FileType

from emofast.errors import InputError
from emofast.tables.formats import DOCUMENTS, choose_format, split_format
from emofast.tables.locations import Location, PathLike, locate

Inputs = PathLike | Sequence[PathLike | Location]

STANDARD_INPUT = Location(Path("-"))
_HIDDEN = ("_", ".", "~$")  # as Spark, Unix and Excel name their own files
_UNREMARKABLE = (".", "~$", "_SUCCESS")  # skipped without a word: nobody takes them for data
_NAMED_SKIPS = 5  # enough to recognise the rest


class Span(NamedTuple):
    """Some rows of a Parquet file: the piece's number, its rows, and their share of all."""

    number: int
    start: int
    stop: int
    share: float


@dataclass(frozen=True)
class Source:
    """One input file."""

    path: Location
    name: str  # what messages call it
    format: str
    relative: Path = field(default_factory=Path)  # below the folder or glob in which it was found
    stamp: tuple[int, ...] = ()  # its size and times when it was found; a pipe has none
    member: str | None = None  # the table in a zip archive
    documents: tuple["Source", ...] = ()  # for the format "documents", the files that are the rows
    span: Span | None = None  # the rows to read, if not all

    @property
    def is_pipe(self) -> bool:
        """Whether it can be read only once."""
        return not (self.documents or self.stamp)

    @property
    def is_packed(self) -> bool:
        """Whether its name says that it is zipped or compressed."""
        return bool(self.member or split_format(self.path.name)[1])

    @property
    def files(self) -> tuple["Source", ...]:
        """Its documents, or else itself."""
        return self.documents or (self,)

    @property
    def size(self) -> int:
        """Its bytes on disk; 0 for a pipe."""
        size = sum(file.stamp[0] for file in self.files if file.stamp)
        return round(size * self.span.share) if self.span else size

    @property
    def partitions(self) -> dict[str, str | None]:
        """The Hive keys among its folders, such as ``year=2024``."""
        pairs = (folder.split("=", 1) for folder in self.relative.parent.parts if "=" in folder)
        return {
            unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for key, value in pairs
        }

    def check_unchanged(self) -> None:
        """Refuse it if it was written to since it was found."""
        for file in self.files:
            if file.stamp and file.stamp != stamp_of(file.path, file.path.info()):
                raise InputError(f"{file.name} changed while it was read. Run again once it rests.")


def stamp_of(path: Location, info: Any) -> tuple[int, ...]:
    """What any write changes, even one that puts the modification time back."""
    if not info.is_file or path == STANDARD_INPUT:
        return ()
    return info.size, info.mtime_ns or 0, 0 if path.store else path.path.stat().st_ctime_ns


def find_sources(
    inputs: Inputs, format: str | None = None, notes: list[str] | None = None
) -> list[Source]:
    """The files to read, in sorted order. Those that are passed over are counted in `notes`."""
    given = [locate(p) for p in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    found, skipped = dict[Location, Source](), list[Location]()
    for place in given:
        if not (sources := list(_expand(place, format, skipped))):
            raise InputError(f"{place} has no file to read. Check the name, or give `format=`.")
        found |= {key: each for each in sources if (key := each.path.absolute()) not in found}
    if not found:
        raise InputError("There is no input. Give a file, a folder, a glob, or - for a pipe.")
    names = sorted({str(path) for path in skipped if path.absolute() not in found})
    if names and notes is not None:
        listed = ", ".join(names[:_NAMED_SKIPS]) + ", ..." * (len(names) > _NAMED_SKIPS)
        count = "1 file" if len(names) == 1 else f"{len(names):,} files"
        notes.append(f"Skipped {count}, by name or extension: {listed}.")
    sources = sorted(found.values(), key=lambda source: source.name)
    if format == DOCUMENTS:
        return [Source(given[0], str(given[0]), DOCUMENTS, documents=tuple(sources))]
    return sources


def _expand(place: Location, format: str | None, skipped: list[Location]) -> Iterator[Source]:
    if place == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Give a file, or pipe one in.")
        yield replace(_source(place, place.info(), Path(), format or "csv"), name="standard input")
        return
    info, parts = place.info(), place.path.parts
    if info.type in (FileType.File, FileType.Unknown):
        yield _source(place, info, Path(place.name), format)
        return
    plain = parts
    if info.type == FileType.NotFound:
        plain = tuple(takewhile(lambda part: not glob.has_magic(part), parts))
        if plain == parts and not place.store:
            raise InputError(f"{place} does not exist. Check the name.")
    root = replace(place, path=Path(*plain))
    for path, info, named in _walk(root, parts[len(plain) :]):
        name, relative = path.name, path.path.relative_to(root.path)
        # An archive often lies beside what was unpacked from it.
        kind = None if name.lower().endswith(".zip") else split_format(name)[0]
        is_table = kind == "txt" if format == DOCUMENTS else kind or format
        if not name.startswith(_HIDDEN) and (named or is_table):
            yield _source(path, info, relative, format)
        elif kind or not name.startswith(_UNREMARKABLE):
            skipped.append(path)


def _walk(folder: Location, pattern: Sequence[str]) -> Iterator[tuple[Location, Any, bool]]:
    """What a glob names (True), or else is in a folder that it names. Hidden folders are whole."""
    head, *rest = pattern or ["*"]
    if head == "**":
        yield from _walk(folder, rest)
    for info in folder.entries():
        path = folder / info.base_name
        if info.type == FileType.Directory and not info.base_name.startswith(_HIDDEN):
            if fnmatch(info.base_name, head) and (rest or head != "**"):
                yield from _walk(path, pattern if head == "**" else rest)
        elif not rest and head != "**" and fnmatch(info.base_name, head):
            yield path, info, bool(pattern)


def _source(path: Location, info: Any, relative: Path, format: str | None) -> Source:
    member = _only_table(path, format) if path.path.suffix.lower() == ".zip" else None
    found = "txt" if format == DOCUMENTS else choose_format(member or path, format, "format")[0]
    return Source(path, str(path), found, relative, stamp_of(path, info), member)


def _only_table(path: Location, format: str | None) -> str:
    try:
        with path.open() as file, zipfile.ZipFile(file) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/")]
    except zipfile.BadZipFile as error:
        raise InputError(f"{path} is cut off, damaged, or no zip archive. Get it again.") from error
    names = [name for name in names if not Path(name).name.upper().startswith((*_HIDDEN, "README"))]
    tables = [name for name in names if split_format(name)[0]] or (names if format else [])
    if len(tables) != 1:
        raise InputError(f"{path} holds {len(tables)} tables, and not one. Unpack it.")
    return tables[0]
