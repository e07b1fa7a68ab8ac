"""Each entry's scores for the seven classes: a blend of what the ratings and the sentences say."""

from dataclasses import dataclass

import numpy as np
from entries import Entries
from features import Features
from regression import Texts, fit_rows, indicators
from scipy import sparse, special
from sources import CLASSES

ANGER, DISGUST, FEAR, JOY, SADNESS, SURPRISE, NEUTRAL = range(len(CLASSES))


@dataclass(frozen=True)
class Recipe:
    length: float = 0.15  # what a word adds to the divisor of a text's scores
    on_vectors: float = 0.5  # penalties on sums of squares, beside the sentences' summed loss
    on_lemma: float = 1.0
    on_spelling: float = 2.0
    frequent: float = 0.03  # a plain word in this share of the sentences may move half as far
    dropout: float = 0.3
    copies: int = 4
    grades: float = 1.5  # weights in the blend, beside 1 for the fit
    leanings: float = 1.0
    counts: float = 0.7
    power: float = 0.3
    scale: float = 0.6
    lean: tuple[float, ...] = (-0.03, -0.03, -0.05, 0.03, 0, 0, 0.3)


def negation() -> np.ndarray:
    """Denying a feeling speaks against it and for neutral; denying joy, for sadness or anger.

    It is set and not fitted: a fit keeps much of a denied word, which users never forgive.
    """
    matrix = -0.2 * np.eye(len(CLASSES), dtype=np.float32)
    matrix[NEUTRAL, NEUTRAL] = -0.3
    matrix[JOY, [ANGER, SADNESS]] = 0.25, 0.3
    return matrix


def _with_dropout(texts: Texts, recipe: Recipe) -> Texts:
    """Written examples are clearer than real text. Hiding words makes the fit heed weak ones."""
    rng = np.random.default_rng(0)
    stacked = [sparse.vstack([matrix] * recipe.copies, "csr") for matrix in texts]
    kept = rng.random(stacked[0].nnz) > recipe.dropout
    for matrix in stacked:
        matrix.data *= kept
    return Texts(*stacked)


def _discriminant(entries: Entries, features: Features, texts: Texts, targets, freedom, recipe):
    """A softmax of the scoring kernel's own sums."""
    used = np.unique(texts.counted.indices)
    plain, negated, counted = _with_dropout(texts, recipe)
    scale = sparse.diags_array(1 / (1 + recipe.length * (counted @ entries.scored)))
    design, denied = ((scale @ m).astype(np.float32)[:, used] for m in (plain, negated))
    turn = negation()
    targets = np.tile(targets, (recipe.copies, 1)) / recipe.copies

    def loss(rows: np.ndarray) -> tuple[float, np.ndarray]:
        logs = special.log_softmax(design @ rows + denied @ rows @ turn, axis=1)
        error = np.exp(logs) / recipe.copies - targets
        return -(targets * logs).sum(dtype=float), design.T @ error + denied.T @ (error @ turn.T)

    dense = np.hstack([features.rated, features.vectors * recipe.on_vectors**-0.5])
    residual = sparse.hstack(
        [
            indicators(entries.lemma, used) * recipe.on_lemma**-0.5,
            indicators(entries.spelling, used) * recipe.on_spelling**-0.5,
        ]
    )
    return fit_rows(
        dense * freedom,
        (residual * freedom).tocsr(),
        used,
        design,
        loss,
        len(CLASSES),
        0.07 / recipe.copies,
    )


def _log_odds(entries: Entries, texts: Texts, targets: np.ndarray) -> np.ndarray:
    """Naive Bayes per lemma, as if each had six more uses that said nothing."""
    lemmas = indicators(entries.lemma, np.unique(texts.counted.indices))
    counts = lemmas @ (lemmas.T @ (texts.plain.T @ targets))
    shares = (texts.plain.T @ targets).sum(axis=0) / texts.plain.sum()
    return np.log((counts + 6 * shares) / (counts.sum(axis=1, keepdims=True) + 6) / shares)


def _centred(scores: np.ndarray) -> np.ndarray:
    return scores - scores.mean(axis=1, keepdims=True)


def fit_parts(
    entries: Entries, features: Features, texts: Texts, targets: np.ndarray, recipe: Recipe
):
    # Grammar words tell the genres of the examples apart, which is no use on other text.
    share = texts.counted.sum(axis=0) / len(targets)
    is_plain = ~(features.grades.max(axis=1) >= 2)
    freedom = (entries.scored / (1 + is_plain * share / recipe.frequent)).astype(np.float32)[
        :, np.newaxis
    ]
    return (
        _discriminant(entries, features, texts, targets, freedom, recipe),
        _log_odds(entries, texts, targets),
        freedom,
    )


def blend(entries: Entries, features: Features, parts, recipe: Recipe) -> np.ndarray:
    fitted, odds, freedom = parts
    rated = np.pad(
        recipe.grades * features.grades + recipe.leanings * features.leanings, [(0, 0), (0, 1)]
    )
    scores = _centred(fitted + freedom * (rated + recipe.counts * odds))
    # One strong word should outweigh several weak ones.
    sizes = np.linalg.norm(scores, axis=1, keepdims=True)
    scores = recipe.scale * scores * (sizes / 8) ** recipe.power
    return scores + np.outer(entries.scored, recipe.lean)
