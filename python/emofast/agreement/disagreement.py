"""Where raters part: the labels that they confuse, and the items that they dispute."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from emofast.agreement.coefficients import agreeing_pairs, squares
from emofast.agreement.ratings import Ratings, entry_rows
from emofast.agreement.results import DisputedItem
from emofast.agreement.set_statistics import centre_by, ratio, sums_by

MOST_CONFUSED = 30  # The table grows as the square of its labels.
MOST_DISPUTED = 20  # As many as someone would read through.


def label_confusion(ratings: Ratings) -> dict[str, dict[str, float]]:
    """Given a vote for one label, the chance that another rater's vote on that item is each label.

    For the commonest labels, from the commonest.
    """
    others = ratings.counts.sum(axis=1)[ratings.item] - ratings.n_votes
    totals = (ratings.copies * (others > 0)) @ ratings.votes
    shown = np.argsort(-totals, kind="stable")[: min(np.count_nonzero(totals), MOST_CONFUSED)]
    votes, rating = ratings.votes, entry_rows(ratings.votes)
    weight = (ratings.copies / np.maximum(others, 1) * (others > 0))[rating]
    by_item = csr_array((weight, (votes.indices, ratings.item[rating])), ratings.counts.T.shape)
    by_rating = csr_array((weight, (votes.indices, rating)), votes.T.shape)
    # Each vote meets all those of its item, less those of its own rating.
    met = (by_item[shown] @ ratings.counts - by_rating[shown] @ votes)[:, shown].toarray()
    names = [ratings.labels[label] for label in shown]
    shares = (met / totals[shown, None]).round(12).clip(0).tolist()
    return {
        name: dict(zip(names, row, strict=True)) for name, row in zip(names, shares, strict=True)
    }


def disputed_items(ratings: Ratings, quotes: bool) -> list[DisputedItem]:
    """The items whose labels agree least; among equals, those whose dimensions spread most."""
    counts, votes = ratings.counts, ratings.counts.sum(axis=1)
    agreement = np.where(ratings.n_voters > 1, agreeing_pairs(votes, squares(counts)), np.nan)
    spread = _spread(ratings)
    # Raters who tick the same several labels do not dispute the item.
    unanimous = votes == np.diff(counts.indptr) * ratings.n_voters
    item = np.flatnonzero(~unanimous | (spread > 0))
    raters = ratings.per_item(np.ones(len(ratings)))
    keys = {
        "agreement": np.where(unanimous, 1, agreement)[item].round(12),
        "spread": -np.nan_to_num(spread[item]).round(12),
        "raters": -raters[item],
        "name": ratings.items.take(item),
    }
    order = [(key, "ascending") for key in keys]
    worst = item[pc.select_k_unstable(pa.table(keys), MOST_DISPUTED, order)] if len(item) else item
    return [
        DisputedItem(
            item=ratings.items[index].as_py(),
            text=ratings.texts[index].as_py() if quotes and ratings.texts is not None else None,
            raters=int(raters[index]),
            percent_agreement=float(agreement[index]),
            votes=_votes(ratings, index),
            spread=float(spread[index]),
        )
        for index in worst.tolist()
    ]


def _spread(ratings: Ratings) -> np.ndarray:
    """Per item, the standard deviation of its raw ratings, pooled over the dimensions."""
    size = len(ratings.items)
    total, freedom = np.zeros((2, size))
    for values in ratings.dimensions.values():
        sums, count = sums_by(ratings.item, centre_by(ratings.item, values, size) ** 2, size)
        total, freedom = total + sums, freedom + np.maximum(count - 1, 0)
    return np.asarray(np.sqrt(ratio(total, freedom)))


def _votes(ratings: Ratings, item: int) -> dict[str, int]:
    row = ratings.counts[[item]]
    order = np.lexsort((row.indices, -row.data))
    return {ratings.labels[row.indices[entry]]: int(row.data[entry]) for entry in order}
