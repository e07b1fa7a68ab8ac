"""Between Python's strings and the offsets and bytes of an Arrow string array."""

from itertools import count, takewhile
from typing import Any

import numpy as np
import pyarrow as pa

from emofast._kernels.arrays import Bytes, Offsets


def pack_strings(strings: list[Any], begin: int, offsets: Offsets, text: Bytes) -> int:
    block, room = strings[begin : begin + len(offsets) - 1], len(text) - offsets[0]
    try:
        ends = np.fromiter(map(str.__len__, block), np.int64, len(block)).cumsum()
    except TypeError:
        leading = list(takewhile(lambda value: issubclass(type(value), str), block))
        return pack_strings(leading, 0, offsets, text)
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
    strings = pa.LargeStringArray.from_buffers(
        len(offsets) - 1, *map(pa.py_buffer, (offsets, text))
    )
    numbers.update(zip(strings.to_numpy(zero_copy_only=False).tolist(), count(len(numbers))))
