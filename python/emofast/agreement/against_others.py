"""Every rating against its item's other raters, summed up by rater, group and speaker."""

from dataclasses import dataclass

import numpy as np

from emofast.agreement import dimensions, label_matches
from emofast.agreement.ratings import Ratings
from emofast.agreement.results import RaterMeasures
from emofast.agreement.set_statistics import correlation_by, mean, mean_by, ratio, sums_by


@dataclass(frozen=True)
class ComparedRatings:
    """Z-scored ratings and, for each, its `reference` per dimension and its `measures`."""

    ratings: Ratings
    reference: dict[str, np.ndarray]
    measures: dict[str, np.ndarray]

    @classmethod
    def of(cls, scored: Ratings, truth: np.ndarray) -> "ComparedRatings":
        """Compare z-scored ratings, given the label of each item that is to be recognised."""
        reference = dimensions.references(scored)
        measures = {
            "recognition": label_matches.recognition(scored, truth),
            "entropy": label_matches.entropy_change(scored),
            "distance": dimensions.distances(scored, reference),
        }
        return cls(scored, reference, measures)

    def by_rater(self) -> list[RaterMeasures]:
        """The figures of each rater, in order."""
        rater, size = self.ratings.rater, len(self.ratings.raters)
        if not size:
            return []
        columns = {name: mean_by(rater, values, size) for name, values in self.measures.items()}
        columns |= {"items": np.bincount(rater, minlength=size), **self._kappas(rater, size)}
        correlations = self._correlations(rater, size)
        return [
            RaterMeasures(
                **{name: column[index].item() for name, column in columns.items()},
                correlation={name: column[index].item() for name, column in correlations.items()},
            )
            for index in range(size)
        ]

    def by_group(self, unit: np.ndarray) -> dict[str, RaterMeasures]:
        """The figures of each group. Correlations are averaged over the z-scores' units."""
        ratings = self.ratings
        # Even keys are others and odd keys self, as a person may be either, item by item.
        size = 2 * (len(ratings.raters) + 2)
        kappas = self._kappas(2 * ratings.rater + ratings.is_self, size)
        correlations = self._correlations(2 * unit + ratings.is_self, size)
        groups = {}
        for group, members in ratings.groups.items():
            keys = slice(int(group == "self"), None, 2)
            groups[group] = RaterMeasures(
                items=int(np.count_nonzero(ratings.per_item(members))),
                **{
                    name: mean(values[members], ratings.copies[members])
                    for name, values in self.measures.items()
                },
                **{name: mean(values[keys]) for name, values in kappas.items()},
                correlation={name: mean(values[keys]) for name, values in correlations.items()},
            )
        return groups

    def by_speaker(self) -> dict[str, dict[str, float]]:
        """Per ``self`` rater, the recognition of their items by them and by the others."""
        ratings, hits, size = self.ratings, self.measures["recognition"], len(self.ratings.raters)
        if not size:
            return {}
        speaker, item = ratings.rater[ratings.is_self], ratings.item[ratings.is_self]
        heard = sums_by(ratings.item, np.where(ratings.is_self, np.nan, hits), len(ratings.items))
        others = ratio(*(np.bincount(speaker, per_item[item], size) for per_item in heard))
        own = mean_by(speaker, hits[ratings.is_self], size)
        return {
            ratings.raters[index]: {"self": own[index].item(), "others": others[index].item()}
            for index in sorted(np.unique(speaker), key=ratings.raters.__getitem__)
        }

    def _kappas(self, key: np.ndarray, size: int) -> dict[str, np.ndarray]:
        without = included = np.full(size, np.nan)
        if self.ratings.raters and self.ratings.labels:
            without, included = label_matches.kappa_without_and_with(self.ratings, key, size)
        return {
            "kappa_without": without,
            "kappa_with": included,
            "kappa_change": included - without,
        }

    def _correlations(self, key: np.ndarray, size: int) -> dict[str, np.ndarray]:
        return {
            name: correlation_by(key, self.ratings.dimensions[name], reference, size)
            for name, reference in self.reference.items()
        }
