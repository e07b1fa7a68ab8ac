"""Reading a user's emotion lexicon or stop list, in the layouts that the published ones have."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import Any

from emofast.errors import InputError
from emofast.tables import read_rows, read_text
from emofast.tables.label_spelling import tidy

# Each emotion's entries with their weights. An entry that is listed twice is there twice.
Lexicon = dict[str, list[tuple[str, float]]]
Row = tuple[int, list[str]]

WORD_HEADING = (
    "(key|seed|english|cue|trigger|target)?(word|term|phrase|token|lemma)s?"
    "|seeds?|entry|text|english(en)?"
)
_EMOTION_HEADING = (
    "(emo|emotions?|sentiment|feeling|mood|affect)(category|class|label|name|type|dimension)?"
    "|category|class|label|tag"
)
_WEIGHT_HEADING = r"\w*(weight|score|intensity|strength|association|value|flag)s?"
_ASIDE_HEADING = "|id|no|index|unnamed|notes?|comments?|examples?|source|pos|count|frequency|year"
_USUAL_EMOTIONS = {"anger", "disgust", "fear", "joy", "sadness", "surprise", "neutral"}

_NOT_A_LIST = re.compile(r"[._]|readme|licen[cs]e|notice|copying", re.IGNORECASE)
_SYNSET_ID = re.compile(r"^(?:[nvar]#\d+|\d{8}(?:-[nvar])?)\b")
_JOINED_PHRASE = re.compile(r"\w\w_\w")
_COMMENT = re.compile(r"^(?:#+|//)(?:\s.*|$)|(?:^|\s)[#|](?:\s.*|$)")
_NOTICE = re.compile(
    r"©|https?://|\bcopyright\b.*\d|\blicen[cs]e(?::|d under)|\s\S+\s\S+\.$", re.IGNORECASE
)
# In LIWC, "(02 134)125/464" makes a category depend on the word before.
_LIWC_CONDITION = re.compile(r"\s[(<][\w ]+[)>]\d[\d/]*")
_LONGEST_PHRASE = 7  # words; a longer line is a list of single words
_MOST_ROWS_ABOVE_HEADER = 100  # room for a licence and a description
_TELLING_ROWS = 6  # Among fewer, an emotion with one word is nothing odd.


def read_lexicon(source: Any) -> Lexicon:
    """From a mapping of emotion to words, a folder of lists, a table or a LIWC dictionary."""
    if isinstance(source, Mapping):
        where = "The lexicon"
        listed = {str(emotion): _weighted(emotion, entries) for emotion, entries in source.items()}
    elif isinstance(source, str | os.PathLike):
        where, listed = str(source), {}
        for emotion, entries in _read_path(Path(source).expanduser()).items():
            listed.setdefault(tidy(emotion), []).extend(entries)
    else:
        raise InputError(
            f"lexicon is {type(source).__name__}. Give a mapping of emotion to words, or a path."
        )
    if not listed:
        raise InputError(
            f"{where} has no emotions. Give a folder of <emotion>.txt lists, or a table."
        )
    for emotion, entries in listed.items():
        listed[emotion] = [(_plain(e), weight) for e, weight in entries if weight and e.strip()]
        if not listed[emotion]:
            raise InputError(
                f'{where} has no word for "{emotion}". Add one, or remove the emotion.'
            )
    return listed


def read_stop_words(source: Iterable[str] | str | os.PathLike[str]) -> list[str]:
    """From a list of words, ``"english"`` for scikit-learn's, or a file of them."""
    if isinstance(source, str) and source == "english":
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return sorted(ENGLISH_STOP_WORDS)
    if isinstance(source, str | os.PathLike):
        source = re.findall(r'[^\s,;"]+', "\n".join(_list_lines(Path(source).expanduser())))
    words = list(source)
    if others := [word for word in words if not isinstance(word, str)]:
        raise InputError(f"stop_words lists {others[0]!r}. Give words only.")
    return [word.strip().lower() for word in words]


def number(cell: object) -> float | None:
    """A finite number, with a decimal point or comma; or None."""
    try:
        value = float(str(cell).replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def column_headed(heading: str, cells: Sequence[str]) -> int | None:
    """The first cell whose letters, in lower case, match a pattern."""
    letters = (re.sub("[^a-z]", "", cell.lower()) for cell in cells)
    return next((i for i, name in enumerate(letters) if re.fullmatch(heading, name)), None)


def _plain(entry: str) -> str:
    """In lower case, with spaces for a phrase's underscores but not for those of ``-_-``."""
    entry = entry.strip().lower()
    return " ".join(entry.replace("_", " ").split()) if entry[0].isalnum() else entry


def _weighted(emotion: str, entries: Any) -> list[tuple[str, float]]:
    if isinstance(entries, str) or not isinstance(entries, Iterable):
        entries = [entries]
    elif isinstance(entries, set | frozenset):
        entries = sorted(entries, key=str)
    pairs = []
    for entry, given in (
        entries.items() if isinstance(entries, Mapping) else ((e, 1) for e in entries)
    ):
        if not isinstance(entry, str) or (weight := number(given)) is None or weight < 0:
            raise InputError(
                f'"{emotion}" lists {entry!r}. Give words, or words with weights of 0 or more.'
            )
        pairs.append((entry, weight))
    return pairs


def _read_path(path: Path) -> Lexicon:
    if path.is_dir():
        return _read_folder(path)
    return _read_liwc(path) if path.suffix.lower() == ".dic" else _read_table(path)


def _list_lines(path: Path) -> list[str]:
    """A list's lines, without comments and the notices above it."""
    lines = (_COMMENT.sub("", line.strip()).strip() for line in read_text(path).split("\n"))
    return list(dropwhile(_NOTICE.search, filter(None, lines)))


def _read_folder(folder: Path) -> Lexicon:
    lists = {
        path.stem: _list_lines(path)
        for path in sorted(folder.iterdir())
        if path.suffix.lower() == ".txt" and not _NOT_A_LIST.match(path.name)
    }
    synsets = any(_is_synset(line) for lines in lists.values() for line in lines)
    return {emotion: list(_list_entries(lines, synsets)) for emotion, lines in lists.items()}


def _is_synset(line: str) -> bool:
    """Whether spaces divide a line's entries, as in WordNet-Affect, which writes ``fed_up``."""
    parts = (part.split() for part in re.split(r"[,;\t]", line))
    return bool(_SYNSET_ID.match(line)) or any(
        len(words) > 1 and any(map(_JOINED_PHRASE.search, words)) for words in parts
    )


def _list_entries(lines: list[str], synsets: bool) -> Iterator[tuple[str, float]]:
    has_heading = column_headed(WORD_HEADING, lines[:1]) is not None
    for line in lines[has_heading:]:
        parts = re.split(r"[,\t]|(?<=\w);", _SYNSET_ID.sub("", line))
        if len(parts) == 2 and (weight := number(parts[1])) is not None and weight >= 0:
            yield parts[0], weight
            continue
        for part in parts:
            is_phrase = not synsets and len(part.split()) <= _LONGEST_PHRASE
            yield from ((entry, 1.0) for entry in ([part] if is_phrase else part.split()))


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
        parts = re.fullmatch(r"(.+?)((?:\s+\d+)*)\s*", _LIWC_CONDITION.sub("", line))
        codes = [code.lstrip("0") for code in parts[2].split()] if parts else []
        if not parts or (not codes and parts[1] == line) or not names.keys() >= set(codes):
            raise InputError(
                f'{path}, line {line_number}: "{line}" has no known category. Correct it.'
            )
        for code in codes:
            lexicon[names[code]].append((parts[1], 1.0))
    return lexicon


@dataclass(frozen=True)
class _LexiconColumns:
    """Where a table keeps what. With no column of emotions, it has a column for each."""

    header: Sequence[str] = ("word", "emotion", "weight")
    word: int = 0
    emotion: int | None = 1
    weight: int | None = 2

    @classmethod
    def headed(cls, cells: list[str]) -> "_LexiconColumns | None":
        """The layout under a row, if that row is a header."""
        word, weight = column_headed(WORD_HEADING, cells), column_headed(_WEIGHT_HEADING, cells)
        emotion = column_headed(_EMOTION_HEADING, cells)
        if word is None or any(number(cell) is not None for cell in cells):
            return None
        if emotion is None and len(cells) == 3 and weight == 2:
            emotion = 1 - word
        return cls(cells, word, emotion, weight) if emotion is not None or len(cells) > 2 else None

    def triples(self, cells: list[str]) -> Iterator[tuple[str, str, str]]:
        """A row's word, with each emotion and weight that it is given."""
        cells = cells + [""] * (len(self.header) - len(cells))
        if self.emotion is None:
            for column in range(self.word + 1, len(self.header)):
                if column_headed(_ASIDE_HEADING, [self.header[column]]) is None:
                    yield cells[self.word], self.header[column], cells[column].strip() or "0"
        else:
            weight = "" if self.weight is None else cells[self.weight].strip()
            yield cells[self.word], cells[self.emotion], weight or "1"


def _read_table(path: Path) -> Lexicon:
    rows = [(line, cells) for line, cells in read_rows(path) if not _COMMENT.match(cells[0])]
    layout, body = _find_layout(path, rows)
    _check_no_flags(path, layout, body)
    lexicon: Lexicon = {}
    for line, cells in body:
        for word, emotion, given in layout.triples(cells):
            weight = number(given)
            named = word.strip() and tidy(emotion) and number(emotion) is None
            if len(cells) > len(layout.header) or not named or weight is None or weight < 0:
                raise InputError(
                    f'{path}, line {line}: "{", ".join(cells)[:60]}" is not a word, an emotion and '
                    "perhaps a weight of 0 or more. Correct or delete that line."
                )
            lexicon.setdefault(emotion, []).append((word, weight))
    if len(lexicon) == len(rows) > 3 and all(len(cells) == 2 for _, cells in rows):
        raise InputError(
            f"{path} may hold a word and its emotion in each row, or an emotion's words in each "
            "column. Give it a row per word, under the header word,emotion."
        )
    return lexicon


def _find_layout(path: Path, rows: list[Row]) -> tuple[_LexiconColumns, list[Row]]:
    """The layout that a header gives, else the plain one; and the rows that hold entries."""
    second_cells = Counter(cell for _, cells in rows for cell in cells[1:2])
    for index, (_, cells) in enumerate(rows[:_MOST_ROWS_ABOVE_HEADER]):
        if layout := _LexiconColumns.headed(cells):
            return layout, [row for row in rows[index + 1 :] if row[1] != cells]
        if not _is_title(cells) and second_cells[cells[1]] > 1:  # The entries have begun.
            break
    body = list(dropwhile(lambda row: _is_title(row[1]), rows))
    if body and _is_lone(first := body[0][1], second_cells):
        has_heading = column_headed(f"{WORD_HEADING}|{_EMOTION_HEADING}", first) is not None
        has_weights = any(number(cell) is not None for _, cells in body for cell in cells[2:3])
        if has_heading or (has_weights and first[2:] and number(first[2]) is None):
            return _LexiconColumns(first, weight=column_headed(_WEIGHT_HEADING, first)), body[1:]
        others = Counter(cell for _, cells in body[1:] for cell in cells[1:2])
        if others.total() >= _TELLING_ROWS and min(others.values()) > 2:
            raise InputError(
                f'{path}, line {body[0][0]}: "{", ".join(first)[:60]}" may be a header or an '
                "entry. Make the first line word,emotion."
            )
    # Sorting a table by word moves its header among the entries.
    return _LexiconColumns(), [
        row for row in body if not (row[1][0].lower() == "word" and _LexiconColumns.headed(row[1]))
    ]


def _is_lone(cells: list[str], second_cells: Counter[str]) -> bool:
    """Whether a row's second cell is no emotion of other rows, and none of the usual ones."""
    return second_cells[cells[1]] == 1 and tidy(cells[1]) not in _USUAL_EMOTIONS


def _check_no_flags(path: Path, layout: _LexiconColumns, body: list[Row]) -> None:
    """Refuse a table like NRC's, with every word under every emotion, if its 0 or 1 has no name."""
    if layout.weight is not None or layout.emotion is None:
        return
    words = Counter(cells[layout.word] for _, cells in body if len(cells) > layout.word)
    for column, name in enumerate(layout.header):
        marks = {cells[column].strip() for _, cells in body if len(cells) > column}
        if marks == {"0", "1"} and min(words.values(), default=0) > 1:
            raise InputError(
                f'{path}: the column "{name}" may say which rows count. Name it weight, or '
                "delete it."
            )


def _is_title(cells: list[str]) -> bool:
    """Whether a row is a notice or a phrase, even one with commas in it."""
    if len(cells) == 1 or _NOTICE.search(", ".join(cells)):
        return True
    return all(" " in cell.strip() for cell in cells[:2]) and cells[1].startswith(" ")
