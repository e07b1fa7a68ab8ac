"""From a source, which may be piped, compressed or zipped, to its bytes."""

import gzip
import io
import re
import shutil
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import pyarrow as pa

from emofast.tables.atomic import scratch_folder
from emofast.tables.locations import Location
from emofast.tables.sources import STANDARD_INPUT, Source, stamp_of

_GZIP = re.compile(rb"\x1f\x8b")
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")  # pzstd starts with a skip frame.


@contextmanager
def open_source(source: Source) -> Iterator[tuple[Any, io.BufferedReader]]:
    """The unpacked bytes of a file or of standard input, and the file beneath them."""
    piped = source.path == STANDARD_INPUT
    with open(sys.stdin.fileno(), "rb", closefd=False) if piped else source.path.open() as file:
        if source.member:
            with zipfile.ZipFile(file) as archive, archive.open(source.member) as data:
                yield data, file
        elif _GZIP.match(file.peek(2)):
            yield gzip.GzipFile(fileobj=file), file
        elif _ZSTD.match(file.peek(4)):
            yield io.BufferedReader(pa.CompressedInputStream(file, "zstd")), file
        else:
            yield file, file


def on_disk(source: Source, stack: ExitStack, *, local: bool = False) -> Source:
    """The source as a plain file that can be read in any order: a temporary copy if need be."""
    with open_source(source) as (data, file):
        if data is file and not source.is_pipe and not (local and source.path.store):
            return source
        copy = Location(stack.enter_context(scratch_folder()) / "input")
        with copy.path.open("wb") as target:
            shutil.copyfileobj(data, target)
    return replace(source, path=copy, stamp=stamp_of(copy, copy.info()), member=None)
