"""Finding a corpus's files, wherever its archive was unpacked."""

import os
from fnmatch import fnmatch
from pathlib import Path

from emofast.errors import InputError

FilePath = str | os.PathLike[str]


class MissingFiles(InputError):
    """A folder does not hold a corpus."""


def find_files(folder: FilePath, *patterns: str) -> list[Path]:
    """The files at any depth whose names match a pattern in any case, one of each name."""
    root = Path(folder).expanduser()
    if not root.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the data.")
    found: dict[str, Path] = {}
    for parent, folders, names in os.walk(root, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if not name.startswith(".") and any(fnmatch(name.lower(), each) for each in patterns):
                found.setdefault(name, Path(parent, name))
    return list(found.values())


def require_files(folder: FilePath, what: str, *patterns: str) -> list[Path]:
    """As `find_files`, but at least one."""
    if not (found := find_files(folder, *patterns)):
        raise MissingFiles(f"{folder} has no {' or '.join(patterns)}. Unpack {what} into it.")
    return found
