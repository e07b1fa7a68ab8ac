"""The entries that a model knows, and how it finds them in a text."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from emofast._kernels import kernels
from emofast._kernels.arrays import Array, Bytes, Floats, Ids, Phrases
from emofast.emotion.model_file import ModelPart, StoredBytes, StoredIds
from emofast.emotion.reading.grammar import UNFINISHED_PHRASE, WORD, Grammar
from emofast.emotion.reading.phrases import index_phrases
from emofast.text.alphabet import Alphabet, informal_writing, paper_letters
from emofast.text.sentences import Passages, find_sentences, whole_texts
from emofast.text.strings import Packed, pack
from emofast.text.words import Vocabulary, Words

UNKNOWN_WORD = 0  # the entry for any word that is not listed
NO_WORD = 1  # the entry for a token that is no word
RESERVED = ("<unknown word>", "<no word>")

ALPHABETS = {"informal": informal_writing, "paper": paper_letters}
_EMOTICON = re.compile(r"[:;=<>^-]\S{1,4}")


class Reading(NamedTuple):
    """A block of texts, sentence by sentence.

    Attributes
    ----------
    words : Words
        The entries of each sentence.
    weights : ndarray, one per word
        A denied entry's is negative.
    turns : ndarray, one per sentence
        How much weight it leaves to the sentence before it: less than 1 after "But".
    """

    sentences: Passages
    words: Words
    weights: Floats
    turns: Floats

    def by_text(self) -> Words:
        return self.words._replace(ends=self.words.ends[self.sentences.ends - 1])


def tokens_of(spellings: Sequence[str], alphabet: Alphabet) -> list[list[str]]:
    """The tokens of each word or phrase, as a reader spells them."""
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
class EntryReader(ModelPart):
    """Words, phrases, emoji and marks, with the commonest first.

    Attributes
    ----------
    spellings : ndarray of uint8
        The entries in UTF-8, with a NUL after each.
    roles : ndarray of uint8
        Each entry's role in `grammar`.
    cues : ndarray of uint8
        Each entry's `Cue` flags.
    steps : ndarray of int32, shape (n, 3)
        The phrases, as (entry so far, next word, longer entry).
    alphabet : {"informal", "paper"}
        The paper's has no punctuation, so it takes each text for one sentence.
    homographs_end : int
        The entries before it may be names, titles or tags of speech.
    """

    grammar: Grammar
    spellings: StoredBytes
    roles: StoredBytes
    cues: StoredBytes
    steps: StoredIds
    alphabet: str = "informal"
    homographs_end: int = 0

    @classmethod
    def of_words(cls, words: Sequence[str], alphabet: str = "informal") -> "EntryReader":
        """Distinct tokens, which are numbered from 2, without a grammar."""
        zeros = np.zeros(len(RESERVED) + len(words), np.uint8)
        no_steps = np.zeros((0, 3), np.int32)
        return cls(Grammar.plain(), _spelt([*RESERVED, *words]), zeros, zeros, no_steps, alphabet)

    def __len__(self) -> int:
        return len(self.roles)

    def is_sound(self) -> bool:
        n, steps = len(self), self.steps
        return bool(
            self.roles.shape == self.cues.shape == (n,)
            and self.spellings.ndim == 1
            and np.count_nonzero(self.spellings == 0) == n >= len(RESERVED)
            and self.spellings.tobytes().decode().endswith("\0")
            and self.roles.max() < len(self.grammar.fences)
            and steps.shape[1:] == (3,)
            and ((steps >= 0) & (steps < n)).all()
            and (steps[:, 0] < steps[:, 2]).all()
            and self.alphabet in ALPHABETS
            and type(self.homographs_end) is int
            and 0 <= self.homographs_end <= n
        )

    @cached_property
    def entries(self) -> list[str]:
        return self.spellings.tobytes().decode().split("\0")[:-1]

    @cached_property
    def _phrases(self) -> Phrases:
        return index_phrases(self.steps)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        data = self.spellings
        offsets = np.concatenate([[0], np.flatnonzero(data == 0) - np.arange(len(self))])
        words = Packed(offsets, data[data != 0])
        return Vocabulary(words, cues=self.cues, homographs_end=self.homographs_end)

    def read(self, texts: Packed, spans: bool = False, whole: bool = False) -> Reading:
        """With `whole`, each text is one sentence."""
        whole = whole or self.alphabet == "paper"
        sentences = whole_texts(texts) if whole else find_sentences(texts)
        words = self.vocabulary.find(sentences.packed, ALPHABETS[self.alphabet](), spans)
        weights, turns = np.empty(len(words.ids), np.float32), np.empty(len(words.ends), np.float32)
        rules = self._phrases, self.roles, self.grammar.machine
        kernels.weigh_words(words.ids, words.ends, *rules, weights, turns)
        return Reading(sentences, words, weights, turns)

    def with_entries(self, spellings: Sequence[str]) -> tuple["EntryReader", Ids]:
        """A reader that also lists these words and phrases, and their ids; NO_WORD for no token."""
        phrases = tokens_of(spellings, ALPHABETS[self.alphabet]())
        starts = {" ".join(tokens[:n]) for tokens in phrases for n in range(2, len(tokens) + 1)}
        needed = starts.union(*phrases)
        id_of = {entry: i for i, entry in enumerate(self.entries) if entry in needed}
        new, steps, ids = list[str](), [], []

        def number(entry: str) -> int:
            if entry not in id_of:
                id_of[entry] = len(self) + len(new)
                new.append(entry)
            return id_of[entry]

        for tokens in phrases:
            words = list(map(number, tokens))
            so_far = words[0] if words else NO_WORD
            for n in range(1, len(words)):
                if (phrase := " ".join(tokens[: n + 1])) not in id_of:
                    steps.append((so_far, words[n], number(phrase)))
                so_far = id_of[phrase]
            ids.append(so_far)

        added = np.array(steps, np.int32).reshape(-1, 3)
        roles, found = np.pad(self.roles, (0, len(new))), np.array(ids, np.int32)
        roles[added[:, 2]] = UNFINISHED_PHRASE
        roles[found[roles[found] == UNFINISHED_PHRASE]] = WORD
        grown = replace(
            self,
            spellings=np.append(self.spellings, _spelt(new)),
            roles=roles,
            cues=np.pad(self.cues, (0, len(new))),
            steps=np.concatenate([self.steps, added]),
        )
        return grown, found

    def as_plain(self, ids: Array) -> "EntryReader":
        """With these entries acting on no neighbour."""
        roles = self.roles.copy()
        roles[ids] = WORD
        return replace(self, roles=roles)

    def matching(self, patterns: Sequence[str], ids: Ids) -> list[Array]:
        """Every entry that each pattern, which has this id, stands for: ``happ*`` is a prefix."""
        matches = [np.array([entry] if entry != NO_WORD else [], np.int32) for entry in ids]
        if prefixes := [
            i for i, text in enumerate(patterns) if text.endswith("*") and len(matches[i])
        ]:
            words = sorted((entry, i) for i, entry in enumerate(self.entries) if " " not in entry)
            for i in prefixes:
                prefix = self.entries[ids[i]]
                found = words[bisect(words, (prefix,)) : bisect(words, (prefix + "\U0010ffff",))]
                matches[i] = np.union1d(
                    matches[i], np.array([entry for _, entry in found], np.int32)
                )
        return matches


def _spelt(entries: Sequence[str]) -> Bytes:
    return np.frombuffer("".join(f"{entry}\0" for entry in entries).encode(), np.uint8)
