"""From Arrow arrays of terms to the strings and the dict that Python wants."""

import threading
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from emofast._kernels import kernels
from emofast.text.strings import text_blocks


class Numbering:
    """Builds the dict of each distinct string's position, in steps that any thread may take."""

    def __init__(self, strings: pa.Array | pa.ChunkedArray) -> None:
        self._blocks = list(text_blocks(strings))[::-1]
        self._lock = threading.Lock()
        # CPython keeps each key's hash at hand only in a dict that has held something other than a
        # string. Without it, every collision costs another cache miss.
        self._numbers: dict[Any, int] = {None: 0}
        del self._numbers[None]

    def step(self) -> None:
        with self._lock:
            if self._blocks:
                kernels.number_strings(*self._blocks.pop()()[:2], self._numbers)

    def finish(self) -> dict[str, int]:
        while self._blocks:
            self.step()
        return self._numbers


def unpack(strings: pa.Array | pa.ChunkedArray) -> list[str]:
    """These distinct strings as Python's."""
    try:
        unpacked: list[str] = strings.to_numpy(zero_copy_only=False).tolist()
    except (pa.ArrowException, UnicodeDecodeError):  # Arrow refuses a lone surrogate
        return list(Numbering(strings).finish())
    return unpacked


def surrounded(strings: pa.Array, before: str, after: str) -> pa.Array:
    first, last, nothing = (pa.scalar(text, strings.type) for text in (before, after, ""))
    return pc.binary_join_element_wise(first, strings, last, nothing)
