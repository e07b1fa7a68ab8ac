"""How the kernels, and the functions that they call, are compiled."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_INNER = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}

# Numba judges a cached kernel by its own file alone, and would keep the old code of what it imports
# through an upgrade. So each kernel's name, which is that of its cache, ends in this checksum.
_SOURCES = zlib.crc32(
    b"".join(map(Path.read_bytes, sorted(Path(__file__).parents[1].rglob("*.py"))))
)


def kernel(function: Function) -> Function:
    """Compile at the first call; cache beside the source, or else in the user's cache folder."""
    function.__qualname__ += f"_{_SOURCES:08x}"
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, njit(function, cache=True, **options))
    except RuntimeError:  # neither folder is writable, as in a locked-down container
        return cast(Function, njit(function, **options))


def inner(function: Function) -> Function:
    """A function that only compiled code may call."""
    return cast(Function, njit(function, forceinline=False, **_INNER))


def inline(function: Function) -> Function:
    """The same, for the body of a hot loop."""
    return cast(Function, njit(function, forceinline=True, **_INNER))
