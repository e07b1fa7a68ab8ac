"""Bringing the contents of a model file from format version 1 to the current one."""

from dataclasses import replace
from typing import Any

import numpy as np

from emofast._kernels.arrays import Array
from emofast.emotion.heads.word_table import WordTable
from emofast.emotion.model_file import Contents
from emofast.emotion.reading.grammar import WORD, Grammar, Move
from emofast.emotion.reading.reader import EntryReader
from emofast.text.words import Cue

_EMOJI = 9  # the role
_LENGTH = 6  # the last column of `values` before the scores
# Version 1 had these compiled into its tokeniser.
_CUES = {
    **dict.fromkeys(["is", "was", "has", "said"], Cue.VERB),
    "and": Cue.JOINS_NAMES,
    "of": Cue.BEFORE_NOUN,
    "i": Cue.NEVER_NAME,
}


def _grammar(effects: Array) -> Grammar:
    """Per role, version 1 had five numbers.

    They are the weight of the next word; how many words it denies; whether a denial under way goes
    on; the weight left to its sentence so far, where 0 only ends that; and the weight of the rest
    of its clause, where 0 leaves that as it is.
    """

    def step(state: tuple[float, float, float], role: int) -> Move[tuple[float, float, float]]:
        boost, level, reach = state
        next_boost, denies, keeps, damps, next_level = effects[role].tolist()
        following = next_boost, next_level or level, max(reach - 1, 0) * keeps + denies
        return Move(following, boost * level * (-1 if reach * keeps else 1), damps or 1)

    fences = np.flatnonzero(effects[:, 3] < 1).tolist()
    return Grammar.compile(step, (1.0, 1.0, 0.0), len(effects), fences, (WORD, _EMOJI))


def from_version_1(contents: Contents) -> Contents:
    header, members = contents

    def array(name: str, dtype: str) -> Array:
        shape = header["table"][name]["shape"]
        return np.frombuffer(members[f"table/{name}"], dtype).reshape(shape)

    spellings, values = members["table/spellings"], array("values", "<f2")
    reader = EntryReader(
        _grammar(array("effects", "<f4")),
        np.frombuffer(spellings, np.uint8),
        array("roles", "u1"),
        np.array([_CUES.get(entry, 0) for entry in spellings.decode().split("\0")[:-1]]),
        array("steps", "<i4"),
        header["table"]["alphabet"],
        header["table"]["names_end"],
    )
    weights, english, known, lengths = values[:, 3 : _LENGTH + 1].T
    table = replace(
        WordTable.blank(reader, header["categories"]),
        scores=values[:, _LENGTH + 1 :],
        norms=values[:, :3],
        norm_weights=weights,
        english=english,
        known=known,
        lengths=lengths,
        denial=array("negation", "<f4")[_LENGTH:, _LENGTH + 1 :],
    )

    kind = next((name for name in ("topics", "points") if name in header), None)
    moved = {name.replace(f"{kind}/", "head/"): content for name, content in members.items()}
    head: dict[str, Any] = table.describe("head/table" if kind else "head", moved)
    if kind:
        head = header[kind] | {"table": head, "least_cosine": header["threshold"]}
    return Contents(header | {"kind": kind or "table", "head": head}, moved)
