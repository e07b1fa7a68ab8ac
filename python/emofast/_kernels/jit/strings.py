"""Between Python's strings and the offsets and bytes of an Arrow string array."""

from itertools import count, pairwise, takewhile
from typing import Any

import numpy as np

from emofast._kernels.arrays import Array, Bytes, Offsets
from emofast._kernels.jit.compiling import kernel

_FOLD_BYTES = 16  # what a code point becomes: up to 15 bytes, and last their count plus one


@kernel
def _fold(codes: Array, ends: Offsets, folds: Bytes, offsets: Offsets, text: Bytes) -> int:
    at, to = 0, offsets[0]
    for i, end in enumerate(ends):
        for code in codes[at:end]:
            row = _FOLD_BYTES * code
            size = folds[row + _FOLD_BYTES - 1] - 1
            if size < 0 or to + size > len(text):
                return i
            for byte in range(size):
                text[to + byte] = folds[row + byte]
            to += size
        at, offsets[i + 1] = end, to
    return len(ends)


def pack_strings(
    strings: list[Any], begin: int, folds: Bytes, offsets: Offsets, text: Bytes
) -> int:
    block, room = strings[begin : begin + len(offsets) - 1], len(text) - offsets[0]
    try:
        ends = np.fromiter(map(str.__len__, block), np.int64, len(block)).cumsum()
    except TypeError:
        leading = list(takewhile(lambda value: issubclass(type(value), str), block))
        return pack_strings(leading, 0, folds, offsets, text)
    if len(folds):
        codes = np.frombuffer("".join(block).encode("utf-32-le", "surrogatepass"), np.uint32)
        return _fold(codes, ends, folds, offsets, text)
    ends = ends[ends <= room]
    joined = "".join(block[: len(ends)])
    encoded = np.frombuffer(joined.encode(errors="surrogatepass"), np.uint8)
    if len(encoded) > len(joined):
        # A string ends later by as many bytes as have continued a character up to there.
        continuing = np.flatnonzero(encoded & 0xC0 == 0x80)
        ends += (continuing - np.arange(len(continuing))).searchsorted(ends, "right")
        ends = ends[ends <= room]
    offsets[1 : len(ends) + 1] = offsets[0] + ends
    text[offsets[0] : offsets[len(ends)]] = encoded[: offsets[len(ends)] - offsets[0]]
    return len(ends)


def number_strings(offsets: Offsets, text: Bytes, numbers: dict[str, int]) -> None:
    raw = text[offsets[0] : offsets[-1]].tobytes()
    spans = pairwise((offsets - offsets[0]).tolist())
    strings = [raw[begin:end].decode("utf-8", "surrogatepass") for begin, end in spans]
    numbers.update(zip(strings, count(len(numbers))))
