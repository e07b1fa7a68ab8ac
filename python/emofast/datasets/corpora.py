"""Four corpora as their owners distribute them, cut down to the four emotions that they share."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from emofast.datasets.corpus_files import FilePath, require_files
from emofast.errors import InputError
from emofast.tables import find_column, read_rows, read_table, read_text

EMOTIONS = {"anger": ["anger", "disgust"], "fear": ["fear"], "joy": ["joy"], "sadness": ["sadness"]}
"""The corpora's classes, as the ``emotions`` option of a scorer or a classifier."""

_CLASS_OF = {source: name for name, sources in EMOTIONS.items() for source in sources}
_SEMEVAL_COLUMNS = ("anger", "disgust", "fear", "joy", "sadness", "surprise")
_SEMEVAL_PRESENT = 50  # of 100: the task's own line between absent and present
_TALE_CODES = {"2": "anger", "3": "fear", "4": "joy", "6": "sadness", "7": "surprise"}


@dataclass(frozen=True, repr=False)
class Corpus:
    """Texts and their gold labels.

    Attributes
    ----------
    name : str
        The corpus's, such as ``"ISEAR"``.
    texts, labels : list of str
        One of each per item.

    Examples
    --------
    >>> Corpus("Diary", ["We won!", "He left", "I passed"], ["joy", "sadness", "joy"]).counts
    {'joy': 2, 'sadness': 1}
    """

    name: str
    texts: list[str]
    labels: list[str]

    @property
    def counts(self) -> dict[str, int]:
        """The number of texts per label."""
        return dict(sorted(Counter(self.labels).items()))

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {self.counts}>"


def load_semeval(folder: FilePath) -> Corpus:
    """Load the headlines of SemEval-2007 task 14 (Strapparava and Mihalcea 2007).

    The trial and test sets are pooled. A headline is one item for each emotion scored 50 or more.

    Parameters
    ----------
    folder : path
        Holds ``affectivetext_trial.xml``, ``affectivetext_test.xml`` and their ``.emotions.gold``
        files, at any depth.

    Returns
    -------
    Corpus

    Examples
    --------
    >>> import pathlib, tempfile
    >>> files = {
    ...     "affectivetext_trial.xml": '<instance id="1">Storm nears coast</instance>',
    ...     "affectivetext_trial.emotions.gold": "1 0 0 80 0 55 10",
    ...     "affectivetext_test.xml": '<instance id="2">Lost cat is home</instance>',
    ...     "affectivetext_test.emotions.gold": "2 0 0 0 90 0 30",
    ... }
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for name, content in files.items():
    ...         _ = pathlib.Path(folder, name).write_text(content)
    ...     load_semeval(folder)
    <Corpus SemEval: {'fear': 1, 'joy': 1, 'sadness': 1}>
    """
    items = []
    for part in "trial", "test":
        xml, gold = (
            require_files(folder, "SemEval-2007", f"affectivetext_{part}.{ending}")[0]
            for ending in ("xml", "emotions.gold")
        )
        headlines = dict(re.findall(r'<instance id="(\d+)">(.*?)</instance>', read_text(xml)))
        for key, *scores in _records(gold, r"\s+".join([r"(\d+)"] * 7), "an id and six scores"):
            if key not in headlines:
                raise InputError(f"{xml} lacks headline {key}. Get the file again.")
            items += [
                (html.unescape(headlines[key]), emotion)
                for emotion, score in zip(_SEMEVAL_COLUMNS, scores, strict=True)
                if int(score) >= _SEMEVAL_PRESENT
            ]
    return _corpus("SemEval", items)


def load_isear(location: FilePath) -> Corpus:
    r"""Load ISEAR's accounts of emotional events (Scherer and Wallbott 1994).

    Shame, guilt and the rows that say only "no response" are left out.

    Parameters
    ----------
    location : path
        The databank as a table with the columns ``SIT`` and ``Field1``, or a folder that holds it
        as ``isear*.csv`` or ``isear*.xlsx``.

    Returns
    -------
    Corpus

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "isear.csv").write_text("Field1,SIT\njoy,When I passed")
    ...     load_isear(folder)
    <Corpus ISEAR: {'joy': 1}>
    """
    if not (path := Path(location).expanduser()).is_file():
        path = require_files(location, "the ISEAR databank", "isear*.csv", "isear*.xlsx")[0]
    table = read_table(path, expect=["SIT"])
    accounts, emotions = (
        table[find_column(table.column_names, name, source=str(path))].to_pylist()
        for name in ("SIT", "Field1")
    )
    # The databank marks its line ends with a stray letter.
    texts = (" ".join((account or "").replace("á", " ").split()) for account in accounts)
    items = [
        (text, (emotion or "").strip().lower())
        for text, emotion in zip(texts, emotions, strict=True)
        if not re.fullmatch(r"(?i)\W*no res?ponse\W*", text)
    ]
    return _corpus("ISEAR", items)


def load_tales(folder: FilePath) -> Corpus:
    """Load the fairy-tale sentences on which both annotators agreed (Alm 2008).

    Parameters
    ----------
    folder : path
        Holds the ``agree-sent/*.agree`` files, at any depth.

    Returns
    -------
    Corpus

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "made-up.agree").write_text("12@3@The goose trembled.")
    ...     load_tales(folder)
    <Corpus Fairy tales: {'fear': 1}>
    """
    items = [
        (sentence, _TALE_CODES[code])
        for path in require_files(folder, "Alm's fairy tales", "*.agree")
        for code, sentence in _records(path, r"\d+@([23467])@(.*)", "id@code@sentence")
    ]
    return _corpus("Fairy tales", items)


def load_goemotions(folder: FilePath, split: str = "dev") -> Corpus:
    r"""Load the Reddit comments whose labels all map to one Ekman class (Demszky et al. 2020).

    Parameters
    ----------
    folder : path
        Holds, at any depth, ``ekman_mapping.json`` and beside it the split's ``.tsv`` file and the
        list of labels, ``emotions.txt`` or ``labels.txt``.
    split : {"dev", "train", "test"}, default="dev"
        The part of the corpus to load.

    Returns
    -------
    Corpus

    Examples
    --------
    >>> import pathlib, tempfile
    >>> files = {
    ...     "ekman_mapping.json": '{"joy": ["pride"], "sadness": ["grief"]}',
    ...     "emotions.txt": "grief\npride",
    ...     "dev.tsv": "I built it myself\t1\tc1\nProud, and I miss him\t0,1\tc2",
    ... }
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for name, content in files.items():
    ...         _ = pathlib.Path(folder, name).write_text(content)
    ...     load_goemotions(folder)
    <Corpus GoEmotions: {'joy': 1}>
    """
    mapping = require_files(folder, "GoEmotions", "ekman_mapping.json")[0]
    listed = require_files(mapping.parent, "GoEmotions", "emotions.txt", "labels.txt")[0]
    path = require_files(mapping.parent, "GoEmotions", f"{split}.tsv")[0]
    groups = json.loads(read_text(mapping))
    ekman = {name: emotion for emotion, names in groups.items() for name in names}
    class_of = {str(i): ekman.get(name, name) for i, name in enumerate(read_text(listed).split())}
    items = []
    for line, cells in read_rows(path):
        classes = {class_of.get(code, "") for code in "".join(cells[1:2]).split(",")}
        if "" in classes:
            raise InputError(f"{path}, line {line}, has no label numbers. Get the file again.")
        if len(classes) == 1:
            items.append((cells[0], classes.pop()))
    return _corpus("GoEmotions", items)


def _records(path: Path, pattern: str, layout: str) -> Iterator[tuple[str, ...]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if found := re.fullmatch(pattern, line.strip()):
            yield found.groups()
        elif line.strip():
            raise InputError(f"{path}, line {number}, is not {layout}. Get the file again.")


def _corpus(name: str, items: Iterable[tuple[str, str]]) -> Corpus:
    kept = [(text, _CLASS_OF[emotion]) for text, emotion in items if emotion in _CLASS_OF]
    if not kept:
        raise InputError(f"{name} has no text labelled {', '.join(EMOTIONS)}. Get it again.")
    return Corpus(name, [text for text, _ in kept], [label for _, label in kept])
