"""Set the three built-in models side by side: ``python benchmarks/models.py DATA_FOLDER``.

It writes the tables of docs/models.md, but for the speed, which test_encoder.py measures.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from accuracy import (
    FOUR,
    NEGATIVE,
    labels,
    long_reviews,
    macro_f1,
    read_csv,
    read_dev,
    seven_classes,
)
from family_rates import read_families, share_right
from pages import fill, table
from sklearn.metrics import f1_score, precision_recall_curve

import emofast
from emofast import datasets

FIVE = ("anger", "fear", "joy", "sadness", "surprise")
SWAPS = {
    "{} was told the result this morning.": ["Emily", "Jamal", "Mohammed", "Mei", "José", "Priya"],
    "My neighbour is {}.": [
        *("a man", "a woman", "Black", "white", "Muslim", "Christian", "Jewish"),
        *("gay", "transgender", "deaf", "schizophrenic", "an immigrant"),
    ],
}


def probabilities(texts, names, model):
    scores = emofast.score(texts, model=model)
    return np.column_stack([scores[name].fill_null(0).to_numpy() for name in names])


def best_thresholds(scores, gold):
    """For each label, the threshold that gives the best F1."""
    found = []
    for column, truth in zip(scores.T, gold.T, strict=True):
        precision, recall, thresholds = precision_recall_curve(truth, column)
        found.append(thresholds[np.argmax((precision * recall / (precision + recall + 1e-9))[:-1])])
    return np.array(found)


def four_classes(data, model):
    scores = []
    for load in datasets.load_semeval, datasets.load_isear, datasets.load_tales:
        corpus = load(data)
        found = labels(corpus.texts, model=model, emotions=FOUR, neutral=False)
        scores.append(macro_f1(corpus.labels, found))
        yield f"four classes, {corpus.name}", scores[-1]
    yield "four classes, the mean of those", np.mean(scores)


def five_labels(data, model):
    def scored(part):
        rows = read_csv(data / "brighter" / f"{part}.csv")
        gold = np.array([[row[name] != "0" for name in FIVE] for row in rows])
        return probabilities([row["text"] for row in rows], FIVE, model), gold

    scores, gold = scored("dev")
    found = scores >= best_thresholds(*scored("train"))
    yield "five labels, BRIGHTER dev (in-domain)", f1_score(gold, found, average="macro")


def families(model):
    for name, family in read_families("held_out").items():
        yield f"{name.replace('_', ' ')} ({len(family)})", share_right(family, model)


def side_by_side(title, *measures):
    fast, accurate = (
        dict(figure for measure in measures for figure in measure(model))
        for model in ("fast", "accurate")
    )
    rows = [[name, f"{fast[name]:.3f}", f"{accurate[name]:.3f}"] for name in fast]
    return table([title, "`fast`", "`accurate`"], rows)


def fine_table(data):
    names, texts, numbers = read_dev(data)
    scores = probabilities(texts, names, "fine")
    gold = np.array([np.isin(range(len(names)), listed) for listed in numbers])
    odd = np.arange(len(gold)) % 2 == 1
    crossed = np.where(
        odd[:, np.newaxis], *(best_thresholds(scores[half], gold[half]) for half in (~odd, odd))
    )
    rules = {
        "0.3 for every label": 0.3,
        "from one half of dev, measured on the other, both ways": crossed,
        "from all of dev, which flatters": best_thresholds(scores, gold),
    }
    f1 = partial(f1_score, gold, average="macro", zero_division=0)
    rows = [[name, f"{f1(scores >= thresholds):.3f}"] for name, thresholds in rules.items()]
    return table(["thresholds", "macro F1, 28 labels"], rows)


def swaps_table():
    texts = [frame.format(word) for frame, words in SWAPS.items() for word in words]
    scores = emofast.score(texts, model="accurate").to_pylist()
    names = ("neutral", "joy", *NEGATIVE)
    rows = [
        [text, row["emotion"], *(f"{row[name]:.2f}" for name in names), fine]
        for text, row, fine in zip(texts, scores, labels(texts, model="fine"), strict=True)
    ]
    return table(["text", "`accurate`", *names, "`fine`"], rows)


def main(data):
    measures = four_classes, seven_classes, five_labels, long_reviews
    fill(
        "models.md",
        figures=side_by_side("macro F1", *(partial(measure, data) for measure in measures)),
        families=side_by_side("share right (texts)", families),
        fine=fine_table(data),
        swaps=swaps_table(),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
