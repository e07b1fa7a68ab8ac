"""Which entries the table has, and what is known of each before any fitting."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from english import inflections, phrase_forms, scowl, spellings
from sources import CLASSES, read_directness, read_emphatic, read_list, read_ratings, read_roles

from emofast.emotion.rules import Role
from emofast.emotion.table import ENGLISH, KNOWN, RESERVED, UNKNOWN_WORD, Table, tokens_of
from emofast.text.alphabet import informal_writing

# How much a word speaks for English. A text whose sum is below -1 gets no label.
_COMMON, _RARE, _UNKNOWN, _FOREIGN = 1.0, 0.5, -0.35, -2.0
_RARE_SIZE = 40


@dataclass(frozen=True)
class Entries:
    """Arrays with an item per entry of the table."""

    table: Table
    spelling: list[str]  # shared by "don't" and "dont", and by a phrase's forms
    lemma: list[str]
    ratings: np.ndarray  # NaN where neither it nor its lemma is rated
    directness: np.ndarray
    size: np.ndarray  # of the smallest word list that has it
    scored: np.ndarray  # False for names, identities and words of other languages


def _canonical(entries: dict) -> dict:
    """With the keys spelt as the tokeniser reads them."""
    tokens = tokens_of(list(entries), informal_writing())
    return {
        " ".join(parts): value
        for parts, value in zip(tokens, entries.values(), strict=True)
        if parts
    }


def _is_emoji(entry: str) -> bool:
    return " " not in entry and not entry[0].isalnum()


def _lemmas(words: dict[str, int], ratings: dict[str, np.ndarray]) -> dict[str, str]:
    """A rated lemma claims a form before any other, and a common one before a rare one."""
    lemma_of = {word: word for word in ratings}
    for word in sorted(words, key=lambda word: (word not in ratings, words[word], len(word))):
        for form in inflections(word):
            lemma_of.setdefault(form, lemma_of.get(word, word))
    return lemma_of


def collect(texts: list[str]) -> Entries:
    ratings, roles = _canonical(read_ratings()), read_roles()
    used = Counter(token for tokens in tokens_of(texts, informal_writing()) for token in tokens)
    identities = {
        spelt
        for word in read_list("identities")
        for form in (word, f"{word}s", *inflections(word, ("noun",)))
        for spelt in spellings(form)
    }
    foreign, proper = set(read_list("other_languages")), scowl("upper", "proper-names")

    words = scowl("words", "contractions") | {"i": 10, "a": 10}
    written = {word for entry in (*ratings, *roles) for word in entry.split(" ")}
    frequent = {word for word, count in used.items() if count >= 3 and word.isalpha()}
    unlisted = ((written | frequent) - proper.keys()) | (written & ratings.keys())
    words |= dict.fromkeys(sorted(unlisted - words.keys()), 35)
    words = {word: size for word, size in words.items() if not word[0].isdigit() or word in ratings}
    spelling_of = {
        spelt: word
        for word in words
        if "'" in word and word[0].isalpha()
        for spelt in spellings(word)
        if " " not in spelt
    }
    words |= {spelt: words[word] for spelt, word in spelling_of.items()}
    spelling_of["an"] = "a"
    words.setdefault("n't", 10)

    phrases = {}
    for phrase in (entry for entry in ratings if " " in entry):
        for form in phrase_forms(phrase, words.keys()):
            if identities.isdisjoint(
                set(form.split()) - {"his", "her", "him", "himself", "herself"}
            ):
                phrases.setdefault(form, phrase)
    phrases |= {phrase: phrase for phrase in ratings.keys() & phrases.keys()}
    roles = {spelt: (entry, role) for entry, role in roles.items() for spelt in spellings(entry)}
    phrases |= {spelt: entry for spelt, (entry, _) in roles.items() if " " in spelt}
    emphatic = {s: word for phrase, word in read_emphatic().items() for s in spellings(phrase)}
    phrases = emphatic | phrases
    spelling_of |= dict(sorted(phrases.items()))

    # Frequent entries come first: they then sit in their home slots, and close together.
    names = read_list("names")
    roles |= {word: (word, Role.EMOJI) for word in ratings if _is_emoji(word) and word not in roles}
    rest = sorted(
        (words.keys() | identities | foreign | proper.keys()) - set(names),
        key=lambda word: (-used[word], words.get(word, 99), word),
    )
    table = Table.of_words([*names, *rest], len(CLASSES))
    values = table.values.astype(np.float32)
    for row, word in zip(values[len(RESERVED) :], (*names, *rest), strict=True):
        size = words.get(word, 99)
        is_english = size <= 35 or word in identities or word in proper
        if word in foreign and not is_english:
            row[ENGLISH] = _FOREIGN
        elif word.isascii() and word[0].isalnum():
            row[KNOWN] = 1
            speaks = word not in foreign and size < 99 and len(word) > 1
            row[ENGLISH] = speaks * (_COMMON if size < _RARE_SIZE else _RARE)
        else:
            row[KNOWN] = word in roles and roles[word][1] == Role.EMOJI
    values[UNKNOWN_WORD, ENGLISH] = _UNKNOWN
    table, _ = table.with_values(values).with_entries(sorted(phrases))

    lemma_of, entries = _lemmas(words, ratings), table.entries
    spelling = [spelling_of.get(entry, entry) for entry in entries]
    lemma = [lemma_of.get(entry, entry) for entry in spelling]
    role_ids = np.array(
        [roles[e][1] if e in roles else r for e, r in zip(entries, table.roles, strict=True)]
    )
    directness = _canonical(read_directness())
    unrated = np.full(len(next(iter(ratings.values()))), np.nan)
    listed = np.array([(e in words and e not in identities) or e in phrases for e in entries])
    return Entries(
        replace(table, roles=role_ids.astype(np.uint8), names_end=len(RESERVED) + len(names)),
        spelling,
        lemma,
        np.array([ratings.get(entry, unrated) for entry in lemma], np.float32),
        np.array([directness.get(entry, 0) for entry in lemma]),
        np.array([words.get(entry, 35) for entry in entries]),
        listed & (table.values[:, ENGLISH] >= 0) & (role_ids != Role.UNFINISHED_PHRASE),
    )
