"""An emofast model as one more rater of the items' texts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import vstack
from scipy.special import stdtrit

from emofast.agreement.against_others import ComparedRatings
from emofast.agreement.coefficients import squares
from emofast.agreement.dimensions import z_scores
from emofast.agreement.ratings import Ratings, count_pairs
from emofast.agreement.results import ModelRater
from emofast.agreement.roles import listed
from emofast.agreement.set_statistics import mean, ratio
from emofast.emotion.categories import NEUTRAL
from emofast.errors import InputError

_OTHER_NAMES = {
    "anger": ("angry",),
    "disgust": ("disgusted",),
    "fear": ("afraid", "fearful", "scared"),
    "joy": ("happiness", "happy"),
    "sadness": ("sad",),
    "surprise": ("surprised",),
    "neutral": ("none", "no emotion"),
}


def rate_with_model(model: Any, people: Ratings, truth: np.ndarray) -> tuple[ModelRater, list[str]]:
    """A model's figures beside the z-scored ratings of `people`, and notes on its labels."""
    scores, label, notes = _score(model, people)
    joined = _join(people, scores, label)
    figures = ComparedRatings.of(joined, truth).by_rater()[-1]

    counts, answered = people.counts, np.flatnonzero(label >= 0)
    item = answered[people.n_voters[answered] > 1]
    votes = counts.sum(axis=1)[item]
    with_people = counts[item, label[item]] / votes if len(item) else votes
    # Only pairs of votes by two different people count.
    pairs = votes**2 - people.per_item(people.n_votes**2)[item]
    among_people = (squares(counts)[item] - votes) / pairs
    rater = ModelRater(
        **vars(figures),
        coverage=len(answered) / len(label),
        compared=len(item),
        with_people=mean(with_people),
        among_people=mean(among_people),
        difference=_interval_of_mean(with_people - among_people),
    )
    return rater, notes


def _score(model: Any, people: Ratings) -> tuple[pa.Table, np.ndarray, list[str]]:
    """Score the texts with the people's own choice of labels; -1 where the model gives none."""
    from emofast.emotion.scoring import Scorer

    if people.texts is None:
        raise InputError("A model needs the items' texts. Give `text=` or `texts=`.")
    scorer = Scorer(model)
    if not people.labels:
        return scorer(people.texts), np.full(len(people.items), -1), []
    label_of = _match(scorer.emotions, people.labels)
    if not (emotions := [emotion for emotion in label_of if emotion != NEUTRAL]):
        raise InputError(
            f"The raters use {listed(people.labels)}, and the model {listed(scorer.emotions)}. "
            "Give the labels the model's names with `rename=`."
        )
    scores = Scorer(scorer.model, emotions=emotions, neutral=NEUTRAL in label_of)(people.texts)
    answer = pc.index_in(scores["emotion"], pa.array(list(label_of))).fill_null(-1).to_numpy()
    label = np.array([*map(people.labels.index, label_of.values()), -1])[answer]
    unknown = [name for name in people.labels if name not in label_of.values()]
    return scores, label, [f"The model cannot answer {listed(unknown)}."] if unknown else []


def _match(emotions: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    """The people's label for each emotion that they have one for."""
    return {
        emotion: name
        for emotion in emotions
        for name in (*_OTHER_NAMES.get(emotion, ()), emotion.lower())
        if name in labels
    }


def _join(people: Ratings, scores: pa.Table, label: np.ndarray) -> Ratings:
    """The people as one nameless crowd, and the model as the last rater."""
    one_unit = np.zeros(len(label), np.intp)
    values = {
        name: z_scores(one_unit, scores[name].cast(pa.float64()).to_numpy())
        for name in people.dimensions
    }
    item = np.flatnonzero(np.any([label >= 0, *map(np.isfinite, values.values())], axis=0))
    voted = np.flatnonzero(label[item] >= 0)
    votes = count_pairs(voted, label[item][voted], (len(item), len(people.labels)))
    return replace(
        people,
        raters=["people", "model"],
        item=np.concatenate([people.item, item]),
        rater=np.repeat([0, 1], [len(people), len(item)]),
        is_self=np.concatenate([people.is_self, np.zeros(len(item), bool)]),
        copies=np.concatenate([people.copies, np.ones(len(item))]),
        votes=vstack([people.votes, votes], format="csr"),
        dimensions={
            name: np.concatenate([people.dimensions[name], z[item]]) for name, z in values.items()
        },
    )


def _interval_of_mean(values: np.ndarray) -> tuple[float, float]:
    centre, count = mean(values), len(values)
    error = np.sqrt(ratio(np.sum((values - centre) ** 2), count * (count - 1)))
    margin = float(stdtrit(count - 1, 0.975) * error)
    return centre - margin, centre + margin
