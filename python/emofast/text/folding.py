"""Changing case and stripping accents while texts are packed, by a table of characters."""

from collections.abc import Callable

import numpy as np

from emofast.text.alphabet import CODE_POINTS, PAGE

_ROW_BYTES = 16  # one vector: up to 15 bytes of UTF-8, and last their count plus one


class Unfoldable(Exception):
    """A text has a character whose replacement the table cannot hold."""


class Folding:
    """What each character becomes, worked out when a text first has it.

    `fold` gives a character's replacement, or None if that depends on its neighbours. All that it
    may do to ASCII is to put every capital in lower case.
    """

    def __init__(self, fold: Callable[[str], str | None]) -> None:
        self._fold = fold
        self._pages: set[int] = set()
        self.table = np.zeros(CODE_POINTS * _ROW_BYTES, np.uint8)
        self.learn("A")

    def learn(self, text: str) -> bool:
        """Fill in the rows that this text needs, and say whether any was missing."""
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        has_row = self.table[_ROW_BYTES - 1 :: _ROW_BYTES]
        missing = np.unique(codes[has_row[codes] == 0])
        for page in set((missing // PAGE).tolist()) - self._pages:
            rows = b"".join(self._row(chr(page * PAGE + i)) for i in range(PAGE))
            # Unlike NumPy, a memoryview keeps the GIL, so no other thread sees half a row.
            self.table.data[page * len(rows) : (page + 1) * len(rows)] = rows
            self._pages.add(page)
        if not has_row[missing].all():
            raise Unfoldable
        return bool(len(missing))

    def _row(self, character: str) -> bytes:
        folded = self._fold(character)
        encoded = (folded or "").encode(errors="surrogatepass")
        if folded is None or len(encoded) >= _ROW_BYTES:
            return bytes(_ROW_BYTES)
        return encoded.ljust(_ROW_BYTES - 1, b"\0") + bytes([len(encoded) + 1])
