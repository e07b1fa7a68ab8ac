"""How well raters agree, and whether listeners perceive what a speaker meant.

The measures are those of Busso and Narayanan (2008), with the usual coefficients beside them.
"""

from emofast.agreement.analysis import analyze
from emofast.agreement.loading import read_ratings
from emofast.agreement.overall import fleiss_kappa, krippendorff_alpha
from emofast.agreement.ratings import Ratings
from emofast.agreement.results import Agreement
from emofast.agreement.voting import consensus

__all__ = [
    "Agreement",
    "Ratings",
    "analyze",
    "consensus",
    "fleiss_kappa",
    "krippendorff_alpha",
    "read_ratings",
]
