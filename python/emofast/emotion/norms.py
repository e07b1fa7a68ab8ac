"""Reading word norms of valence, arousal and dominance, and bringing them to ANEW's 1 to 9."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from emofast._kernels.arrays import Array
from emofast.emotion.lexicon import is_preamble, number
from emofast.errors import InputError
from emofast.tables import read_rows

# The headings of ANEW, Warriner et al. and NRC-VAD, in lower case and letters only.
_HEADINGS = (
    "word|words|term|description|englishword",
    "v|valence|(v|val|valence)(mean|mn)(sum)?",
    "a|arousal|activation|(a|aro|arousal)(mean|mn)(sum)?",
    "d|dominance|(d|dom|dominance)(mean|mn)(sum)?",
)
_SCALES = ((0, 1), (-1, 1), (1, 9))


class Norms(NamedTuple):
    words: list[str]
    points: Array


def _columns(cells: list[str]) -> list[int] | None:
    heads = [re.sub("[^a-z]", "", cell.lower()) for cell in cells]
    found = [[i for i, head in enumerate(heads) if re.fullmatch(name, head)] for name in _HEADINGS]
    return [columns[0] for columns in found] if all(found) else None


def _read_file(path: Path) -> list[tuple[str, str, list[Any]]]:
    """Each word's place for messages, the word, and its three cells."""
    rows = read_rows(path)
    for i, (_, cells) in enumerate(rows):
        if columns := _columns(cells):
            body = rows[i + 1 :]
            break
        if len(cells) == 4 and not is_preamble(cells) and any(number(c) is not None for c in cells):
            columns, body = [0, 1, 2, 3], rows[i:]
            break
    else:
        raise InputError(
            f"{path} has no columns word, valence, arousal and dominance. Name them so."
        )
    picked = ((line, [cells[c] if c < len(cells) else "" for c in columns]) for line, cells in body)
    return [(f"{path}, line {line}", word, values) for line, (word, *values) in picked]


def read_norms(source: Any) -> Norms:
    """From a mapping of word to three numbers, or from a table."""
    if isinstance(source, Mapping):
        where, listed = (
            "The norms",
            [("The norms", str(w), list(np.ravel(v))) for w, v in source.items()],
        )
    elif isinstance(source, str | os.PathLike):
        where, listed = str(source), _read_file(Path(source))
    else:
        raise InputError(
            f"norms is {type(source).__name__}. Give a mapping of word to numbers, or a path."
        )
    points = [[number(value) for value in values] for _, _, values in listed]
    for (place, word, _), point in zip(listed, points, strict=True):
        if len(point) != 3 or None in point or not word.strip():
            raise InputError(
                f'{place}: "{word}" needs a valence, an arousal and a dominance. Give all three.'
            )
    if not points:
        raise InputError(f"{where} has no words. Give at least one.")
    values = np.array(points)
    for low, high in _SCALES:
        if low <= values.min() and values.max() <= high:
            return Norms(
                [word.strip().lower() for _, word, _ in listed],
                1 + 8 * (values - low) / (high - low),
            )
    raise InputError(
        f"{where}: the values run from {values.min():g} to {values.max():g}. Bring them to a scale "
        "of 1 to 9, 0 to 1, or -1 to 1."
    )
