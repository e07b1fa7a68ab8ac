"""Each entry's weight in a text's mean valence, arousal and dominance."""

import numpy as np
from entries import Entries
from features import Features
from regression import Texts, fit_rows, indicators
from scipy import sparse
from scores import ANGER, DISGUST, FEAR, JOY, SADNESS

from emofast.emotion.heads.word_table import DENIED_NORMS

_STRETCH = 1.6  # sentences are rated further from the middle than their words' mean
_PENALTY, _WIDEST = 30.0, 5.0
_EVENNESS = 0.7  # real text rewards more even weights than the examples do
_USAGE = 0.25


def fit_norms(
    entries: Entries, features: Features, texts: Texts, valences: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weighted norms and the weights, under which the words' mean best gives the valence."""
    used = np.unique(texts.counted.indices)
    signed = (texts.plain + DENIED_NORMS[0, 0] * texts.negated)[:, used] * features.norms[used, 0]
    signed, counted = signed.tocsr().astype(np.float32), texts.counted[:, used]

    def loss(rows: np.ndarray) -> tuple[float, np.ndarray]:
        weights = np.exp(rows[:, 0].clip(-_WIDEST, _WIDEST)) * entries.scored[used]
        totals = counted @ weights + 1e-6
        means = signed @ weights / totals
        errors = _STRETCH * means - (valences - 5)
        pulls = _STRETCH * errors / totals
        gradient = weights * (signed.T @ pulls - counted.T @ (pulls * means))
        return np.vdot(errors, errors) / 2, gradient[:, np.newaxis]

    scale = _PENALTY**-0.5
    dense = np.hstack([features.rated, features.vectors]) * scale
    residual = sparse.hstack(
        [indicators(names, used) for names in (entries.lemma, entries.spelling)], "csr"
    )
    rows = fit_rows(dense, residual * scale, used, counted, loss, width=1, curvature=0.02)
    weights = np.exp(_EVENNESS * rows.clip(-_WIDEST, _WIDEST)) * entries.scored[:, np.newaxis]

    # The scores know how a word is used, where its rating knows only what it means.
    mood = scores[:, JOY] - scores[:, [ANGER, DISGUST, FEAR, SADNESS]].mean(axis=1)
    norms = features.norms.copy()
    norms[:, 0] += _USAGE * (mood.clip(-6, 6) * 2 / 3 - norms[:, 0])
    return weights * norms, weights[:, 0]
