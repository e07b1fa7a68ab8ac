"""The file that holds a model: a zip of one JSON header and raw arrays, with a checksum.

Nothing in a file is run, and each part checks whatever a kernel would index with.
"""

import hashlib
import json
import math
import os
import zipfile
from dataclasses import Field, dataclass, fields
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import numpy as np

from emofast._kernels.arrays import Array
from emofast.errors import InputError

FORMAT_VERSION = 2
MOST_UNPACKED_BYTES = 1 << 30  # a small file must not fill the memory when it is opened

_HEADER = "model.json"
_CHECKSUM = "checksum"
_MOST_HEADER_BYTES = 1 << 24  # parsed JSON takes many times its size
_LARGEST_HALF = float(np.finfo(np.float16).max)

StoredHalves = Annotated[Array, np.dtype("<f2")]
StoredFloats = Annotated[Array, np.dtype("<f4")]
StoredIds = Annotated[Array, np.dtype("<i4")]
StoredBytes = Annotated[Array, np.dtype("u1")]


class Contents(NamedTuple):
    """What a file holds: the header, and the bytes of each array under its name."""

    header: dict[str, Any]
    members: dict[str, bytes]

    def packed(self) -> dict[str, bytes]:
        header = {"format": "emofast", "version": FORMAT_VERSION} | self.header
        return {_HEADER: json.dumps(header, indent=1).encode(), **self.members}


def _stored_type(item: Field[Any]) -> Any:
    """The type in which a field's array is stored, or None if it holds none."""
    return getattr(item.type, "__metadata__", [None])[0]


@dataclass(frozen=True, eq=False)
class ModelPart:
    """A piece of a model that names, saves and checks its own arrays.

    Its fields are arrays of the types above, other parts, and plain JSON values.
    """

    def __post_init__(self) -> None:
        """Arrays take their stored types at once, so that saving never changes a score."""
        for item in fields(self):
            if (dtype := _stored_type(item)) is not None:
                array = getattr(self, item.name)
                if dtype == np.float16 != array.dtype:
                    array = np.clip(array, -_LARGEST_HALF, _LARGEST_HALF)
                object.__setattr__(self, item.name, np.ascontiguousarray(array, dtype))

    def __getstate__(self) -> dict[str, Any]:
        """Without what is cached."""
        return {item.name: getattr(self, item.name) for item in fields(self)}

    def is_sound(self) -> bool:
        """Whether its own fields fit together."""
        raise NotImplementedError

    def describe(self, path: str, members: dict[str, bytes]) -> dict[str, Any]:
        """Its piece of the header. Its arrays are added to `members`, under this path."""
        described = self.__getstate__()
        for name, value in described.items():
            if isinstance(value, ModelPart):
                described[name] = value.describe(f"{path}/{name}", members)
            elif isinstance(value, np.ndarray):
                described[name], members[f"{path}/{name}"] = {"shape": value.shape}, value.tobytes()
        return described

    @classmethod
    def restore(cls, described: dict[str, Any], path: str, members: dict[str, bytes]) -> Self:
        """The reverse of `describe`."""
        values = {}
        for item in fields(cls):
            value, inner = described[item.name], f"{path}/{item.name}"
            if (dtype := _stored_type(item)) is not None:
                value = np.frombuffer(members[inner], dtype).reshape(value["shape"])
                if not _is_finite(value):
                    raise ValueError("its parts do not fit together")
            elif isinstance(item.type, type) and issubclass(item.type, ModelPart):
                value = item.type.restore(value, inner, members)
            elif item.type is float and not math.isfinite(value):
                raise ValueError("its parts do not fit together")
            values[item.name] = value
        if not (part := cls(**values)).is_sound():
            raise ValueError("its parts do not fit together")
        return part


def _is_finite(array: Array) -> bool:
    if array.dtype == np.float16:  # NumPy converts each half to test it, ten times slower
        return not (array.view(np.uint16) & 0x7C00 == 0x7C00).any()
    return array.dtype.kind != "f" or bool(np.isfinite(array).all())


def digest(members: dict[str, bytes]) -> str:
    checksum = hashlib.sha256()
    for name, content in sorted(members.items()):
        checksum.update(f"{name}\0{len(content)}\0".encode())
        checksum.update(content)
    return checksum.hexdigest()


def write_file(contents: Contents, path: str | os.PathLike[str]) -> None:
    """Write it whole or not at all. The same contents always give the same bytes."""
    from emofast.tables import atomic_path

    members = contents.packed()
    members[_CHECKSUM] = digest(members).encode()
    if sum(map(len, members.values())) > MOST_UNPACKED_BYTES:
        raise InputError("The model is over 1 GiB, and could not be opened. Fit fewer components.")
    if len(members[_HEADER]) > _MOST_HEADER_BYTES:
        raise InputError(
            "The model's lexicon, norms and stop words are over 16 MiB, so it could not be "
            "opened. List fewer words."
        )
    with atomic_path(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def _unpack(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        listed = archive.infolist()
        if any(member.compress_type not in (0, zipfile.ZIP_DEFLATED) for member in listed):
            raise ValueError("it is packed in an unknown way")
        too_large = sum(member.file_size for member in listed) > MOST_UNPACKED_BYTES
        if too_large or archive.getinfo(_HEADER).file_size > _MOST_HEADER_BYTES:
            raise InputError(f"{path} unpacks to more than a model may: 1 GiB, 16 MiB of it JSON.")
        # Asking for the stated size keeps a member that lies about it from filling the memory.
        return {member.filename: archive.open(member).read(member.file_size) for member in listed}


def read_file(path: Path) -> tuple[Contents, str]:
    """The contents, in the format version that they were written in, and their checksum."""
    members = _unpack(path)
    header = json.loads(members[_HEADER])
    if header["format"] != "emofast":
        raise ValueError("it is of another format")
    if header["version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {header['version']}, and this emofast reads up to "
            f"{FORMAT_VERSION}. Upgrade emofast."
        )
    checksum = members.pop(_CHECKSUM).decode()
    if checksum != digest(members):
        raise ValueError("its checksum does not match")
    return Contents(header, members), checksum
