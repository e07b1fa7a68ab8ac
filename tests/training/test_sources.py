"""The files that the built-in models learn from."""

import numpy as np
import pytest
import sources
from drills import drills
from family_rates import read_families
from grammar import english

from emofast.emotion.model import builtin_model

WRITTEN = {"sentences": sources.read_sentences, "context": sources.read_context, "drills": drills}


@pytest.fixture(scope="module", params=WRITTEN)
def written(request):
    return WRITTEN[request.param]()


def test_each_text_has_a_weight_and_each_class_has_texts(written):
    weights = written.targets.sum(axis=1)
    assert 0 < weights.min() <= weights.max() <= 1 + 1e-6
    assert all(map(str.strip, written.texts))
    assert np.bincount(written.targets.argmax(axis=1), minlength=len(sources.CLASSES)).min() > 50


def test_the_held_out_sentences_are_not_learnt_from(written):
    held_out = {text for family in read_families("held_out").values() for text, _ in family}
    assert not held_out.intersection(written.texts)


def test_ratings_lie_on_their_scales():
    grades, norms = np.hsplit(np.array([*sources.read_ratings().values()]), [len(sources.EMOTIONS)])
    assert (grades.min(), grades.max()) == (0, 4)
    assert 1 <= norms.min() < norms.max() <= 9


@pytest.mark.parametrize("path", sorted(sources.HERE.glob("labels/*")), ids=lambda path: path.stem)
def test_labels_of_public_text_hold_no_text(path):
    labels = sources.read_labels(path.stem)
    assert {len(bytes.fromhex(fingerprint)) for fingerprint in labels} == {5}
    assert {name for names in labels.values() for name in names} == set(sources.CLASSES)


def test_the_shipped_table_has_the_grammar_of_the_sources():
    shipped, built = {}, {}
    builtin_model().head.reader.grammar.describe("", shipped)
    english().describe("", built)
    assert built
    assert shipped == built
