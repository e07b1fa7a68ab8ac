"""One label per item, from its raters' votes."""

from typing import Any

import numpy as np
import pyarrow as pa

from emofast.agreement import label_matches
from emofast.agreement.loading import as_ratings
from emofast.agreement.set_statistics import mean_by


def consensus(ratings: Any) -> pa.Table:
    """Each item's majority label among the ``others``, ready for `emofast.evaluation`.

    Parameters
    ----------
    ratings : data frame, path or Ratings
        As for `analyze`.

    Returns
    -------
    pyarrow.Table
        ``item``; ``text``, if there are texts; ``label``, null for a tie; ``share``, the part of
        the raters who gave that label; ``raters``; and the mean of each dimension.

    Examples
    --------
    >>> votes = {"ann": ["joy", "joy", "fear", "fear"], "bob": ["joy", "joy", "fear", "joy"]}
    >>> consensus(votes)["label"].to_pylist()
    ['joy', 'joy', 'fear', None]
    """
    ratings = as_ratings(ratings)
    others, size = ratings.select(~ratings.is_self), len(ratings.items)
    columns = {"item": ratings.items} | ({} if ratings.texts is None else {"text": ratings.texts})
    if ratings.labels:
        label = label_matches.majority(others)
        chosen = pa.array(label, mask=label == label_matches.NO_MAJORITY)
        columns["label"] = pa.array(ratings.labels).take(chosen)
        columns["share"] = _with_nulls(others.mean_per_item(label_matches.holds(others, label)))
    columns["raters"] = others.per_item(np.ones(len(others))).astype(np.int64)
    for name, values in others.dimensions.items():
        columns[name] = _with_nulls(mean_by(others.item, values, size))
    return pa.table(columns)


def _with_nulls(values: np.ndarray) -> pa.Array:
    return pa.array(values, mask=np.isnan(values))
