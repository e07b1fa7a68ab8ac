"""How well raters agree, and whether listeners perceive what a speaker meant.

The measures are those of Busso and Narayanan (2008), with the usual coefficients beside them.
"""

from emofast.agreement.loading import read_ratings
from emofast.agreement.overall import fleiss_kappa, krippendorff_alpha
from emofast.agreement.rater_analysis import analyze
from emofast.agreement.ratings import Ratings
from emofast.agreement.results import (
    Agreement,
    DisputedItem,
    Ellipse,
    Group,
    Histogram,
    ModelRater,
    Pair,
    Rater,
    RaterMeasures,
    ReadingNotes,
)
from emofast.agreement.voting import consensus
from emofast.tables import ReadOptions

__all__ = [
    "Agreement",
    "DisputedItem",
    "Ellipse",
    "Group",
    "Histogram",
    "ModelRater",
    "Pair",
    "Rater",
    "RaterMeasures",
    "Ratings",
    "ReadOptions",
    "ReadingNotes",
    "analyze",
    "consensus",
    "fleiss_kappa",
    "krippendorff_alpha",
    "read_ratings",
]
