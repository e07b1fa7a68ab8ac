"""The words behind kept rows' labels: from the file if it has them, else by scoring those again."""

from contextlib import suppress

import msgspec
import polars as pl

from emofast.emotion.scoring import Scorer
from emofast.findings.excerpts import LONGEST_TEXT

_PROBED_ROWS = 200  # enough to tell models apart, and quick even for the encoder
# Files round their scores.
_SCORE_TOLERANCE = 0.002
# A few texts may have changed on their way through a spreadsheet.
_LEAST_SHARE_ALIKE = 0.95


class _Evidence(msgspec.Struct):
    word: str


def evidence_words(rows: pl.DataFrame, scorer: Scorer) -> list[list[str]]:
    """For rows with ``text``, ``label`` and ``evidence``, the words as written, strongest first.

    Where the row has no evidence and `scorer` gives another label, there are none.
    """
    found = [_read(cell) for cell in rows["evidence"]]
    lacking = [place for place, words in enumerate(found) if words is None]
    again = scorer(rows["text"].gather(lacking).to_list()).select(["emotion", "evidence"])
    for place, row in zip(lacking, again.to_pylist(), strict=True):
        if row["emotion"] == rows["label"][place]:
            found[place] = [item["word"] for item in row["evidence"] or ()]
    return [words or [] for words in found]


def gives_these_scores(rows: pl.DataFrame, scorer: Scorer) -> bool:
    """Whether some rows of a sample, scored again, come out as they stand."""
    whole = rows.filter(pl.col("text").str.len_chars() < LONGEST_TEXT).drop_nulls("strength")
    probed = whole.bottom_k(_PROBED_ROWS, by="lot")
    alike = [
        abs((again.get(row["label"]) or 0) - row["strength"]) < _SCORE_TOLERANCE
        for row, again in zip(
            probed.to_dicts(), scorer(probed["text"].to_list()).to_pylist(), strict=True
        )
    ]
    return bool(alike) and sum(alike) >= _LEAST_SHARE_ALIKE * len(alike)


def _read(cell: str | None) -> list[str] | None:
    with suppress(msgspec.DecodeError):
        return [item.word for item in msgspec.json.decode(cell or "", type=list[_Evidence])]
    return None
