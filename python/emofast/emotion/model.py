"""The one frozen model behind the built-in scores and all four methods."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from emofast.emotion.projections import Points, Topics
from emofast.emotion.table import Table
from emofast.errors import InputError

NEUTRAL = "neutral"
NORM_NAMES = ("valence", "arousal", "dominance")
_TAKEN_NAMES = {"emotion", *NORM_NAMES, "matched", "evidence"}

Emotions = str | Iterable[str] | Mapping[str, str | Iterable[str]]
Groups = dict[str, list[str]]


@dataclass(frozen=True, eq=False)
class Model:
    """A word table, an optional projection and a label rule.

    Attributes
    ----------
    categories : tuple of str
        What the table has scores for, but for `neutral`, which comes last.
    groups : dict
        The emotions that the model answers with, and the categories that make up each.
    projection : Topics, Points or None
        Without one, the scores are the softmax of the table's sums.
    neutral : bool
        Whether it answers `neutral` unless told otherwise.
    threshold : float
        The least score that an emotion needs.
    about : dict
        How it was fitted, in plain JSON values.
    """

    table: Table
    categories: tuple[str, ...]
    groups: Groups
    projection: Topics | Points | None = None
    neutral: bool = True
    threshold: float = 0.0
    about: dict[str, Any] = field(default_factory=dict)

    @property
    def classes(self) -> tuple[str, ...]:
        return (*self.groups, NEUTRAL)

    @property
    def n_entries(self) -> int:
        return len(self.table)

    @cached_property
    def checksum(self) -> str:
        """The SHA-256 of what `save` writes."""
        from emofast.emotion.model_file import checksum_of

        return checksum_of(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file, whole or not at all."""
        from emofast.emotion.model_file import save_model

        save_model(self, path)


def parse_emotions(text: str) -> Groups:
    """``"anger+disgust,fear"`` as ``{"anger": ["anger", "disgust"], "fear": ["fear"]}``."""
    merged = [
        [name.strip() for name in part.split("+")] for part in text.split(",") if part.strip()
    ]
    return {names[0]: names for names in merged}


def choose_groups(emotions: Emotions, available: Iterable[str]) -> Groups:
    """The wanted emotions, each with the available ones that it merges, spelt as those are."""
    spelt = {name.casefold(): name for name in (*available, NEUTRAL)}
    if isinstance(emotions, str):
        emotions = parse_emotions(emotions)
    wanted = emotions if isinstance(emotions, Mapping) else {name: name for name in emotions}
    groups: Groups = {}
    used: set[str] = set()
    for name, given in wanted.items():
        members = [given] if isinstance(given, str) else list(given)
        if not members or not isinstance(name, str) or not name.strip():
            raise InputError(f"The emotion {name!r} needs a name and something to stand for.")
        for i, member in enumerate(members):
            if (found := spelt.get(str(member).strip().casefold())) is None:
                known = ", ".join(spelt.values())
                raise InputError(f'There is no emotion "{member}". Choose from {known}.')
            if found in used:
                raise InputError(f'The emotion "{found}" is listed twice. Give each one once.')
            used.add(found)
            members[i] = found
        name = members[0] if name.strip().casefold() == members[0].casefold() else name
        if name.casefold() == NEUTRAL:
            continue  # whatever is not listed goes there anyway
        if name.casefold() in _TAKEN_NAMES or NEUTRAL in members:
            raise InputError(f'"{name}" cannot be an emotion: the scores use that name. Rename it.')
        groups[name] = members
    if not groups:
        raise InputError(f"No emotion is listed. Choose from {', '.join(spelt.values())}.")
    return groups
