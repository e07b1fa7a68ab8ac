"""Ratings as arrays: the one form that every layout is read into and every measure starts from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from emofast.agreement.results import ReadingNotes
from emofast.agreement.set_statistics import ratio

DIMENSIONS = ("valence", "arousal", "dominance")
FEW_RATINGS = 5  # under this many, ratings say too little to z-score, rank or draw


@dataclass(frozen=True, eq=False)
class Ratings:
    """What raters said of items. A rating is all that one rater said of one item.

    Attributes
    ----------
    items : pyarrow.Array
        The items' names.
    raters, labels : list of str
        The names. Vote counts have no `raters`.
    item, rater, is_self : ndarray
        Per rating: its item, its rater (0 if unnamed), and whether that rater produced the item.
    copies : ndarray
        Per rating, how many people gave it: 1, except where votes were read as counts.
    votes : csr_array of shape (ratings, labels)
        1 for each label ticked.
    dimensions : dict of str to ndarray
        Per rating, with NaN for a gap.
    texts : pyarrow.Array or None
        Per item.
    scale : (float, float) or None
        The ends of the dimensions' scale, where the format fixes them.
    notes : tuple of str
        What was merged, skipped or assumed in reading.
    reading : ReadingNotes
        The layout, the columns and the gaps that were found.

    Examples
    --------
    >>> from emofast.agreement import read_ratings
    >>> votes = {"ann": ["joy", "joy", "fear", "fear"], "bob": ["joy", "joy", "fear", "joy"]}
    >>> ratings = read_ratings(votes)
    >>> len(ratings), ratings.raters, ratings.labels
    (8, ['ann', 'bob'], ['fear', 'joy'])
    """

    items: pa.Array
    raters: list[str]
    labels: list[str]
    item: np.ndarray
    rater: np.ndarray
    is_self: np.ndarray
    copies: np.ndarray
    votes: csr_array
    dimensions: dict[str, np.ndarray]
    reading: ReadingNotes
    texts: pa.Array | None = None
    scale: tuple[float, float] | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.item)

    @property
    def groups(self) -> dict[str, np.ndarray]:
        """A mask of the ratings of each group that has any."""
        masks = {"self": self.is_self, "others": ~self.is_self}
        return {name: mask for name, mask in masks.items() if mask.any()}

    @cached_property
    def n_votes(self) -> np.ndarray:
        """The labels ticked in each rating."""
        return np.asarray(np.diff(self.votes.indptr))

    @cached_property
    def counts(self) -> csr_array:
        """Votes, of shape (items, labels)."""
        item, copies = (np.repeat(column, self.n_votes) for column in (self.item, self.copies))
        return csr_array((copies, (item, self.votes.indices)), (len(self.items), len(self.labels)))

    @cached_property
    def n_voters(self) -> np.ndarray:
        """The raters who gave each item a label."""
        return self.per_item(self.n_votes > 0)

    def per_item(self, values: np.ndarray) -> np.ndarray:
        """Sum one value per rating over each item, once for each of its copies.

        :meta private:
        """
        return np.bincount(self.item, values * self.copies, len(self.items))

    def mean_per_item(self, values: np.ndarray) -> np.ndarray:
        """The mean over each item of one value per rating, NaN for a gap.

        :meta private:
        """
        return ratio(self.per_item(np.nan_to_num(values)), self.per_item(~np.isnan(values)))

    def select(self, mask: np.ndarray) -> "Ratings":
        """Some of the ratings, with items, raters and labels numbered as before.

        :meta private:
        """
        if mask.all():
            return self
        return replace(
            self,
            item=self.item[mask],
            rater=self.rater[mask],
            is_self=self.is_self[mask],
            copies=self.copies[mask],
            votes=self.votes[mask],
            dimensions={name: values[mask] for name, values in self.dimensions.items()},
        )


def count_pairs(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """How often each (row, column) occurs."""
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def entry_rows(matrix: csr_array) -> np.ndarray:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
