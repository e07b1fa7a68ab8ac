"""What the sampled texts of each label are about."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

if TYPE_CHECKING:
    from emofast.findings.topic_model import Topics

# Fewer texts have no topics that would come out again in another sample.
LEAST_TEXTS = 10

_TEXTS_PER_TOPIC = 20  # with fewer, a topic is a handful of chance words
# As many as a reader takes in.
_MOST_TOPICS = 6
_MOST_LABELS = 30  # room for all those of the model fine
# To be named as the subject of a rise, a topic must hold this share of its texts,
_LEAST_SHARE_OF_RISE = 0.25
# and so many times the share that it has otherwise.
_LEAST_LIFT = 1.5


@dataclass(frozen=True)
class Themes:
    """The sampled rows of one label, and their topics."""

    rows: pl.DataFrame
    topics: "Topics"

    def topic_of(self, chosen: pl.Expr) -> int | None:
        """The topic that sets some of the rows apart from the others, if one does."""
        inside = self.rows.select(chosen.fill_null(False)).to_series().to_numpy()
        if inside.sum() < LEAST_TEXTS or inside.all() or not self.topics.words:
            return None
        among = self.topics.labels[:, None] == np.arange(len(self.topics.words))
        own, other = among[inside].mean(axis=0), among[~inside].mean(axis=0)
        best = int(np.argmax(own - other))
        return best if own[best] >= max(_LEAST_SHARE_OF_RISE, _LEAST_LIFT * other[best]) else None


def find_themes(sample: pl.DataFrame, labels: list[str]) -> dict[str, Themes]:
    """The themes of each of the first labels that has any."""
    found = {}
    for label in labels[:_MOST_LABELS]:
        rows = sample.filter(pl.col("label") == label)
        if len(rows) >= LEAST_TEXTS:
            from emofast.findings.topic_model import topics  # with it, all of scikit-learn

            n_topics = int(np.clip(len(rows) // _TEXTS_PER_TOPIC, 2, _MOST_TOPICS))
            if (own := topics(rows["text"].to_list(), n_topics)).words:
                found[label] = Themes(rows, own)
    return found
