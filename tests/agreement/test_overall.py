import tracemalloc

import krippendorff
import numpy as np
import pandas as pd
import pytest
from statsmodels.stats import inter_rater

from emofast.agreement import fleiss_kappa, krippendorff_alpha, read_ratings
from emofast.errors import InputError

LEVELS = ["nominal", "ordinal", "interval", "ratio"]


def long(matrix, column="label"):
    """From one row per rater."""
    cells = [(i, r, cell) for r, row in enumerate(matrix) for i, cell in enumerate(row)]
    return pd.DataFrame(cells, columns=["item", "rater", column])


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("column", ["label", "activation", "Score"])
def test_alpha_matches_the_krippendorff_package(level, column):
    random = np.random.default_rng(0)
    matrix = random.choice([0, 0.01, 1, 2, 10, 500], (9, 40))
    matrix = np.where(random.random(matrix.shape) < 0.5, matrix[0], matrix)
    matrix[random.random(matrix.shape) < np.linspace(0, 1, 40)] = np.nan
    expected = pytest.approx(krippendorff.alpha(matrix, level_of_measurement=level), abs=1e-9)
    assert krippendorff_alpha(long(matrix, column), column, level) == expected
    assert krippendorff_alpha(read_ratings(long(matrix)), level=level) == expected


@pytest.mark.parametrize("scale", ["anger", "joy", "valence"])
def test_snow_matches_the_peers(data, scale):
    path = data / "snow2008" / f"{scale}.tsv"
    frame = pd.read_csv(path, sep="\t")
    counts = pd.crosstab(frame["item"], frame["response"])
    for level in LEVELS[: 3 if scale == "valence" else 4]:
        expected = krippendorff.alpha(None, counts.to_numpy(), counts.columns.to_numpy(), level)
        assert krippendorff_alpha(path, "response", level) == pytest.approx(expected, abs=1e-9)
    ratings = read_ratings(path, {"label": "response"})
    assert fleiss_kappa(ratings) == pytest.approx(inter_rater.fleiss_kappa(counts), abs=1e-12)


def test_crema_d_matches_the_peers(data):
    path, labels = data / "crema_d" / "tabulatedVotes.csv", [*"ADFHNS"]
    frame = pd.read_csv(path)
    expected = krippendorff.alpha(None, frame[labels].to_numpy(), None, "nominal")
    ratings = read_ratings(path, holds="counts", across=labels)
    assert krippendorff_alpha(ratings) == pytest.approx(expected, abs=1e-12)
    even = frame.loc[frame["numResponses"] == 10, labels]  # statsmodels needs equal panels
    expected = inter_rater.fleiss_kappa(even)
    assert fleiss_kappa(read_ratings(even, holds="counts")) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, "", " ", "NA", "n/a"])
@pytest.mark.parametrize("labels", [("joy", "fear"), (1, 2)])
def test_a_gap_is_no_label(gap, labels):
    a, b = labels
    frame = long([[a, b, gap, a], [a, gap, b, a], [gap, b, b, gap]])
    assert fleiss_kappa(frame) == krippendorff_alpha(frame) == 1


@pytest.mark.parametrize("measure", [fleiss_kappa, krippendorff_alpha])
def test_columns_that_play_no_part_change_nothing(measure):
    frame = long(["aab", "abb"])
    wide = frame.pivot(index="item", columns="rater", values="label")
    for other in (
        frame.assign(group="control", valence="high"),
        frame.drop(columns="rater").assign(valence=3),
        wide.assign(text=["One text", "Another", "A third"]),
    ):
        assert measure(other) == measure(frame)


def test_items_with_2_3_and_9_raters_are_all_used():
    counts = pd.DataFrame({"item": [*"xyz"], "a": [2, 1, 3], "b": [0, 2, 6]})
    observed, chance = (1 + 1 / 3 + 1 / 2) / 3, (6 / 14) ** 2 + (8 / 14) ** 2
    expected = (observed - chance) / (1 - chance)
    assert fleiss_kappa(read_ratings(counts, holds="counts")) == pytest.approx(expected)


@pytest.mark.parametrize("measure", [fleiss_kappa, krippendorff_alpha])
@pytest.mark.parametrize(
    ("matrix", "reason"),
    [
        (["aaa", "aaa"], "only one category"),
        (["abc"], "only one rater"),
        (["a-", "-b"], "no item has more than one rater"),
    ],
)
def test_an_undefined_coefficient_is_nan_with_its_reason(measure, matrix, reason):
    with pytest.warns(RuntimeWarning, match=reason):
        assert np.isnan(measure(long(matrix)))


@pytest.mark.parametrize(
    ("matrix", "options", "cause"),
    [
        (["ab", "ab"], {"level": "ordinal"}, "not a number"),
        ([[-1, 1], [1, 2]], {"level": "ratio"}, "negative"),
        (["ab", "ab"], {"level": "metric"}, "no level"),
        (["ab", "ab"], {"column": "valence"}, "no valence"),
        (["ab", "ab"], {"column": "score"}, 'no column "score"'),
    ],
)
def test_alpha_refuses_what_it_cannot_measure(matrix, options, cause):
    with pytest.raises(InputError, match=cause):
        krippendorff_alpha(long(matrix), **options)


def test_a_million_continuous_ratings_take_linear_memory():
    random, item = np.random.default_rng(0), np.arange(1_000_000) // 4
    valence = 1e6 + random.normal(size=250_000)[item] + random.normal(size=len(item))
    frame = {"item": item, "rater": np.arange(len(item)) % 4, "valence": valence}
    tracemalloc.start()
    alpha = krippendorff_alpha(frame, "valence", "interval")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert alpha == pytest.approx(0.5, abs=0.005)
    assert peak < 300 * len(item)
