"""From the paths, folders and globs that a user gives, to files and their bytes."""

import glob
import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables.formats import DOCUMENTS, TEXT_FORMATS, choose_format, split_format
from emofast.tables.stores import Stored, locate

PathLike = str | os.PathLike[str]
Inputs = PathLike | Sequence[PathLike | Stored]

STANDARD_INPUT = Path("-")
_HIDDEN = ("_", ".", "~$")
_COMPRESSION_BY_MAGIC = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}


class Span(NamedTuple):
    """Some rows of a Parquet file: the piece's number, its rows, and their share of all."""

    number: int
    start: int
    stop: int
    share: float


@dataclass(frozen=True)
class Source:
    """One input file.

    Attributes
    ----------
    path : Path or Stored
        Where its bytes are.
    name : str
        What messages call it.
    format : str
    relative : Path
        Its place below the folder or the glob in which it was found.
    documents : tuple of Source
        For the format ``"documents"``, the files that are the rows.
    span : Span or None
        The rows to read, if not all.
    """

    path: Path | Stored
    name: str
    format: str
    relative: Path = field(default_factory=Path)
    documents: tuple["Source", ...] = ()
    span: Span | None = None

    @property
    def is_pipe(self) -> bool:
        """Whether it can be read only once."""
        return not self.documents and (self.path == STANDARD_INPUT or not self.path.is_file())

    @property
    def size(self) -> int:
        """Its bytes on disk; 0 for a pipe."""
        if self.documents:
            return sum(document.size for document in self.documents)
        size = 0 if self.is_pipe else self.path.stat().st_size
        return round(size * self.span.share) if self.span else size

    def absolute(self) -> "Source":
        """As a process in another folder can find it."""
        documents = tuple(document.absolute() for document in self.documents)
        return replace(self, path=self.path.resolve(), documents=documents)

    @property
    def partitions(self) -> dict[str, str | None]:
        """The Hive keys among its folders, such as ``year=2024``."""
        pairs = (folder.split("=", 1) for folder in self.relative.parent.parts if "=" in folder)
        return {
            unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for key, value in pairs
        }


class Stream(io.BufferedReader):
    """The decompressed bytes of a source. Leaves the file beneath it for `open_source` to close."""

    def __init__(self, data: Any, source: Source, file: io.BufferedReader) -> None:
        super().__init__(data)
        self.source, self._file, self._size = source, file, source.size
        self.notes: list[str] = []

    @property
    def progress(self) -> float:
        """How much of the file has been read, from 0 to 1."""
        return self._file.tell() / self._size if self._size else 0.0


def find_sources(
    inputs: Inputs, format: str | None = None, outputs: Iterable[Path | Stored] = ()
) -> list[Source]:
    """The files to read, in sorted order, without ``_*``, ``.*`` and the `outputs`."""
    given = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    written = [path.resolve() for path in outputs]
    found: dict[Path | Stored, Source] = {}
    for place in map(locate, given):
        if isinstance(place, Stored):
            expanded = _expand_stored(place, format, written)
        else:
            expanded = _expand(place, format, [path for path in written if isinstance(path, Path)])
        for source in expanded:
            found.setdefault(source.path.resolve(), source)
    sources = sorted(found.values(), key=lambda source: str(source.path))
    if not sources:
        raise InputError("There is no input. Give a file, a folder, a glob, or - for a pipe.")
    if format == DOCUMENTS:
        return [Source(first := locate(given[0]), str(first), DOCUMENTS, documents=tuple(sources))]
    return sources


def _expand(path: Path, format: str | None, written: list[Path]) -> list[Source]:
    if path == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Give a file, or pipe one in.")
        return [replace(_source(path, path, format or "csv"), name="standard input")]
    if path.exists() and not path.is_dir():
        if any(output.exists() and path.samefile(output) for output in written):
            raise InputError(f"{path} is both input and output. Give the output another name.")
        return [_source(path, Path(path.name), format)]
    if not path.is_dir() and not glob.has_magic(str(path)):
        raise InputError(f"{path} does not exist. Check the name.")

    if path.is_dir():
        root, matches = path, [path]
    else:
        root = Path(*takewhile(lambda part: not glob.has_magic(part), path.parts))
        matches = [Path(match) for match in glob.glob(str(path), recursive=True)]
    if root.resolve() in written:
        raise InputError(f"{root} is both input and output. Give the output another folder.")
    # An output folder that holds the input, as "-o ./" does, hides nothing.
    written = [output for output in written if not root.resolve().is_relative_to(output)]
    files = [
        file
        for match in matches
        for file in (_walk(match, format) if match.is_dir() else [match])
        if not any(part.startswith(_HIDDEN) for part in file.relative_to(root).parts)
        and not any(file.resolve().is_relative_to(output) for output in written)
    ]
    if not files:
        raise InputError(f"{path} has no file to read. Check the name, or give --input-format.")
    return [_source(file, file.relative_to(root), format) for file in files]


def _expand_stored(place: Stored, format: str | None, written: list[Path | Stored]) -> list[Source]:
    parts = place.key.parts
    plain = list(takewhile(lambda part: not glob.has_magic(part), parts))
    root, pattern = place.listed(), parts[len(plain) :]
    if pattern and not root.status:
        root = Stored(place.root, PurePosixPath(*plain))
    if any(str(root) == str(output) for output in written):
        raise InputError(f"{root} is both input and output. Give the output another name.")
    if root.status:
        return [_source(root, Path(root.name), format)]
    written = [output for output in written if not root.is_relative_to(output)]
    sources = [
        _source(file, relative, format)
        for file in root.files(recursive=True)
        if _matches((relative := Path(file.key.relative_to(root.key))).parts, pattern, format)
        and not any(part.startswith(_HIDDEN) for part in relative.parts)
        and not any(file.is_relative_to(output) for output in written)
    ]
    if not sources:
        raise InputError(f"{place} has no file to read. Check the name, or give --input-format.")
    return sources


def _matches(parts: Sequence[str], pattern: Sequence[str], format: str | None) -> bool:
    """Whether a glob names this file, or a folder above it in which it counts as a table."""
    if not parts or not pattern:
        return not pattern and (not parts or _is_table(parts[-1], format))
    if pattern[0] == "**":
        return any(_matches(parts[skip:], pattern[1:], format) for skip in range(len(parts)))
    return fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:], format)


def _is_table(name: str, format: str | None) -> bool:
    found = split_format("".join(Path(name).suffixes))[0]
    return found == "txt" if format == DOCUMENTS else bool(found or format)


def _walk(folder: Path, format: str | None) -> Iterator[Path]:
    """The tables below a folder. An unreadable folder is an error, not a gap."""
    for path in folder.iterdir():
        if path.name.startswith(_HIDDEN):
            continue
        if path.is_dir():
            yield from _walk(path, format)
        elif _is_table(path.name, format):
            yield path


def _source(path: Path | Stored, relative: Path, format: str | None) -> Source:
    found = "txt" if format == DOCUMENTS else choose_format(path, format, "--input-format")[0]
    return Source(path, str(path), found, relative)


@contextmanager
def open_source(source: Source) -> Iterator[Stream]:
    """Open a file or standard input, through gzip or zstd if its first bytes say so."""
    piped = source.path == STANDARD_INPUT
    with open(sys.stdin.fileno(), "rb", closefd=False) if piped else source.path.open("rb") as file:
        compression = _compression(file)
        data = pa.CompressedInputStream(file, compression) if compression else file
        yield Stream(data, source, file)


def _compression(file: io.BufferedReader) -> str | None:
    start = file.peek(4)
    return next((c for magic, c in _COMPRESSION_BY_MAGIC.items() if start.startswith(magic)), None)


def on_disk(source: Source, stack: ExitStack) -> Source:
    """The source as a plain file that can be read in any order: a temporary copy if need be."""
    must_be_local = isinstance(source.path, Stored) and source.format in ("arrow", "xlsx")
    if not (source.is_pipe or must_be_local):
        with source.path.open("rb") as file:
            if source.format in TEXT_FORMATS or not _compression(file):
                return source
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), f"input.{source.format}")
    with open_source(source) as stream, copy.open("wb") as target:
        shutil.copyfileobj(stream, target)
    return replace(source, path=copy)
