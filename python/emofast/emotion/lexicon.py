"""Reading a user's emotion lexicon or stop list, in the layouts that the published ones have."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from emofast.errors import InputError
from emofast.tables import read_rows, read_text

# Each emotion's entries with their weights. An entry that is listed twice is there twice.
Lexicon = dict[str, list[tuple[str, float]]]
Row = tuple[int, list[str]]

_WORD_HEADS = {
    "word",
    "words",
    "term",
    "phrase",
    "entry",
    "token",
    "lemma",
    "english",
    "english word",
}
_EMOTION_HEADS = {"emotion", "category", "label", "affect", "affectcategory", "affectdimension"}
_NOT_LISTS = re.compile(r"[._]|readme|licen[cs]e|notice|copying", re.IGNORECASE)
_SYNSET_ID = re.compile(r"^\s*(?:[nvar]#\d+|\d{8}(?:-[nvar])?)\b")
_NOTICE = re.compile(
    r"^\s*(?:#|//)\s|©|https?://|\b(?:copyright|licen[cs]ed?)\b.*\s", re.IGNORECASE
)
_LONGEST_PHRASE = 5


def number(cell: object) -> float | None:
    """A finite number, with a decimal point or comma; or None."""
    try:
        value = float(str(cell).replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def is_preamble(cells: list[str]) -> bool:
    """Whether a row above a table is a title or a notice."""
    wordy = any(len(cell.split()) > _LONGEST_PHRASE for cell in cells)
    return len(cells) == 1 or wordy or bool(_NOTICE.search(", ".join(cells)))


def _lines(path: Path) -> list[str]:
    """A list's lines, without comments, notices and the prose above it."""
    lines = [line.strip() for line in read_text(path).split("\n")]
    return [
        line
        for line in lines
        if line and not (_NOTICE.search(line) or re.search(r"\s\S+\s\S+\.$", line))
    ]


def _read_folder(folder: Path) -> Lexicon:
    paths = sorted(
        p for p in folder.iterdir() if p.suffix.lower() == ".txt" and not _NOT_LISTS.match(p.name)
    )
    lists = {path.stem: _lines(path) for path in paths}
    # WordNet-Affect has a synset on each line, and writes a phrase with underscores.
    synsets = any(
        "_" in line or _SYNSET_ID.match(line) for lines in lists.values() for line in lines
    )
    lexicon: Lexicon = {}
    for emotion, lines in lists.items():
        entries = lexicon.setdefault(emotion, [])
        for line in lines[bool(lines and lines[0].lower() in _WORD_HEADS) :]:
            separators = r"[,;\s]+" if synsets or len(line.split()) > _LONGEST_PHRASE else r"[,\t]"
            entries += [(entry, 1.0) for entry in re.split(separators, _SYNSET_ID.sub("", line))]
    return lexicon


def _read_liwc(path: Path) -> Lexicon:
    names: dict[str, str] = {}
    lexicon: Lexicon = {}
    section = 0
    for line_number, line in enumerate(map(str.strip, read_text(path).split("\n")), 1):
        section += line == "%"
        if line in ("", "%") or section == 0:
            continue
        if section == 1 and (category := re.match(r"(\d+)\s+(\S+)", line)):
            names[category[1].lstrip("0")] = category[2]
            lexicon[category[2]] = []
            continue
        # Conditions such as "(02 134)125/464" depend on the word before, and are left out.
        parts = re.fullmatch(
            r"(.+?)((?:\s+\d+)*)\s*", re.sub(r"\s[(<][\w ]+[)>]\d[\d/]*", "", line)
        )
        codes = [code.lstrip("0") for code in parts[2].split()] if parts else []
        if not parts or (not codes and parts[1] == line) or not names.keys() >= set(codes):
            raise InputError(
                f'{path}, line {line_number}: "{line}" has no known category. Correct it.'
            )
        for code in codes:
            lexicon[names[code]].append((parts[1], 1.0))
    return lexicon


def _triples(rows: list[Row]) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each row's line and cells, with its word, emotion and weight in that order."""
    heads = [cell.strip().lower() for cell in rows[0][1]] if rows else []
    word = next((i for i, head in enumerate(heads) if head in _WORD_HEADS), None)
    emotion = next((i for i, head in enumerate(heads) if head in _EMOTION_HEADS), None)
    wide = word == 0 and emotion is None and len(heads) > 2
    for line, cells in rows[emotion is not None or wide :]:
        if wide and len(cells) <= len(heads):  # a column per emotion
            yield from (
                (line, cells, [cells[0], h, c or "0"])
                for h, c in zip(heads[1:], cells[1:], strict=False)
            )
        elif (
            word is not None
            and emotion is not None
            and max(word, emotion) < len(cells) <= len(heads)
        ):
            others = [cell for i, cell in enumerate(cells) if i not in (word, emotion)]
            yield line, cells, [cells[word], cells[emotion], *others[:1]]
        else:
            yield line, cells, cells


def _read_table(path: Path) -> Lexicon:
    rows = read_rows(path)
    first = next((i for i, (_, cells) in enumerate(rows) if not is_preamble(cells)), 0)
    lexicon: Lexicon = {}
    for line, cells, (word, *rest) in _triples(rows[first:]):
        weight = number(rest[1]) if len(rest) == 2 else 1.0
        if (
            len(rest) not in (1, 2)
            or not word.strip()
            or not rest[0].strip()
            or number(rest[0]) is not None
            or weight is None
            or weight < 0
        ):
            raise InputError(
                f'{path}, line {line}: "{", ".join(cells)[:60]}" is not a word, an emotion and '
                "perhaps a weight of 0 or more. Correct or delete that line."
            )
        lexicon.setdefault(rest[0], []).append((word, weight))
    return lexicon


def _weighted(emotion: str, entries: Any) -> list[tuple[str, float]]:
    entries = [entries] if isinstance(entries, str) else entries
    entries = sorted(entries, key=str) if isinstance(entries, set | frozenset) else entries
    pairs = list(entries.items() if isinstance(entries, Mapping) else ((e, 1.0) for e in entries))
    for entry, weight in pairs:
        if not isinstance(entry, str) or number(weight) is None or weight < 0:
            raise InputError(
                f'"{emotion}" lists {entry!r}. Give words, or words with weights of 0 or more.'
            )
    return pairs


def read_lexicon(source: Any) -> Lexicon:
    """From a mapping of emotion to words, a folder of lists, a table or a LIWC dictionary."""
    if isinstance(source, Mapping):
        listed = {str(emotion): _weighted(emotion, entries) for emotion, entries in source.items()}
    elif isinstance(source, str | os.PathLike):
        path = Path(source)
        read = (
            _read_folder
            if path.is_dir()
            else _read_liwc
            if path.suffix.lower() == ".dic"
            else _read_table
        )
        listed = {}
        for emotion, entries in read(path).items():
            listed.setdefault(emotion.strip().lower(), []).extend(entries)
    else:
        raise InputError(
            f"lexicon is {type(source).__name__}. Give a mapping of emotion to words, or a path."
        )
    where = "The lexicon" if isinstance(source, Mapping) else source
    if not listed:
        raise InputError(
            f"{where} has no emotions. Give a folder of <emotion>.txt lists, or a table."
        )
    lexicon = {
        emotion: [
            (e.replace("_", " ").strip().lower() if e[:1].isalnum() else e.strip().lower(), w)
            for e, w in entries
            if w and e.strip()
        ]
        for emotion, entries in listed.items()
    }
    for emotion, entries in lexicon.items():
        if not entries:
            raise InputError(
                f'{where} has no word for "{emotion}". Add one, or remove the emotion.'
            )
    return lexicon


def read_stop_words(source: Iterable[str] | str | os.PathLike[str]) -> list[str]:
    """From a list of words, ``"english"`` for scikit-learn's, or a file of them."""
    if isinstance(source, str) and source == "english":
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return sorted(ENGLISH_STOP_WORDS)
    if isinstance(source, str | os.PathLike):
        source = re.findall(r'[^\s,;"]+', "\n".join(_lines(Path(source))))
    return [word.lower() for word in source]
