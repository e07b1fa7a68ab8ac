"""Cohen's kappa for each pair of raters: plain for labels, weighted for dimensions.

Every sum over a pair's shared items is an entry of a product of two matrices of raters by items.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, vstack

from emofast.agreement.coefficients import Statistic
from emofast.agreement.ratings import Ratings, count_pairs, entry_rows
from emofast.agreement.results import Pair
from emofast.agreement.set_statistics import ROUNDING, ratio

FEWEST_SHARED = 2  # On one item, kappa is 0 or undefined whatever the raters say.
MOST_PAIRS = 5000  # Room for every pair of `_ALWAYS_PAIRED` raters.
MOST_BOOTSTRAPPED = 200  # Each draw repeats the products; a report shows no more pairs.
MOST_LABELS = 1000  # A pair's shares of each label take memory for raters times labels.
_ALWAYS_PAIRED = 100  # So many raters are paired however many items they share.
_MOST_MEETINGS = 25_000_000  # Of two raters on an item. Counting them takes 8 bytes each.
_MOST_COMPARED = 10_000_000  # Ratings, pair by pair. Beyond, the products are the quicker way.
_DENSE_ABOVE = 0.1  # From this share of filled cells, a dense factor is the quicker one.

_Kappas = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Pairing:
    """Pairs of raters, from the one that shares most items."""

    ratings: Ratings
    first: np.ndarray
    second: np.ndarray
    shared: np.ndarray

    def figures(self) -> list[Pair]:
        """The kappas of each pair."""
        names, once = self.ratings.raters, np.ones(len(self.ratings.items))
        weighted = {role: kappas(once).tolist() for role, kappas in self._kappas()}
        plain = weighted.pop("label", [np.nan] * len(self.shared))
        return [
            Pair(
                raters=(names[self.first[index]], names[self.second[index]]),
                items=shared,
                cohen_kappa=plain[index],
                weighted_kappa={name: values[index] for name, values in weighted.items()},
            )
            for index, shared in enumerate(self.shared.tolist())
        ]

    def statistics(self) -> dict[tuple[str, ...], Statistic]:
        """The kappas of the leading pairs, under their paths in the result."""
        top = slice(MOST_BOOTSTRAPPED)
        leading = Pairing(self.ratings, self.first[top], self.second[top], self.shared[top])
        statistics: dict[tuple[str, ...], Statistic] = {}
        for role, kappas in leading._kappas():
            key = "cohen_kappa" if role == "label" else f"weighted_kappa.{role}"
            statistics[tuple(f"pairs.{i}.{key}" for i in range(len(leading.shared)))] = kappas
        return statistics

    def _kappas(self) -> Iterator[tuple[str, _Kappas]]:
        """One role after another, as each holds matrices of all its ratings."""
        if not len(self.shared):
            return
        paired, places = np.unique([self.first, self.second], return_inverse=True)
        ratings = self.ratings.select(self._needed())
        ratings = replace(
            ratings,
            raters=[ratings.raters[rater] for rater in paired],
            rater=np.searchsorted(paired, ratings.rater),
        )
        first, second = places.reshape(2, -1)
        for name in ratings.dimensions:
            yield name, _weighted(ratings, name, first, second)
        if 0 < len(ratings.labels) <= MOST_LABELS:
            yield "label", _plain(ratings, first, second)

    def _needed(self) -> np.ndarray:
        """A mask of the ratings that pairs share, or of all their raters' if that is quicker."""
        rater, item = self.ratings.rater, self.ratings.item
        if np.bincount(rater)[[self.first, self.second]].sum() > _MOST_COMPARED:
            return np.isin(rater, [self.first, self.second])
        numbers = csr_array((np.arange(1, len(rater) + 1), (rater, item)))
        one, other = numbers[self.first], numbers[self.second]
        needed = np.zeros(len(rater), bool)
        for own, partners in (one, other), (other, one):
            needed[own.multiply(partners.astype(bool)).data - 1] = True
        return needed


def choose_pairs(ratings: Ratings) -> tuple[Pairing, list[str]]:
    """The pairs of raters who share enough items, and notes on any limit that left some out."""
    by_name = np.array(sorted(range(len(ratings.raters)), key=ratings.raters.__getitem__), np.intp)
    if not len(by_name):
        return Pairing(ratings, by_name, by_name, by_name), []
    shape = len(by_name), len(ratings.items)
    rated = count_pairs(ratings.rater, ratings.item, shape)[by_name].astype(np.int32)
    busiest, notes = _busiest(rated), []
    if len(busiest) < len(by_name):
        notes.append(f"Pairs are limited to the {len(busiest):,} raters with most items.")

    meetings = rated[busiest] @ rated[busiest].T
    enough = np.flatnonzero(meetings.data >= FEWEST_SHARED)
    first, second = np.searchsorted(meetings.indptr, enough, "right") - 1, meetings.indices[enough]
    once = first < second
    first, second, shared = first[once], second[once], meetings.data[enough[once]]
    if len(shared) > MOST_PAIRS:
        kept, note = _limit(shared)
        first, second, shared = first[kept], second[kept], shared[kept]
        notes.append(note)
    if len(ratings.labels) > MOST_LABELS:
        notes.append(f"Cohen's kappa is left out: there are over {MOST_LABELS:,} labels.")
    order, rater = np.lexsort((second, first, -shared))[:MOST_PAIRS], by_name[busiest]
    return Pairing(ratings, rater[first[order]], rater[second[order]], shared[order]), notes


def _busiest(rated: csr_array) -> np.ndarray:
    """All raters, or so few of the busiest that their meetings can be counted."""
    raters = np.argsort(-np.diff(rated.indptr), kind="stable")
    while len(raters) > _ALWAYS_PAIRED and (
        np.sum(np.bincount(rated[raters].indices) ** 2) > _MOST_MEETINGS
    ):
        raters = raters[: max(len(raters) * 3 // 4, _ALWAYS_PAIRED)]
    return np.sort(raters)


def _limit(shared: np.ndarray) -> tuple[np.ndarray, str]:
    """A mask of the pairs that share most, which parts no tie if it can, and a note on it."""
    too_few = np.sort(shared)[-MOST_PAIRS - 1]
    if (kept := shared > too_few).any():
        return kept, (
            f"Pairs of raters are limited to the {kept.sum():,} that share {too_few + 1:,} items "
            f"or more, as at most {MOST_PAIRS:,} are listed."
        )
    kept = shared == too_few
    return kept, (
        f"Pairs of raters are limited to the first {MOST_PAIRS:,} by name, of the "
        f"{kept.sum():,} that share {too_few:,} items."
    )


def _plain(ratings: Ratings, first: np.ndarray, second: np.ndarray) -> _Kappas:
    """Cohen's kappa. A rating with several labels gives each an equal part."""
    n_raters, n_items, n_labels = len(ratings.raters), len(ratings.items), len(ratings.labels)
    rating, label = entry_rows(ratings.votes), ratings.votes.indices
    rater, item, part = ratings.rater[rating], ratings.item[rating], 1 / ratings.n_votes[rating]
    choices, choice = np.unique(item * n_labels + label, return_inverse=True)
    labelled = csr_array((part, (rater, item)), (n_raters, n_items))
    by_label = csr_array((part, (label * n_raters + rater, item)), (n_raters * n_labels, n_items))
    chosen = csr_array((part, (rater, choice)), (n_raters, len(choices)))
    label_totals = _shared_sums(by_label, labelled, np.r_[first, second], np.r_[second, first])
    matches = _shared_sums(chosen, chosen, first, second)

    def kappas(weights: np.ndarray) -> np.ndarray:
        one, other = np.split(label_totals(weights), 2)
        items = one.sum(axis=1)
        observed = ratio(matches(weights[choices // n_labels])[:, 0], items)
        chance = ratio(np.sum(one * other, axis=1), items**2)
        defined = (items > FEWEST_SHARED - 0.5) & (1 - chance > ROUNDING)
        return ratio(observed - chance, (1 - chance) * defined)

    return kappas


def _weighted(ratings: Ratings, dimension: str, first: np.ndarray, second: np.ndarray) -> _Kappas:
    """Kappa with quadratic weights: 1 - E(x - y)^2 as rated, over the same for independent x, y."""
    values = ratings.dimensions[dimension]
    known = ~np.isnan(values)
    rater, item, values = ratings.rater[known], ratings.item[known], values[known]
    values = values - values[:1]  # Small values lose no digits in their sums of squares.
    shape = len(ratings.raters), len(ratings.items)
    powers = [csr_array((values**power, (rater, item)), shape) for power in range(3)]
    by_power = vstack(powers, format="csr")
    moments = _shared_sums(by_power, powers[0], np.r_[first, second], np.r_[second, first])
    products = _shared_sums(powers[1], powers[1], first, second)

    def kappas(weights: np.ndarray) -> np.ndarray:
        (items, x, xx), (_, y, yy) = (half.T for half in np.split(moments(weights), 2))
        observed = xx + yy - 2 * products(weights)[:, 0]
        chance = xx + yy - 2 * ratio(x * y, items)
        defined = (items >= FEWEST_SHARED) & (chance > ROUNDING * (xx + yy))
        return np.asarray(1 - ratio(np.maximum(observed, 0), chance * defined))

    return kappas


def _shared_sums(
    left: csr_array, right: csr_array, first: np.ndarray, second: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """Per pair, the weighted dot products of `first`'s rows of `left` with `second`'s of `right`.

    `right` has a row for each rater, and `left` is a stack of one or more such matrices.
    """
    rows = first[:, None] + np.arange(0, left.shape[0], right.shape[0])
    columns = np.broadcast_to(second[:, None], rows.shape)
    is_dense = right.nnz > _DENSE_ABOVE * right.shape[0] * right.shape[1]
    factor = right.T.toarray("C") if is_dense else right.T.tocsr()

    def sums(weights: np.ndarray) -> np.ndarray:
        weighted = csr_array(
            (left.data * weights[left.indices], left.indices, left.indptr), left.shape
        )
        return np.asarray((weighted @ factor)[rows.ravel(), columns.ravel()]).reshape(rows.shape)

    return sums
