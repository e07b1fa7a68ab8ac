"""Saving and opening models: a zip of one JSON header and raw arrays, with a checksum.

Nothing in a file is run, and everything that a kernel would index with is checked first.
"""

import hashlib
import json
import os
import zipfile
import zlib
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from emofast.emotion.model import Model, choose_groups
from emofast.emotion.projections import Points, Topics
from emofast.emotion.table import ALPHABETS, SCORES, Table
from emofast.errors import InputError

FORMAT_VERSION = 1
MOST_UNPACKED_BYTES = 1 << 30
BUILTIN_PATH = Path(__file__).with_name("builtin.emofast")

_HEADER, _CHECKSUM = "model.json", "checksum"
_MOST_HEADER_BYTES = 1 << 24
_PARTS = {"table": Table, "topics": Topics, "points": Points}
_DTYPES = {"values": "<f2", "roles": "u1", "steps": "<i4", "term_of": "<i4"}  # or else float32


def _members(model: Model) -> dict[str, bytes]:
    header: dict[str, Any] = {"format": "emofast", "version": FORMAT_VERSION}
    members = {}
    for part in filter(None, (model.table, model.projection)):
        part_name = type(part).__name__.lower()
        described = header[part_name] = {}
        for name in (field.name for field in fields(part)):
            value = getattr(part, name)
            if isinstance(value, np.ndarray):
                described[name] = {"shape": value.shape}
                value = value.astype(_DTYPES.get(name, "<f4")).tobytes()
            if isinstance(value, bytes):
                members[f"{part_name}/{name}"] = value
            else:
                described[name] = value
    for name in "categories", "groups", "neutral", "threshold", "about":
        header[name] = getattr(model, name)
    return {_HEADER: json.dumps(header, indent=1).encode(), **members}


def _digest(members: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, content in sorted(members.items()):
        digest.update(f"{name}\0{len(content)}\0".encode())
        digest.update(content)
    return digest.hexdigest()


def checksum_of(model: Model) -> str:
    return _digest(_members(model))


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write the file whole or not at all. The same model always gives the same bytes."""
    from emofast.tables import atomic_path

    members = _members(model)
    members[_CHECKSUM] = _digest(members).encode()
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


def _part(name: str, header: dict[str, Any], members: dict[str, bytes]) -> Any:
    values = dict(header[name])
    for field in fields(_PARTS[name]):
        content = members.get(f"{name}/{field.name}")
        if field.name == "spellings":
            values[field.name] = content
        elif content is not None:
            array = np.frombuffer(content, _DTYPES.get(field.name, "<f4"))
            values[field.name] = array.reshape(values[field.name]["shape"])
    return _PARTS[name](**values)


def _is_finite(array: Any) -> bool:
    if array.dtype == np.float16:  # NumPy converts each half to test it, ten times slower
        return not (array.view(np.uint16) & 0x7C00 == 0x7C00).any()
    return bool(np.isfinite(array).all())


def _is_sound(model: Model) -> bool:
    table, projection, k = model.table, model.projection, len(model.categories)
    n, width, effects = len(table), SCORES + k + 1, table.effects
    if not (
        table.values.shape == (n, width)
        and table.spellings.count(0) == n >= 2
        and table.spellings.decode().endswith("\0")
        and table.negation.shape == (width, width)
        and table.roles.shape == (n,)
        and effects.shape[1:] == (5,)
        and table.roles.max() < len(effects) <= 256
        and ((effects >= 0) & (effects <= [100, 100, 1, 1, 100])).all()
        and table.steps.shape[1:] == (3,)
        and ((table.steps >= 0) & (table.steps < n)).all()
        and (table.steps[:, 0] < table.steps[:, 2]).all()
        and table.alphabet in ALPHABETS
        and type(table.names_end) is int
        and 0 <= table.names_end <= n
        and choose_groups(model.groups, model.categories) == model.groups
        and "".join(model.groups).encode()  # refuses a lone surrogate, as Arrow would
        and isinstance(model.about, dict)
        and all(map(_is_finite, (table.values, table.negation)))
    ):
        return False
    if isinstance(projection, Topics):
        n_terms, n_topics = projection.terms.shape
        return bool(
            projection.method in ("lsa", "nmf", "plsa")
            and n_terms * n_topics > 0
            and projection.term_of.shape == (n,)
            and ((projection.term_of >= -1) & (projection.term_of < n_terms)).all()
            and projection.global_weights.shape == (n_terms,)
            and projection.topic_weights.shape == (n_topics,)
            and projection.emotions.shape == (k, n_topics)
        )
    return projection is None or projection.centres.shape == (k + 1, 3)


def _open(path: Path) -> Model:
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
    if checksum != _digest(members):
        raise ValueError("its checksum does not match")
    table, *projection = (_part(name, header, members) for name in _PARTS if name in header)
    model = Model(
        table,
        tuple(header["categories"]),
        header["groups"],
        projection[0] if projection else None,
        bool(header["neutral"]),
        float(header["threshold"]),
        header["about"],
    )
    if not _is_sound(model):
        raise ValueError("its parts do not fit together")
    vars(model)["checksum"] = checksum
    return model


def load_model(path: str | os.PathLike[str]) -> Model:
    try:
        return _open(Path(path))
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
        *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
    ) as error:
        reason = " ".join(str(error).split())[:100]
        raise InputError(
            f"{path} is damaged or is not an emofast model ({reason}). Copy it again, or make one "
            "with emofast fit."
        ) from error


@cache
def builtin_model() -> Model:
    return load_model(BUILTIN_PATH)


def resolve_model(model: Any) -> Model:
    """The model meant by None, a path, a fitted classifier or a `Model`."""
    if model is None:
        return builtin_model()
    if isinstance(model, Model):
        return model
    if isinstance(model, str | os.PathLike):
        return load_model(model)
    if hasattr(model, "fitted_model"):
        return resolve_model(model.fitted_model())
    raise TypeError(f"model is {type(model).__name__}; expected an EmotionClassifier or a path.")
