"""The evaluation files of the IEMOCAP corpus."""

import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from emofast.agreement.ratings import DIMENSIONS
from emofast.errors import InputError
from emofast.tables import read_text

SCALE = (1.0, 5.0)  # the corpus's, for all three dimensions

_TURN = re.compile(r"^\[[\d.]+ *- *[\d.]+\]\s+(Ses(\d+)\S+)", re.MULTILINE)
_CATEGORIES = re.compile(r"C-([EFM])(\d+):([^(]*)")
_VALUE = r"\s*(\d+(?:\.\d+)?)?\s*"
_ATTRIBUTES = re.compile(rf"A-([EFM])(\d+):\s*val{_VALUE};\s*act{_VALUE};\s*dom{_VALUE}(?:;|$)")
_COLUMNS = ("item", "rater", "group", "label", *DIMENSIONS)


def evaluation_files(path: Path) -> list[Path]:
    """The evaluation files at or below a path; none if it holds something else."""
    found = [path]
    if path.is_dir():
        found = sorted(path.glob("**/EmoEvaluation/*.txt")) or sorted(path.glob("*.txt"))
    found = [f for f in found if f.suffix == ".txt" and f.is_file() and not f.name.startswith(".")]
    return found if any(_TURN.search(read_text(file)[:1000]) for file in found) else []


def read_evaluations(files: list[Path]) -> pa.Table:
    """One row for each line of categories or of attributes."""
    rows = [row for file in files for row in _rows(file)]
    return pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(_COLUMNS, pa.string())))


def _rows(file: Path) -> Iterator[dict[str, str]]:
    turn = None
    for number, line in enumerate(map(str.strip, read_text(file).split("\n")), 1):
        if not line or line.startswith("%"):
            continue
        if heading := _TURN.match(line):
            turn = heading
            continue
        rating = _CATEGORIES.match(line) or _ATTRIBUTES.match(line)
        if not (turn and rating):
            raise InputError(
                f'{file}, line {number}: "{line[:60]}" is neither a turn nor a rating of one. '
                "Correct or delete the line."
            )
        kind, evaluator, *values = rating.groups()
        # Each session has its own F1 and M1, so they are named after it: F01, M03.
        rater, group = (kind + evaluator, "others") if kind == "E" else (kind + turn[2], "self")
        rated = zip(["label"] if rating.re is _CATEGORIES else DIMENSIONS, values, strict=True)
        yield {"item": turn[1], "rater": rater, "group": group, **dict(rated)}
