"""How often a model is right on each family of paraphrases, for the tests and the model card."""

from collections import defaultdict
from pathlib import Path

import emofast

FOLDER = Path(__file__).parents[1] / "tests" / "emotion" / "families"


def read_families(name):
    """A line is ``family|labels|text``, where the labels may be ``not joy``."""
    families = defaultdict(list)
    for line in (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        family, expected, text = line.split("|")
        families[family].append((text.replace("\\n", "\n"), expected))
    return families


def _is_right(label, expected):
    denied = expected.removeprefix("not ")
    return label != denied if denied != expected else label in expected.split(",")


def share_right(family, model):
    texts, expected = zip(*family, strict=True)
    labels = emofast.score(texts, model=model)["emotion"].to_pylist()
    return sum(map(_is_right, labels, expected)) / len(labels)
