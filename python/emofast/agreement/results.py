"""What an analysis finds. An undefined figure is NaN, and null in `Agreement.to_dict`."""

from dataclasses import dataclass
from typing import Any

from emofast.tables.json_figures import as_json


@dataclass(frozen=True)
class RaterMeasures:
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

    Examples
    --------
    >>> from emofast.agreement import analyze
    >>> votes = {"ann": ["joy", "joy", "fear", "fear"], "bob": ["joy", "joy", "fear", "joy"]}
    >>> result = analyze(votes)
    >>> result.raters["ann"].items, result.raters["ann"].recognition
    (4, 1.0)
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
class Rater(RaterMeasures):
    """One rater's `RaterMeasures`.

    Attributes
    ----------
    group : {"self", "others", "both"}
        The last, for one who rated both own and others' items.

    Examples
    --------
    >>> from emofast.agreement import analyze
    >>> votes = {"ann": ["joy", "joy", "fear", "fear"], "bob": ["joy", "joy", "fear", "joy"]}
    >>> result = analyze(votes)
    >>> result.raters["bob"].group
    'others'
    """

    group: str


@dataclass(frozen=True)
class Histogram:
    """A group's raw ratings of one dimension.

    Attributes
    ----------
    values : list of float
        Evenly spaced along the scale.
    shares : list of float
        The share of the ratings that lie nearest to each.

    Examples
    --------
    >>> from emofast.agreement import analyze
    >>> ratings = {"item": [1, 1, 2, 2], "rater": [*"abab"], "valence": [1, 2, 3, 3]}
    >>> result = analyze(ratings)
    >>> result.groups["others"].histograms["valence"]
    Histogram(values=[1.0, 2.0, 3.0], shares=[0.25, 0.25, 0.5])
    """

    values: list[float]
    shares: list[float]


@dataclass(frozen=True)
class Group(RaterMeasures):
    """The `RaterMeasures` of ``self`` or of ``others``, and how they use labels and scales.

    Attributes
    ----------
    labels : dict of str to float
        Each label's share of the votes.
    extremes : dict of str to float
        Per dimension, the share of the raw ratings that lie at either end of the scale.
    histograms : dict of str to Histogram
        Per dimension.

    Examples
    --------
    >>> from emofast.agreement import analyze
    >>> votes = {"ann": ["joy", "joy", "fear", "fear"], "bob": ["joy", "joy", "fear", "joy"]}
    >>> result = analyze(votes)
    >>> result.groups["others"].labels
    {'fear': 0.375, 'joy': 0.625}
    """

    labels: dict[str, float]
    extremes: dict[str, float]
    histograms: dict[str, Histogram]


@dataclass(frozen=True)
class ModelRater(RaterMeasures):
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

    Examples
    --------
    >>> from emofast.agreement import analyze
    >>> ratings = {"item": [1, 1, 2, 2], "rater": [*"abab"], "label": ["joy"] * 3 + ["fear"]}
    >>> ratings["text"] = ["So happy", "So happy", "A scary ride", "A scary ride"]
    >>> model = analyze(ratings, model="fast").model
    >>> model.with_people, model.among_people
    (0.75, 0.5)
    """

    coverage: float
    compared: int
    with_people: float
    among_people: float
    difference: tuple[float, float]


@dataclass(frozen=True)
class Ellipse:
    """The central 20% of a Gaussian fitted to one category's z-scored ratings by one group.

    Attributes
    ----------
    label, group : str
        The category, and ``"self"`` or ``"others"``.
    ratings : int
        How many it was fitted to.
    valence, arousal : float
        Its centre.
    major, minor : float
        Its half-axes.
    angle : float
        The degrees from the valence axis to its major one.

    Examples
    --------
    >>> from emofast.agreement import analyze
    >>> ratings = {"item": [1, 1, 2, 2, 3, 3], "rater": [*"ababab"], "label": ["joy"] * 6}
    >>> ratings |= {"valence": [4, 5, 3, 4, 5, 5], "arousal": [3, 4, 2, 2, 4, 5]}
    >>> result = analyze(ratings)
    >>> [(ellipse.label, ellipse.ratings) for ellipse in result.ellipses["own"]]
    [('joy', 6)]
    """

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
        Their names.
    items : int
        The items that they share.
    cohen_kappa : float
        Of their labels.
    weighted_kappa : dict of str to float
        Of each dimension, with quadratic weights.

    Examples
    --------
    >>> from emofast.agreement import analyze
    >>> votes = {"ann": ["joy", "joy", "fear", "fear"], "bob": ["joy", "joy", "fear", "joy"]}
    >>> result = analyze(votes)
    >>> result.pairs[0].raters, result.pairs[0].cohen_kappa
    (('ann', 'bob'), 0.5)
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
        Its name.
    text : str or None
        Only if `analyze` was asked for `quotes`.
    raters : int
        How many rated it.
    percent_agreement : float
        The share of its pairs of votes that agree.
    votes : dict of str to int
        Per label, from the most voted.
    spread : float
        The standard deviation of its raw ratings, pooled over the dimensions.

    Examples
    --------
    >>> from emofast.agreement import analyze
    >>> votes = {"ann": ["joy", "joy", "fear", "fear"], "bob": ["joy", "joy", "fear", "joy"]}
    >>> result = analyze(votes)
    >>> result.disputed[0].votes
    {'fear': 1, 'joy': 1}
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
        All that occur, once tidied and renamed.
    gaps : dict of str to int
        How many cells were taken for a gap, by what they held; ``""`` if nothing.

    Examples
    --------
    >>> from emofast.agreement import read_ratings
    >>> votes = {"ann": ["joy", "joy", "fear", "fear"], "bob": ["joy", "joy", "fear", "joy"]}
    >>> read_ratings(votes).reading.layout
    'one rater a column'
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
    raters, groups : dict of str to Rater, and to Group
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
        The ends of the dimensions' scale.
    intervals : dict of str to (float, float)
        95% bootstrap intervals, under names such as ``"groups.self.entropy"``.
    model : ModelRater or None
        The figures of the model that `analyze` was given.
    notes : list of str
        What was merged, left out or assumed, and why a figure is undefined.

    Examples
    --------
    >>> from emofast.agreement import analyze
    >>> votes = {"ann": ["joy", "joy", "fear", "fear"], "bob": ["joy", "joy", "fear", "joy"]}
    >>> result = analyze(votes)
    >>> result
    Agreement(items=4, raters=2, fleiss_kappa=0.467, krippendorff_alpha=0.533)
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
        """Give every figure as JSON values.

        Returns
        -------
        dict
            With None for what is undefined.

        Examples
        --------
        >>> from emofast.agreement import analyze
        >>> votes = {"ann": ["joy", "joy", "fear", "fear"], "bob": ["joy", "joy", "fear", "joy"]}
        >>> result = analyze(votes)
        >>> result.to_dict()["percent_agreement"]
        0.75
        """
        return dict(as_json(self))
