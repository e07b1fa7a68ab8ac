"""Reading the model-labelled words and sentences, and the project's lists."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

HERE = Path(__file__).parent
EMOTIONS = ("anger", "disgust", "fear", "joy", "sadness", "surprise")
CLASSES = (*EMOTIONS, "neutral")
_SECOND_LABEL = 0.35
_WEIGHT_OF = {"sentences": 1.0, "sentences/mixed": 0.4}  # these mislead more often than real text


class Labelled(NamedTuple):
    texts: list[str]
    targets: np.ndarray  # per text, its weight, shared among CLASSES

    def take(self, rows: np.ndarray) -> "Labelled":
        return Labelled([self.texts[row] for row in rows], self.targets[rows])

    @staticmethod
    def joined(*parts: "Labelled") -> "Labelled":
        texts = [text for part in parts for text in part.texts]
        return Labelled(texts, np.concatenate([part.targets for part in parts]))


class Sentences(NamedTuple):
    texts: list[str]
    targets: np.ndarray  # per text, its weight, shared among CLASSES
    valences: np.ndarray
    genres: np.ndarray  # the name of each one's file


def _fields(folder: str, name: str = "*", n: int = 3) -> Iterator[list[str]]:
    for path in sorted((HERE / folder).glob(f"{name}.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            yield line.split("|", n - 1)


def read_ratings() -> dict[str, np.ndarray]:
    """Per entry, six grades and three norms; the mean where it is rated twice."""
    ratings = defaultdict(list)
    for entry, graded, norms in _fields("words"):
        grades = dict.fromkeys(EMOTIONS, 0) | {text[:-1]: int(text[-1]) for text in graded.split()}
        rating = np.array([*grades.values(), *map(float, norms.split())])
        ratings[entry].append(rating.reshape(len(EMOTIONS) + 3))
    return {entry: np.mean(rows, axis=0) for entry, rows in ratings.items()}


def read_leanings() -> dict[str, np.ndarray]:
    """Per word, how many in ten emotional texts that hold it have each emotion."""
    return {word: np.array(counts.split(), float) for word, counts in _fields("leanings")}


def read_directness() -> dict[str, int]:
    """1 for an entry that often states a feeling outright, and 2 if it nearly always does."""
    return {entry: int(level) for entry, level in _fields("directness")}


def target_of(labels: list[str]) -> np.ndarray:
    """One label, or a first and a second, as shares of CLASSES."""
    target = np.zeros(len(CLASSES), np.float32)
    target[CLASSES.index(labels[0])] += 1 - _SECOND_LABEL
    target[CLASSES.index(labels[-1])] += _SECOND_LABEL
    return target


def read_labels(genre: str) -> dict[str, list[str]]:
    """The labels of a public corpus's sentences, by their fingerprints."""
    return {key: labels.split(",") for key, labels in _fields("labels", genre)}


def read_context() -> Labelled:
    """Sentences whose feeling no single word gives, which only the encoder can learn from."""
    labels, texts = zip(*_fields("context", n=2), strict=True)
    return Labelled(list(texts), np.array([target_of(names.split(",")) for names in labels]))


def read_sentences() -> Sentences:
    rows = {
        text: (labels.split(","), valence, weight, path.stem)
        for folder, weight in _WEIGHT_OF.items()
        for path in sorted((HERE / folder).glob("*.txt"))
        for labels, valence, text in _fields(folder, path.stem)
    }
    targets = np.array([weight * target_of(labels) for labels, _, weight, _ in rows.values()])
    _, valences, _, genres = zip(*rows.values(), strict=True)
    return Sentences(list(rows), targets, np.array(valences, np.float32), np.array(genres))


def _lines(name: str) -> list[str]:
    lines = (HERE / "lists" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def read_list(name: str) -> list[str]:
    """An underscore joins the words of a phrase."""
    words = (word for line in _lines(name) for word in line.split())
    return list(dict.fromkeys(word.replace("_", " ") for word in words))


def read_groups(name: str) -> list[tuple[str, str]]:
    """Each entry of a list whose lines are ``GROUP: entry, entry``, with its group."""
    return [
        ("," if entry == "COMMA" else entry, group)
        for group, entries in (line.split(": ", 1) for line in _lines(name))
        for entry in entries.split(", ")
    ]
