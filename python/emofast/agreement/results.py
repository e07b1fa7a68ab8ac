"""What an analysis finds. An undefined figure is NaN, and null in `Agreement.to_dict`."""

import math
from dataclasses import dataclass, is_dataclass
from typing import Any


@dataclass(frozen=True)
class Figures:
    """How a rater, or a group, compares with the other raters of the same items.

    Attributes
    ----------
    items : int
        The items rated.
    recognition : float
        The share of ratings that hold the majority label of the ``others``.
    entropy : float
        The mean change in bits that a rating makes to its item's votes. Lower agrees more.
    kappa_without, kappa_with, kappa_change : float
        Fleiss' kappa on a rater's items, without and with their votes. For a group, each is the
        mean over the raters for whom it is defined.
    distance : float
        The mean Euclidean distance, in z-scores, from the mean of the other raters.
    correlation : dict of str to float
        Pearson's r with that mean, per dimension. For a group, the mean over its raters.
    """

    items: int
    recognition: float
    entropy: float
    kappa_without: float
    kappa_with: float
    kappa_change: float
    distance: float
    correlation: dict[str, float]


@dataclass(frozen=True)
class Rater(Figures):
    """A rater's figures. The `group` is ``"both"`` for one who rated own and others' items."""

    group: str


@dataclass(frozen=True)
class Histogram:
    """The share of the ratings nearest to each of some evenly spaced values."""

    values: list[float]
    shares: list[float]


@dataclass(frozen=True)
class Group(Figures):
    """A group's figures, its share of votes per label, and its raw ratings per dimension."""

    labels: dict[str, float]
    extremes: dict[str, float]
    histograms: dict[str, Histogram]


@dataclass(frozen=True)
class ModelRater(Figures):
    """A model's figures as one more rater, and whether it agrees as well as people do.

    Attributes
    ----------
    coverage : float
        The share of all items that it labelled.
    compared : int
        The items that it and at least two people labelled. The rest is over these.
    with_people, among_people : float
        How often its label matches a person's vote, and how often two people's votes match.
    difference : (float, float)
        The 95% interval of the first less the second.
    """

    coverage: float
    compared: int
    with_people: float
    among_people: float
    difference: tuple[float, float]


@dataclass(frozen=True)
class Ellipse:
    """A category's 20% region in z-scores: centre, half-axes, and degrees from the valence axis."""

    label: str
    group: str
    ratings: int
    valence: float
    arousal: float
    major: float
    minor: float
    angle: float


@dataclass(frozen=True)
class Pair:
    """How two raters agree on the items that both rated.

    Attributes
    ----------
    raters : (str, str)
    items : int
        The items that they share.
    cohen_kappa : float
        Of their labels.
    weighted_kappa : dict of str to float
        Of each dimension, with quadratic weights.
    """

    raters: tuple[str, str]
    items: int
    cohen_kappa: float
    weighted_kappa: dict[str, float]


@dataclass(frozen=True)
class DisputedItem:
    """An item on which its raters differ.

    Attributes
    ----------
    item : str
    text : str or None
        Only if `analyze` was asked for `quotes`.
    raters : int
    percent_agreement : float
        The share of its pairs of votes that agree.
    votes : dict of str to int
        Per label, from the most voted.
    spread : float
        The standard deviation of its raw ratings, pooled over the dimensions.
    """

    item: str
    text: str | None
    raters: int
    percent_agreement: float
    votes: dict[str, int]
    spread: float


@dataclass(frozen=True)
class ReadingNotes:
    """How a table was read.

    Attributes
    ----------
    layout : str
        Such as ``"one rating a row"`` or ``"MTurk"``.
    columns : dict of str to list of str
        The columns that gave the ``item``, the ``rater``, the ``label`` and so on.
    labels : list of str
    gaps : dict of str to int
        How many cells were taken for a gap, by what they held; ``""`` if nothing.
    """

    layout: str
    columns: dict[str, list[str]]
    labels: list[str]
    gaps: dict[str, int]


@dataclass(frozen=True)
class Agreement:
    """The result of `analyze`.

    Attributes
    ----------
    items, ratings : int
        All that were read.
    reading : ReadingNotes
        How they were read.
    percent_agreement, fleiss_kappa, krippendorff_alpha, gwet_ac1 : float
        Of everyone's labels. The first runs from 0 to 1.
    others_only : dict of str to float
        Kappa and alpha without the ``self`` ratings.
    dimension_alpha : dict of str to float
        Interval alpha of the raw ratings, per dimension.
    icc : dict of str to dict
        Per dimension, Shrout and Fleiss's intraclass correlations, ``"1,1"`` to ``"3,k"``.
    pairs : list of Pair
        The pairs of raters, from the one that shares most items. The notes state any limit.
    confusion : dict of str to dict
        Given a vote for a label, the chance that another rater's vote on the item is each label.
    disputed : list of DisputedItem
        The 20 items with the least agreement, from the least.
    raters, groups : dict
        Where there are ``self`` ratings, these use only the items that have one.
    speakers : dict
        Per ``self`` rater, recognition on their items by ``self`` and by ``others``.
    anova : dict
        ``f`` and ``p`` of ``self`` against ``others``, for ``entropy`` and ``distance``.
    ranking : list of str
        The raters of five items or more, from the one who lowers agreement most.
    ellipses : dict of str to list of Ellipse
        Under the labels ``imposed`` by the others' majority, and under each group's ``own``.
    scale : (float, float) or None
    intervals : dict of str to (float, float)
        95% bootstrap intervals, under names such as ``"groups.self.entropy"``.
    model : ModelRater or None
    notes : list of str
        What was merged, left out or assumed, and why a figure is undefined.
    """

    items: int
    ratings: int
    reading: ReadingNotes
    percent_agreement: float
    fleiss_kappa: float
    krippendorff_alpha: float
    gwet_ac1: float
    others_only: dict[str, float]
    dimension_alpha: dict[str, float]
    icc: dict[str, dict[str, float]]
    pairs: list[Pair]
    confusion: dict[str, dict[str, float]]
    disputed: list[DisputedItem]
    raters: dict[str, Rater]
    groups: dict[str, Group]
    speakers: dict[str, dict[str, float]]
    anova: dict[str, dict[str, float]]
    ranking: list[str]
    ellipses: dict[str, list[Ellipse]]
    scale: tuple[float, float] | None
    intervals: dict[str, tuple[float, float]]
    model: ModelRater | None
    notes: list[str]

    def __repr__(self) -> str:
        return (
            f"Agreement(items={self.items}, raters={len(self.raters)}, fleiss_kappa="
            f"{self.fleiss_kappa:.3f}, krippendorff_alpha={self.krippendorff_alpha:.3f})"
        )

    def to_dict(self) -> dict[str, Any]:
        """Everything, as JSON values."""
        return dict(_as_json(self))


def _as_json(value: Any) -> Any:
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    if isinstance(value, dict):
        return {key: _as_json(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(inner) for inner in value]
    return _as_json(vars(value)) if is_dataclass(value) else value
