"""Reading word norms of valence, arousal and dominance, and bringing them to ANEW's 1 to 9."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from emofast._kernels.arrays import Array
from emofast.emotion.lexicon import WORD_HEADING, Row, column_headed, number
from emofast.errors import InputError
from emofast.tables import read_rows

# The headings of ANEW, Warriner et al. and NRC-VAD.
_WORD = f"{WORD_HEADING}|description"
_DIMENSIONS = (
    "(v|val|valence|pleasure)(mean|mn)?(sum)?",
    "(a|aro|arousal|activation)(mean|mn)?(sum)?",
    "(d|dom|dominance)(mean|mn)?(sum)?",
)
_SCALES = ((0, 1), (-1, 1), (1, 9))  # NRC-VAD's two, and that of ANEW and Warriner et al.


class Norms(NamedTuple):
    words: list[str]
    points: Array


def read_norms(source: Any) -> Norms:
    """From a mapping of word to three numbers, or from a table."""
    if isinstance(source, Mapping):
        where = "The norms"
        rated = [_rated(where, str(word), list(np.ravel(point))) for word, point in source.items()]
    elif isinstance(source, str | os.PathLike):
        where = str(source)
        rated = _read_table(Path(source).expanduser())
    else:
        raise InputError(
            f"norms is {type(source).__name__}. Give a mapping of word to numbers, or a path."
        )
    if not rated:
        raise InputError(f"{where} has no words. Give at least one.")
    words, points = zip(*rated, strict=True)
    return Norms(list(words), _on_anew_scale(where, np.array(points)))


def _rated(where: str, word: str, cells: Sequence[object]) -> tuple[str, list[float]]:
    point = [value for value in map(number, cells) if value is not None]
    if not (word.strip() and len(point) == len(cells) == 3):
        raise InputError(
            f'{where}: "{word}" needs a valence, an arousal and a dominance. Give all three.'
        )
    return word.strip().lower(), point


def _read_table(path: Path) -> list[tuple[str, list[float]]]:
    columns, body = _find_columns(path, read_rows(path))
    picked = ((line, [cells[c] if c < len(cells) else "" for c in columns]) for line, cells in body)
    return [_rated(f"{path}, line {line}", word, cells) for line, (word, *cells) in picked]


def _find_columns(path: Path, rows: list[Row]) -> tuple[list[int], list[Row]]:
    """The columns of the word and its three norms, and the rows that hold them."""
    for index, (_, cells) in enumerate(rows):
        found = [column_headed(heading, cells) for heading in _DIMENSIONS]
        dimensions = [column for column in found if column is not None]
        if len(dimensions) == 3:
            word = column_headed(_WORD, cells)
            word = min(dimensions) - 1 if word is None else word
            if word < 0:
                break
            return [word, *dimensions], [row for row in rows[index + 1 :] if row[1] != cells]
        if len(cells) == 4 and sum(number(cell) is not None for cell in cells[1:]) > 1:
            return [0, 1, 2, 3], rows[index:]
    raise InputError(f"{path} has no columns word, valence, arousal and dominance. Name them so.")


def _on_anew_scale(where: str, points: Array) -> Array:
    least, most = points.min(), points.max()
    for low, high in _SCALES:
        # So many words would reach further on a scale that ended at 9.
        if low <= least and most <= high and not (high == 9 and most <= 7 and len(points) >= 100):
            return np.asarray(1 + 8 * (points - low) / (high - low))
    raise InputError(
        f"{where}: the values run from {least:g} to {most:g}. Bring them to a scale "
        "of 1 to 9, 0 to 1, or -1 to 1."
    )
