"""``emofast fit --label``: the fit, how well it does on held-out rows, and what it doubts."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from sklearn.metrics import precision_recall_fscore_support

import emofast
from emofast._kernels.arrays import Array
from emofast.cli.labelled_rows import LabelledRows
from emofast.cli.terminal import note, print_table, printable
from emofast.emotion.categories import NEUTRAL
from emofast.emotion.learning.selection import FOLDS
from emofast.emotion.model import builtin_model
from emofast.evaluation.label_codes import quoted
from emofast.tables import write_table

_DOUBTFUL_ODDS = 4  # a label looks wrong if another is this many times as likely, and over half
_SHOWN_DOUBTS = 20  # about a screen
_SHOWN_CHARACTERS = 160  # two lines of a terminal
_SHOWN_WORDS = 8  # a line for each label


def learn_labels(
    model: emofast.SupervisedClassifier,
    rows: LabelledRows,
    output: Path,
    doubts_file: Path | None,
    notes: list[str],
) -> None:
    """Fit and save the model, and print what it learnt."""
    held_out = model.fit_held_out(rows.texts, rows.labels)
    model.save(output)
    names = model.classes_.tolist()
    code_of = {name.casefold(): code for code, name in enumerate(names)}
    gold = np.array([code_of[label.casefold()] for label in rows.labels])
    sizes = np.bincount(gold)
    doubts = _doubts(rows, names, gold, held_out, sizes)
    if doubts_file:
        write_table(doubts, doubts_file)

    note(f"Learnt {len(names)} labels from {len(gold):,} rows and saved the model as {output}.")
    note(*rows.notes, *notes)
    if rare := [name for name, size in zip(names, sizes, strict=True) if size < FOLDS]:
        note(f"Under {FOLDS} rows are labelled {quoted(rare)}: too few to learn or measure well.")
    _print_figures(names, gold, held_out.argmax(axis=1), _builtin_answers(model, rows, code_of))
    print("The words that are the strongest evidence of each label")
    for name, words in model.top_words(_SHOWN_WORDS).items():
        print(printable(f"  {name}: {', '.join(words)}"))
    _print_doubts(doubts, several_files=len(set(rows.files)) > 1)


def _builtin_answers(
    model: emofast.SupervisedClassifier, rows: LabelledRows, code_of: dict[str, int]
) -> tuple[list[int], Array]:
    """The classes that the base has too, and its answers when it is kept to those."""
    if not (emotions := [name for name in builtin_model().categories if name in code_of]):
        return [], np.full(len(rows.texts), -1)
    neutral = len(emotions) < len(code_of)
    scores = emofast.score(
        rows.texts, model=model.base, emotions=emotions, neutral=neutral, n_jobs=model.n_jobs
    )
    shared = [code_of[name] for name in (*emotions, NEUTRAL) if name in code_of]
    return shared, np.array([code_of.get(name, -1) for name in scores["emotion"].to_pylist()])


def _print_figures(
    names: list[str], gold: Array, answers: Array, builtin: tuple[list[int], Array]
) -> None:
    def measures(given: Array) -> Array:
        classes = range(len(names))
        found = precision_recall_fscore_support(gold, given, labels=classes, zero_division=0)
        return np.array(found[:3]).T

    header, figures = ["label", "rows", "precision", "recall", "F1"], measures(answers)
    if shared := builtin[0]:
        header.append("built-in F1")
        compares = np.isin(range(len(names)), shared)
        figures = np.column_stack([figures, np.where(compares, measures(builtin[1])[:, 2], np.nan)])
    sizes = [*np.bincount(gold).tolist(), len(gold)]
    lines = zip([*names, "(macro)"], sizes, [*figures, figures.mean(axis=0)], strict=True)
    body = [
        [name, size, *(None if np.isnan(value) else float(value) for value in values)]
        for name, size, values in lines
    ]
    accuracy = np.mean(gold == answers)
    print(f"\nCross-validated in {FOLDS} folds: accuracy {accuracy:.3f}")
    print_table(header, body)


def _doubts(
    rows: LabelledRows, names: list[str], gold: Array, held_out: Array, sizes: Array
) -> pa.Table:
    """The most doubtful first. A fit that saw no other row of a class cannot judge one."""
    own, best = held_out[np.arange(len(gold)), gold], held_out.max(axis=1)
    found = np.flatnonzero((best > np.maximum(0.5, _DOUBTFUL_ODDS * own)) & (sizes[gold] > 1))
    columns = {
        "file": rows.files,
        "row_number": rows.numbers,
        "text": rows.texts,
        "label": rows.labels,
        "likelier": pa.array(names).take(held_out.argmax(axis=1)),
        "probability": best.round(3),
    }
    return pa.table(columns).take(found[np.argsort((own / best)[found], kind="stable")])


def _print_doubts(doubts: pa.Table, several_files: bool) -> None:
    print(f"\nRows whose labels look wrong: {len(doubts):,}")
    for file, row, text, label, likelier, probability in map(
        dict.values, doubts[:_SHOWN_DOUBTS].to_pylist()
    ):
        place = f"{file}, row {row}" if several_files else f"row {row}"
        shown = " ".join(text.split())
        shown = shown if len(shown) <= _SHOWN_CHARACTERS else f"{shown[:_SHOWN_CHARACTERS]}..."
        print(printable(f"  {place}: {label}, but {likelier} at {probability:.2f}: {shown}"))
    if len(doubts) > _SHOWN_DOUBTS:
        print(f"  and {len(doubts) - _SHOWN_DOUBTS:,} more; --doubts FILE.csv writes them all")
