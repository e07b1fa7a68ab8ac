"""The loss that the table is trained on must be that of the scorer which users run."""

from dataclasses import replace

import numpy as np
import pytest
from refinement import Lessons, PooledLoss
from sources import CLASSES

import emofast
from emofast.emotion.model import builtin_model

TEXTS = [
    "I am thrilled with the new flat.",
    "The parcel came on Monday. I am not happy with it, and the box was filthy.",
    "She was nervous at first. But the concert was a delight. We took the bus home.",
    "Nobody was afraid of the old dog.",
]


@pytest.fixture(scope="module")
def model():
    """Without what is set only after the refinement."""
    table = builtin_model().head
    nothing_learnt = np.zeros_like(table.denied_scores)
    table = replace(table, denied_scores=nothing_learnt, neutral_lead=0.0, caution=0.0)
    return replace(builtin_model(), head=table)


@pytest.fixture(scope="module")
def targets():
    return np.random.default_rng(0).dirichlet(np.ones(len(CLASSES)), len(TEXTS))


@pytest.fixture(scope="module")
def loss_and_rows(model, targets):
    table = model.head
    loss = PooledLoss(table, Lessons(TEXTS, targets, np.zeros_like(targets)))
    plain = table.scores[loss.used].astype(np.float32)
    denied = plain @ table.denial[1:] + np.outer(table.lengths[loss.used], table.denial[0])
    return loss, np.vstack([plain, denied])


def test_the_loss_is_the_cross_entropy_of_the_scores(model, targets, loss_and_rows):
    loss, rows = loss_and_rows
    scores = emofast.score(TEXTS, model=model).select(CLASSES)
    assert loss(rows)[0] == pytest.approx(-(targets * np.log(np.array(scores))).sum(), rel=0.01)


def test_the_gradient_is_the_slope_of_the_loss(loss_and_rows):
    loss, rows = loss_and_rows
    rng = np.random.default_rng(1)
    rows = rows + rng.normal(0, 0.1, rows.shape)  # the loss has a kink where a score is 0
    for step in rng.normal(0, 1e-5, (5, *rows.shape)):
        slope = (loss(rows + step)[0] - loss(rows - step)[0]) / 2
        assert np.vdot(loss(rows)[1], step) == pytest.approx(slope, rel=5e-3)
