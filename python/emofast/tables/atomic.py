"""Files that appear under their name only when they are whole."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from emofast.errors import InputError


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A temporary folder, hidden so that no run takes it for input."""
    # Windows deletes no file that is open, as one may be after an error, which this would hide.
    with tempfile.TemporaryDirectory("", ".emofast-", parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path to write to, which takes the place of `path` if nothing goes wrong."""
    target = Path(path)
    if is_device(target):
        yield target
        return
    check_writable(target)
    with scratch_folder(target.resolve().parent) as folder:
        yield folder / target.name
        publish(folder / target.name, target)


def is_device(path: Path) -> bool:
    """Whether a path, such as /dev/null or a named pipe, is to be written to and not replaced."""
    named = path.as_posix().startswith(("/dev/std", "/dev/fd/"))
    return named or (path.exists() and not path.is_file() and not path.is_dir())


def check_writable(path: Path) -> None:
    """Make the folder of a file to come, or say now why the file cannot be written."""
    if is_device(path):
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    folder = path.resolve().parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (PermissionError, FileExistsError, NotADirectoryError, FileNotFoundError) as error:
        raise InputError(f"{path} cannot be made: {error.strerror}. Give another path.") from None
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"{path} may not be written. Give another path.")


def publish(finished: Path, target: Path) -> None:
    """Rename a finished file, keeping the permissions of the one it replaces and links to it."""
    with finished.open("ab") as file:
        os.fsync(file.fileno())  # or a power cut could leave the name on half a file
    if target.exists():
        shutil.copymode(target, finished)
    finished.replace(target.resolve())
