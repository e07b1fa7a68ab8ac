"""Which entries the table has, and what is known of each before any fitting."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from english import (
    comparatives,
    finite_verbs,
    inflections,
    phrase_forms,
    scowl,
    spellings,
    uncontracted,
)
from grammar import Role, english, role_of_phrase
from sources import EMOTIONS, read_directness, read_groups, read_list, read_ratings

from emofast.emotion.heads.word_table import WordTable
from emofast.emotion.reading.reader import NO_WORD, RESERVED, UNKNOWN_WORD, EntryReader, tokens_of
from emofast.text.alphabet import informal_writing
from emofast.text.words import Cue

# How much a word speaks for English. A text whose sum is below -1 gets no label.
_COMMON, _RARE, _UNKNOWN, _FOREIGN = 1.0, 0.5, -0.35, -2.0
_RARE_SIZE = 40
_LEAST_USES = 3  # for a word that no list has
_PLAIN_TITLE = "mr"  # the tokeniser reads every title as the first homograph
# These only act on other words: "bad", "very bad" and "bad!" differ in strength alone.
_UNSCORED_ROLES = (
    *(Role.UNFINISHED_PHRASE, Role.STOP, Role.EXCLAMATION, Role.SYMBOL, Role.TITLE),
    *(Role.STRONGER, Role.WEAKER, Role.SO),
)
_PRONOUNS = {"his", "her", "him", "himself", "herself"}


@dataclass(frozen=True)
class Entries:
    """Arrays with an item per entry of the table."""

    table: WordTable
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


def _listed_roles() -> dict[str, tuple[str, Role]]:
    """Each spelling in the grammar's list, with the entry that it is listed as and its role."""
    listed = read_groups("grammar")
    variants = {
        spelt: (entry, Role[role])
        for entry, role in listed
        for spelt in (*spellings(entry), uncontracted(entry))
    }
    return variants | {entry: (entry, Role[role]) for entry, role in listed}


def _identities() -> set[str]:
    return {
        spelt
        for entry in read_list("identities")
        for form in (entry, f"{entry}s", *inflections(entry, ("noun",)))
        for spelt in spellings(form)
    }


def _phrases(ratings: dict[str, np.ndarray], words: set[str], people: set[str]) -> dict[str, str]:
    """Each form of a rated phrase, with that phrase. None may turn on who someone is."""
    phrases = {}
    for phrase in (entry for entry in ratings if " " in entry):
        for form in phrase_forms(phrase, words):
            if people.isdisjoint(set(form.split()) - _PRONOUNS):
                phrases.setdefault(form, phrase)
    return phrases | {phrase: phrase for phrase in ratings.keys() & phrases.keys()}


def _hides_denial(phrase: str, listed: dict[str, tuple[str, Role]]) -> bool:
    """Whether it is like "I refuse", which would take the first word of "refuse to"."""
    first, *_, last = phrase.split(" ")
    has_subject = listed.get(first, ("", None))[1] in (
        Role.SUBJECT,
        Role.SUBJECT_IS,
        Role.SUBJECT_WOULD,
    )
    endings = ("to", "if", "being", "of", "that")
    roles = (listed.get(f"{last} {ending}", ("", None))[1] for ending in endings)
    return has_subject and any(
        role in (Role.NEGATIVE_VERB, Role.IMPLIES_NOT, Role.CANNOT) for role in roles
    )


def _cues(entries: list[str], words: set[str], names: set[str]) -> np.ndarray:
    cues = Counter(dict.fromkeys(finite_verbs(words), Cue.VERB))
    for entry, cue in [*read_groups("cues"), *((name, "NAME") for name in names)]:
        cues[entry] |= Cue.NAME if cue == "NICKNAME" else Cue[cue]
    return np.array([cues[entry] for entry in entries], np.uint8)


def _roles(reader: EntryReader, role_of: dict[str, Role]) -> np.ndarray:
    """A phrase without a role of its own takes one from its words."""

    def parts(phrase: str) -> list[Role]:
        words, found = phrase.split(" "), []
        while words:
            size = max(
                n for n in range(1, len(words) + 1) if n == 1 or " ".join(words[:n]) in role_of
            )
            found.append(role_of.get(" ".join(words[:size]), Role.WORD))
            words = words[size:]
        return found

    roles = reader.roles.copy()
    for i, entry in enumerate(reader.entries):
        if entry in role_of:
            roles[i] = role_of[entry]
        elif " " in entry and roles[i] == Role.WORD:
            roles[i] = role_of_phrase(parts(entry))
    roles[UNKNOWN_WORD], roles[NO_WORD] = Role.PERSON, Role.SYMBOL
    return roles


def collect(texts: list[str]) -> Entries:
    ratings, listed, identities = _canonical(read_ratings()), _listed_roles(), _identities()
    used = Counter(token for tokens in tokens_of(texts, informal_writing()) for token in tokens)
    foreign, proper = set(read_list("other_languages")), scowl("upper", "proper-names")

    words = scowl("words", "contractions") | {"i": 10, "a": 10}
    written = {word for entry in (*ratings, *listed, *identities) for word in entry.split(" ")}
    lower_case = Counter(re.findall("[A-Za-z]+", " ".join(texts)))  # or it may be a name
    frequent = {word for word in used if lower_case[word] >= _LEAST_USES}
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

    phrases = _phrases(ratings, words.keys(), identities)
    phrases = {form: phrase for form, phrase in phrases.items() if not _hides_denial(form, listed)}
    phrases |= {spelt: entry for spelt, (entry, _) in listed.items() if " " in spelt}
    spelling_of |= dict(sorted(phrases.items()))

    # Frequent entries come first: they then sit in their home slots, and close together.
    marked = [entry for entry, cue in read_groups("cues") if cue in ("TITLE", "SPEECH", "NICKNAME")]
    homographs = list(dict.fromkeys([_PLAIN_TITLE, *marked, *read_list("names")]))
    single = {entry for entry in identities if " " not in entry}
    rest = sorted(
        (words.keys() | single | foreign | proper.keys()) - set(homographs),
        key=lambda word: (-used[word], words.get(word, 99), word),
    )
    emoji = {entry for entry in ratings if _is_emoji(entry)} - listed.keys()
    table = WordTable.blank(EntryReader.of_words([*homographs, *rest]), EMOTIONS)
    evidence, known = np.zeros((2, len(table)))
    for i, word in enumerate(table.entries[len(RESERVED) :], len(RESERVED)):
        size = words.get(word, 99)
        is_english = size <= 35 or word in identities or word in proper
        if word in foreign and not is_english:
            evidence[i] = _FOREIGN
        elif word.isascii() and word[0].isalnum():
            known[i], counts = 1, word not in foreign and size < 99 and len(word) > 1
            evidence[i] = counts * (_COMMON if size < _RARE_SIZE else _RARE)
        else:
            known[i] = word in emoji
    evidence[UNKNOWN_WORD] = _UNKNOWN
    table = replace(table, english=evidence, known=known)
    table, _ = table.with_entries(sorted(phrases.keys() | identities - single))

    entries, names = table.entries, (proper.keys() - words.keys()) | set(read_list("names"))
    traits = {form for trait in read_list("traits") for form in (trait, f"{trait}s")}
    role_of = {
        **dict.fromkeys(comparatives(words.keys()), Role.COMPARATIVE),
        **dict.fromkeys(traits, Role.TRAIT),
        **dict.fromkeys(names | identities, Role.PERSON),
        **dict.fromkeys(emoji, Role.EMOJI),
        **{spelt: role for spelt, (_, role) in listed.items()},
    }
    reader = replace(
        table.reader,
        grammar=english(),
        roles=_roles(table.reader, role_of),
        cues=_cues(entries, words.keys(), proper.keys() - words.keys()),
        homographs_end=len(RESERVED) + len(homographs),
    )

    lemma_of = _lemmas(words, ratings)
    spelling = [spelling_of.get(entry, entry) for entry in entries]
    lemma = [lemma_of.get(entry, entry) for entry in spelling]
    directness = _canonical(read_directness())
    unrated = np.full(len(next(iter(ratings.values()))), np.nan)
    has_meaning = np.array([(e in words or e in phrases) and e not in identities for e in entries])
    return Entries(
        replace(table, reader=reader),
        spelling,
        lemma,
        np.array([ratings.get(entry, unrated) for entry in lemma], np.float32),
        np.array([directness.get(entry, 0) for entry in lemma]),
        np.array([words.get(entry, 35) for entry in entries]),
        has_meaning & (table.english >= 0) & ~np.isin(reader.roles, _UNSCORED_ROLES),
    )
