"""Correcting a model for a field in which some words mean something else."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from emofast.emotion.categories import NEUTRAL
from emofast.emotion.lexicon import read_lexicon
from emofast.emotion.model import Model, resolve_model
from emofast.errors import InputError

# A word that is made neutral should stand aside, not outvote the others.
_NEUTRAL_WEIGHT = 0.2


def correct(corrections: Mapping[str, str] | str | os.PathLike[str], model: Any = None) -> Model:
    """A model in which these words and phrases have other emotions.

    Parameters
    ----------
    corrections : mapping of word to emotion, or path
        A file has the columns word, emotion and perhaps weight, where 1 is a strong word. The
        emotion may be ``neutral``. ``sick*`` stands for every listed word that starts so.
    model : {"fast", "accurate"}, Model, fitted EmotionClassifier or path, default="fast"
        The model to start from. It is not changed.

    Returns
    -------
    Model
        To pass as ``model=``, or to ``save(path)``.

    Examples
    --------
    >>> import emofast
    >>> skating = emofast.correct({"sick": "joy", "grind": "neutral"})
    >>> emofast.score("That trick was sick", model=skating)["emotion"].to_pylist()
    ['joy']
    """
    base = resolve_model(model)
    if base.table.reader.alphabet == "paper":
        raise InputError(
            'A model of preset="paper" has no word scores to correct. Edit its lexicon.'
        )
    if base.head.n_classes != base.table.n_classes:
        raise InputError(
            "This model's emotions are not those of its word table, so it has no word scores to "
            "correct. Correct the model fast or accurate."
        )
    source: Any = corrections
    if isinstance(corrections, Mapping):
        if not corrections or not all(isinstance(each, str) for each in corrections.values()):
            raise InputError('Give one emotion for each word, as in {"sick": "joy"}.')
        source = {}
        for word, emotion in corrections.items():
            source.setdefault(emotion, []).append(word)
    classes = [*base.categories, NEUTRAL]
    column = {name.casefold(): c for c, name in enumerate(classes)}
    column |= {name.casefold(): classes.index(parts[0]) for name, parts in base.groups.items()}

    listed = []
    for emotion, entries in read_lexicon(source).items():
        if (c := column.get(emotion.strip().casefold())) is None:
            raise InputError(
                f'There is no emotion "{emotion}". Choose from {", ".join(base.classes)}.'
            )
        size = _NEUTRAL_WEIGHT if classes[c] == NEUTRAL else 1
        row = {name: size * value for name, value in base.table.typical(c).items()}
        listed += [(pattern, row, weight) for pattern, weight in entries]
    table, matches = base.table.with_patterns([pattern for pattern, _, _ in listed])

    scores, norms, weights = (np.zeros(a.shape) for a in (table.scores, table.norms, table.known))
    for (pattern, row, weight), found in zip(listed, matches, strict=True):
        if not len(found):
            raise InputError(f'The correction "{pattern}" is no word, phrase or emoji. Remove it.')
        scores[found] += weight * row["scores"]
        norms[found], weights[found] = row["norms"], row["norm_weights"]
    ids = np.concatenate(matches)
    table = table.redefined(ids, scores=scores[ids], norms=norms[ids], norm_weights=weights[ids])
    table = replace(table.as_known_words(ids), reader=table.reader.as_plain(ids))
    return base.with_table(table, ids)
