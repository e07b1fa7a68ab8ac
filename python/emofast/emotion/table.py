"""A model's word table: a row of numbers for each word, phrase, emoji and mark."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from emofast._kernels import kernels
from emofast._kernels.arrays import Array, Bytes, Floats, Ids, Phrases
from emofast._kernels.layout import aligned_zeros, round_up
from emofast.emotion.rules import EFFECTS, Role, index_phrases
from emofast.text.alphabet import Alphabet, informal_writing, paper_letters
from emofast.text.strings import Packed, pack
from emofast.text.words import Vocabulary, Words

# A row holds valence, arousal and dominance, less 5 and times their weight; that weight; how much
# the entry speaks for English; how many words it counts as known; how much it lengthens the text;
# and a score per class. Negation and intensifiers act on the norms and the scores only.
NORMS = slice(0, 3)
NORM_WEIGHT, ENGLISH, KNOWN, LENGTH, SCORES = range(3, 8)
LEAST_ENGLISH = -1  # below this sum, the kernel `label_texts` takes a text for foreign

# The first two entries stand for an unlisted word, and for a token that is no word.
UNKNOWN_WORD, NO_WORD = 0, 1
RESERVED = ("<unknown word>", "<no word>")

ALPHABETS = {"informal": informal_writing, "paper": paper_letters}
_LINE = 16
_EMOTICON = re.compile(r"[:;=<>^-]\S{1,4}")


class Reading(NamedTuple):
    """A block of texts as entries with weights. A negated entry's weight is negative."""

    words: Words
    weights: Floats


def tokens_of(spellings: Sequence[str], alphabet: Alphabet) -> list[list[str]]:
    """The tokens of each word or phrase, as a table spells them."""
    vocabulary = Vocabulary(grow=True)
    ids, ends, _ = vocabulary.find(pack(list(spellings)), alphabet)
    spelt = vocabulary.to_arrow().to_pylist()
    tokens = [spelt[word] for word in ids.tolist()]
    return [
        [spelling.lower()]
        if alphabet.arrays.informal and _EMOTICON.fullmatch(spelling)
        else tokens[begin:end]
        for spelling, (begin, end) in zip(spellings, pairwise([0, *ends.tolist()]), strict=True)
    ]


@dataclass(frozen=True, eq=False)
class Table:
    """The entries that a model knows, and how it reads a text into them.

    Attributes
    ----------
    spellings : bytes
        The entries in UTF-8, with a NUL after each.
    values : ndarray of float16, a row per entry
    roles : ndarray of uint8
        Each entry's row of `effects`.
    steps : ndarray of int32, shape (n, 3)
        The phrases, as (entry so far, next word, longer entry).
    negation : ndarray of float32, square
        What a negated row is multiplied by.
    names_end : int
        The entries before it are also first names.
    """

    spellings: bytes
    values: Array
    roles: Bytes
    steps: Ids
    negation: Floats
    effects: Floats = field(default_factory=lambda: EFFECTS)
    alphabet: str = "informal"
    names_end: int = 0

    @classmethod
    def of_words(cls, words: Sequence[str], n_classes: int, alphabet: str = "informal") -> "Table":
        """Rows of zeros for distinct tokens, which are numbered from 2."""
        n, width = len(RESERVED) + len(words), SCORES + n_classes
        return cls(
            "\0".join([*RESERVED, *words, ""]).encode(),
            np.zeros((n, width), np.float16),
            np.zeros(n, np.uint8),
            np.zeros((0, 3), np.int32),
            np.zeros((width, width), np.float32),
            alphabet=alphabet,
        )

    def __len__(self) -> int:
        return len(self.values)

    @property
    def n_classes(self) -> int:
        return int(self.values.shape[1]) - SCORES

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def entries(self) -> list[str]:
        return self.spellings.decode().split("\0")[:-1]

    @cached_property
    def rows(self) -> Floats:
        """`values` as the kernel reads them: each row in whole cache lines."""
        rows = aligned_zeros((len(self), round_up(self.values.shape[1], _LINE)), np.float32)
        rows[:, : self.values.shape[1]] = self.values
        return rows

    @cached_property
    def padded_negation(self) -> Floats:
        return np.pad(self.negation, [(0, 0), (0, self.rows.shape[1] - len(self.negation))])

    @cached_property
    def _phrases(self) -> Phrases:
        return index_phrases(self.steps)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        data = np.frombuffer(self.spellings, np.uint8)
        offsets = np.concatenate([[0], np.flatnonzero(data == 0) - np.arange(len(self))])
        return Vocabulary(Packed(offsets, data[data != 0]), names_end=self.names_end)

    def read(self, texts: Packed, spans: bool = False) -> Reading:
        words = self.vocabulary.find(texts, ALPHABETS[self.alphabet](), spans)
        weights = np.empty(len(words.ids), np.float32)
        kernels.weigh_words(words.ids, words.ends, self._phrases, self.roles, self.effects, weights)
        return Reading(words, weights)

    def sum(self, reading: Reading) -> Floats:
        """A row of sums per text, and rows of zeros up to a whole vector of texts."""
        (ids, ends, _), weights = reading
        sums = np.empty((round_up(len(ends), _LINE), self.rows.shape[1]), np.float32)
        sums[len(ends) :] = 0
        kernels.sum_words(ids, weights, ends, self.rows, self.padded_negation, sums)
        return sums

    @cached_property
    def word_length(self) -> float:
        """What an ordinary word adds to a text's length."""
        return float(self.values[:, LENGTH].max())

    def strongest(self, class_index: int, among: Array, n: int) -> Array:
        """The n of these entries in which the class leads all others the most."""
        scores = self.rows[among, SCORES : SCORES + self.n_classes]
        lead = scores[:, class_index] - np.delete(scores, class_index, axis=1).max(axis=1)
        order = np.argsort(-lead, kind="stable")[:n]
        best: Array = among[order[lead[order] >= min(lead.max(), lead.max() / 2)]]
        return best

    def typical_row(self, class_index: int) -> Array:
        """The mean row of a class's strongest entries that have norms."""
        rated = np.flatnonzero(self.rows[:, NORM_WEIGHT] > 0)
        row: Array = self.values[self.strongest(class_index, rated, 100)].mean(0, np.float32)
        return row

    def with_values(self, values: Array) -> "Table":
        limit = np.finfo(np.float16).max
        return replace(self, values=np.clip(values, -limit, limit).astype(np.float16))

    def with_entries(self, spellings: Sequence[str]) -> tuple["Table", Ids]:
        """A table that also lists these words and phrases, and their ids; NO_WORD for no token.

        A new word starts as an unknown one, and a new phrase as the sum of its words.
        """
        id_of = {entry: i for i, entry in enumerate(self.entries)}
        parts: list[tuple[int, int]] = []
        steps, ids = [], []

        def entry(spelling: str, first: int, second: int) -> int:
            if spelling not in id_of:
                id_of[spelling] = len(self) + len(parts)
                parts.append((first, second))
                if " " in spelling:
                    steps.append((first, second, id_of[spelling]))
            return id_of[spelling]

        for tokens in tokens_of(spellings, ALPHABETS[self.alphabet]()):
            words = [entry(token, UNKNOWN_WORD, NO_WORD) for token in tokens]
            so_far = words[0] if words else NO_WORD
            for n in range(1, len(words)):
                so_far = entry(" ".join(tokens[: n + 1]), so_far, words[n])
            ids.append(so_far)

        values = np.pad(self.values, [(0, len(parts)), (0, 0)])
        for new, (first, second) in enumerate(parts, len(self)):
            values[new] = values[first] + values[second]
        added = np.array(steps, np.int32).reshape(-1, 3)
        roles = np.pad(self.roles, (0, len(parts)))
        roles[added[:, 2]] = Role.UNFINISHED_PHRASE
        found = np.array(ids, np.int32)
        roles[found[roles[found] == Role.UNFINISHED_PHRASE]] = Role.WORD
        new_spellings = "".join(f"{text}\0" for text in list(id_of)[len(id_of) - len(parts) :])
        grown = replace(
            self,
            spellings=self.spellings + new_spellings.encode(),
            values=values,
            roles=roles,
            steps=np.concatenate([self.steps, added]),
        )
        return grown, found

    def with_patterns(self, patterns: Sequence[str]) -> tuple["Table", list[Array]]:
        """As `with_entries`, with every id that each stands for: ``happ*`` is a prefix."""
        table, ids = self.with_entries(patterns)
        matches = [np.array([entry] if entry != NO_WORD else [], np.int32) for entry in ids]
        if prefixes := [
            i for i, text in enumerate(patterns) if text.endswith("*") and len(matches[i])
        ]:
            words = sorted((entry, i) for i, entry in enumerate(table.entries) if " " not in entry)
            for i in prefixes:
                prefix = table.entries[ids[i]]
                found = words[bisect(words, (prefix,)) : bisect(words, (prefix + "\U0010ffff",))]
                matches[i] = np.union1d(
                    matches[i], np.array([entry for _, entry in found], np.int32)
                )
        return table, matches
