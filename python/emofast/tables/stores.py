"""Files in object stores, such as ``s3://bucket/key``, through pyarrow's file systems."""

import hashlib
import io
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

import pyarrow as pa

from emofast.errors import InputError

_URL = re.compile(r"(\w{2,}://[^/?]*)/*(.*?)(?:\?(\w+=.*))?", re.DOTALL)
_READ_BYTES = 1 << 20


class Status(NamedTuple):
    st_size: int
    st_mtime_ns: int


@dataclass(frozen=True)
class Stored:
    """A key in a store, with as much of `pathlib.Path` as reading and publishing need.

    Attributes
    ----------
    root : str
        The bucket's URL. Its query holds pyarrow's options.
    status : Status or None
        Known once the file has been listed.
    """

    root: str = field(repr=False)
    key: PurePosixPath
    status: Status | None = field(default=None, compare=False)

    def __str__(self) -> str:
        bucket = re.sub(r"(?<=//).*@|\?.*", "", self.root)  # without any password
        return "/".join([bucket, *self.key.parts])

    def __truediv__(self, other: str | os.PathLike[str]) -> "Stored":
        return Stored(self.root, self.key / Path(other).as_posix())

    @property
    def name(self) -> str:
        return self.key.name

    @property
    def parent(self) -> "Stored":
        return Stored(self.root, self.key.parent)

    def resolve(self) -> "Stored":
        return self

    def is_relative_to(self, other: object) -> bool:
        return isinstance(other, Stored) and f"{self}/".startswith(f"{other}/")

    def is_file(self) -> bool:
        return self.status is not None or self.listed().status is not None

    def stat(self) -> Status:
        if status := self.status or self.listed().status:
            return status
        raise InputError(f"{self} does not exist. Check the name.")

    def listed(self) -> "Stored":
        """With its status, if it is a file."""
        with self._reaching() as (system, path):
            return replace(self, status=_status(system.get_file_info(path)))

    def files(self, *, recursive: bool) -> list["Stored"]:
        """The files below this key."""
        from pyarrow.fs import FileSelector

        with self._reaching() as (system, path):
            found = system.get_file_info(FileSelector(path, True, recursive))
        return [
            replace(self / PurePosixPath(info.path).relative_to(path), status=_status(info))
            for info in found
            if info.is_file
        ]

    def open_native(self) -> pa.NativeFile:
        with self._reaching() as (system, path):
            return system.open_input_file(path)

    def open(self, mode: str) -> io.BufferedReader:
        """For reading bytes, whatever the mode."""
        return io.BufferedReader(self.open_native(), _READ_BYTES)

    def upload(self, finished: Path) -> None:
        """Copy a whole file to this key. A store shows it only once all of it has arrived."""
        from pyarrow.fs import copy_files

        with self._reaching() as (system, path):
            copy_files(str(finished.resolve()), path, destination_filesystem=system)

    def unlink(self) -> None:
        with self._reaching() as (system, path):
            system.delete_file(path)

    def local_twin(self) -> Path:
        """Where this machine keeps an output until it is whole, so that a run can be resumed."""
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "emofast")
        return (
            cache
            / hashlib.sha256(f"{self.root} {self.key}".encode()).hexdigest()[:16]
            / (self.name or "bucket")
        )

    @contextmanager
    def _reaching(self) -> Iterator[tuple[Any, str]]:
        try:
            system, bucket = _file_system(self.root)
            yield system, "/".join([bucket, *self.key.parts])
        except pa.ArrowInvalid as error:  # whose message may repeat a password
            raise InputError(f"{self} is in no store that pyarrow knows. Check the URL.") from error
        except OSError as error:
            raise OSError(f"{self} cannot be reached: {' '.join(str(error).split())}") from error


def locate(given: str | os.PathLike[str] | Stored) -> Path | Stored:
    """A URL as a place in a store, and anything else as a path."""
    if isinstance(given, Stored):
        return given
    if not (url := _URL.fullmatch(os.fspath(given))):
        return Path(given).expanduser()
    root, key, query = url.groups("")
    if root == "file://":
        return Path("/", key)
    options = dict(parse_qsl(query))
    if root.startswith("s3:"):  # In the URL, these reach the workers too.
        options = _s3_options(options)
    return Stored(f"{root}?{urlencode(options)}" if options else root, PurePosixPath(key))


def _s3_options(given: dict[str, str]) -> dict[str, str]:
    setting = os.environ.get
    found = {
        "region": setting("AWS_REGION") or setting("AWS_DEFAULT_REGION"),
        "endpoint_override": setting("AWS_ENDPOINT_URL_S3") or setting("AWS_ENDPOINT_URL"),
    }
    return {name: value for name, value in found.items() if value} | given


@contextmanager
def scratch_file(destination: Stored) -> Iterator[Path]:
    """A temporary path to write to, which is uploaded if nothing goes wrong."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "draft")
        destination.upload(Path(folder, "draft"))


@cache
def _file_system(root: str) -> tuple[Any, str]:
    from pyarrow.fs import FileSystem

    system, bucket = FileSystem.from_uri(root)
    return system, bucket


def _status(info: Any) -> Status | None:
    return Status(info.size, info.mtime_ns or 0) if info.is_file else None
