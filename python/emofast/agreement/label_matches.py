"""Each rating's labels against those of the item's other raters."""

import numpy as np
from scipy.sparse import csr_array

from emofast.agreement.coefficients import agreeing_pairs, beyond_chance, squares
from emofast.agreement.ratings import Ratings, count_pairs, entry_rows
from emofast.agreement.set_statistics import ratio

NO_MAJORITY = -1


def majority(ratings: Ratings) -> np.ndarray:
    """Each item's single most-voted label, or `NO_MAJORITY`."""
    counts, size = ratings.counts, len(ratings.items)
    item, most = entry_rows(counts), np.zeros(size)
    np.maximum.at(most, item, counts.data)
    leads = counts.data == most[item]
    label = np.full(size, NO_MAJORITY)
    label[item[leads]] = counts.indices[leads]
    return np.where(np.bincount(item, leads, size) == 1, label, NO_MAJORITY)


def others_majority(ratings: Ratings) -> np.ndarray:
    """The `majority` without the votes of whoever produced the item."""
    return majority(ratings.select(~ratings.is_self))


def holds(ratings: Ratings, truth: np.ndarray) -> np.ndarray:
    """Per rating, 1 if it holds its item's label in `truth`, else 0; NaN without either."""
    wanted = truth[ratings.item]
    hits = _per_rating(ratings, ratings.votes.indices == np.repeat(wanted, ratings.n_votes))
    return np.where((wanted != NO_MAJORITY) & (ratings.n_votes > 0), hits, np.nan)


def recognition(ratings: Ratings, truth: np.ndarray) -> np.ndarray:
    """As `holds`, but undefined if every majority is just the rater's own word."""
    return np.where((ratings.n_voters > 1).any(), holds(ratings, truth), np.nan)


def entropy_change(ratings: Ratings) -> np.ndarray:
    """Per rating, the bits that its votes add to the entropy of its item's other votes."""
    counts, alike = ratings.counts, _alike(ratings)
    votes = counts.sum(axis=1)[ratings.item]
    # H = log n - sum(c log c) / n, and leaving a rating out changes only its own labels' terms.
    terms = np.bincount(entry_rows(counts), _x_log_x(counts.data), counts.shape[0])[ratings.item]
    own_terms = _per_rating(ratings, _x_log_x(alike) - _x_log_x(alike - 1))
    rest = votes - ratings.n_votes
    change = ratio(_x_log_x(votes) - terms, votes) - ratio(_x_log_x(rest) - terms + own_terms, rest)
    return np.where(ratings.n_votes > 0, change, np.nan)


def kappa_without_and_with(
    ratings: Ratings, key: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Per key, such as the rater: kappa on the items that it labelled, without and with it."""
    counts, item = ratings.counts, ratings.item
    votes, sum_of_squares = counts.sum(axis=1)[item], squares(counts)[item]
    voters = ratings.n_voters[item]

    def kappa(votes: np.ndarray, sum_of_squares: np.ndarray, *, own_votes: bool) -> np.ndarray:
        used = (votes > 1) & (ratings.n_votes > 0)
        agreement = np.bincount(key, used * agreeing_pairs(votes, sum_of_squares), size)
        pooled = count_pairs(key[used], item[used], (size, len(ratings.items))) @ counts
        if not own_votes:
            pooled = pooled - _votes_by(ratings.select(used), key[used], size)
        has_two_raters = np.bincount(key, used & (voters > 2 - own_votes), size) > 0
        return beyond_chance(
            ratio(agreement, np.bincount(key, used, size) * has_two_raters), pooled
        )

    own_squares = _per_rating(ratings, 2 * _alike(ratings) - 1)
    return (
        kappa(votes - ratings.n_votes, sum_of_squares - own_squares, own_votes=False),
        kappa(votes, sum_of_squares, own_votes=True),
    )


def _alike(ratings: Ratings) -> np.ndarray:
    """Per vote, how many its item has for the same label, itself included."""
    if not ratings.votes.nnz:
        return np.zeros(0)
    item = np.repeat(ratings.item, ratings.n_votes)
    return np.asarray(ratings.counts[item, ratings.votes.indices])


def _votes_by(ratings: Ratings, key: np.ndarray, size: int) -> csr_array:
    shape = size, len(ratings.labels)
    return count_pairs(np.repeat(key, ratings.n_votes), ratings.votes.indices, shape)


def _per_rating(ratings: Ratings, per_vote: np.ndarray) -> np.ndarray:
    return np.bincount(entry_rows(ratings.votes), per_vote, len(ratings))


def _x_log_x(counts: np.ndarray) -> np.ndarray:
    return np.asarray(counts * np.log2(np.maximum(counts, 1)))
