"""`analyze` against published values, and against each definition written out in plain loops."""

import json
from collections import Counter, defaultdict
from statistics import fmean, multimode

import krippendorff
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats import inter_rater

from emofast.agreement import analyze, consensus
from emofast.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")

DIMENSIONS = ["valence", "arousal", "dominance"]


def votes(*items):
    """One string of one-letter labels per item; its nth letter is rater n's."""
    rows = [(i, f"r{r}", label) for i, item in enumerate(items) for r, label in enumerate(item)]
    return pd.DataFrame(rows, columns=["item", "rater", "label"])


def study(seed, n_items=60):
    """Uneven panels, several labels, gaps, and items without a self rating."""
    random, rows = np.random.default_rng(seed), []
    for item in range(n_items):
        raters = [f"e{rater}" for rater in random.permutation(5)[: random.integers(1, 6)]]
        for rater in raters + [f"s{item % 2}"] * (item % 7 > 0):
            values = np.where(random.random(3) < 0.1, np.nan, random.integers(1, 6, 3))
            group = "self" if rater[0] == "s" else "others"
            labels = random.choice([*"abc"], random.choice([0, 1, 1, 1, 1, 2]), replace=False)
            rows += [(item, rater, group, label, *values) for label in [*labels] or [None]]
    frame = pd.DataFrame(rows, columns=["item", "rater", "group", "label", *DIMENSIONS])
    return frame.dropna(subset=["label", *DIMENSIONS], how="all")


def with_self(frame):
    return frame[frame["item"].isin(frame.loc[frame["group"] == "self", "item"])]


def entropy(labels):
    return stats.entropy(list(Counter(labels).values()), base=2)


def kappa(panels):
    panels = [panel for panel in panels if len(panel) > 1]
    observed = fmean(
        sum(n * (n - 1) for n in Counter(p).values()) / (len(p) * (len(p) - 1)) for p in panels
    )
    pooled = Counter(label for panel in panels for label in panel)
    chance = sum((n / pooled.total()) ** 2 for n in pooled.values())
    return (observed - chance) / (1 - chance)


def test_enisear_follows_the_definitions(data):
    path = data / "enisear" / "ratings.csv"
    frame, result = pd.read_csv(path), analyze(path)
    readers = frame[frame["group"] == "others"]
    for part, found in (frame, vars(result)), (readers, result.others_only):
        counts = pd.crosstab(part["item"], part["label"]).to_numpy()
        alpha = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")
        assert found["krippendorff_alpha"] == pytest.approx(alpha)
        assert found["fleiss_kappa"] == pytest.approx(inter_rater.fleiss_kappa(counts))

    votes = pd.crosstab(frame["item"], frame["label"]).loc[frame["item"]].to_numpy()
    own = pd.get_dummies(frame["label"]).to_numpy()
    frame["entropy"] = stats.entropy(votes, base=2, axis=1)
    frame["entropy"] -= stats.entropy(votes - own, base=2, axis=1)
    modes = readers.groupby("item")["label"].agg(lambda labels: tuple(multimode(labels)))
    majority = modes[modes.str.len() == 1].str[0]
    untied = frame[frame["item"].isin(majority.index)]
    hits = (untied["label"] == untied["item"].map(majority)).groupby(untied["group"]).mean()
    changes = dict(list(frame.groupby("group")["entropy"]))
    for name, group in result.groups.items():
        assert group.entropy == pytest.approx(changes[name].mean())
        assert group.recognition == pytest.approx(hits[name])
    f, p = stats.f_oneway(*changes.values())
    assert result.anova["entropy"] == pytest.approx({"f": f, "p": p})
    assert consensus(path)["label"].null_count == len(modes) - len(majority) == 31


def test_entropy_of_the_papers_example():
    assert round(analyze(votes("aabca")).raters["r4"].entropy, 3) == -0.129


@pytest.mark.parametrize("seed", range(3))
def test_label_figures_follow_their_definitions(seed):
    frame = study(seed)
    result = analyze(frame)
    assert result.fleiss_kappa == pytest.approx(
        kappa(frame.dropna(subset="label").groupby("item")["label"].agg(list))
    )
    labelled = with_self(frame).dropna(subset="label")
    changes, hits, without, included = (defaultdict(list) for _ in range(4))
    for _, panel in labelled.groupby("item"):
        modes = panel.loc[panel["group"] == "others", "label"].mode()
        for (rater, group), own in panel.groupby(["rater", "group"]):
            rest = list(panel.loc[panel["rater"] != rater, "label"])
            without[rater].append(rest)
            included[rater].append(list(panel["label"]))
            for key in rater, group:
                changes[key] += [entropy(panel["label"]) - entropy(rest)] if rest else []
                hits[key] += [modes[0] in set(own["label"])] if len(modes) == 1 else []
    for name, found in (result.raters | result.groups).items():
        members = [rater for rater in without if name in (rater, result.raters[rater].group)]
        assert found.entropy == pytest.approx(fmean(changes[name]))
        assert found.recognition == pytest.approx(fmean(hits[name]))
        assert found.kappa_without == pytest.approx(fmean(kappa(without[r]) for r in members))
        assert found.kappa_with == pytest.approx(fmean(kappa(included[r]) for r in members))
    f, p = stats.f_oneway(changes["self"], changes["others"])
    assert result.anova["entropy"] == pytest.approx({"f": f, "p": p})
    shares = labelled.loc[labelled["group"] == "others", "label"].value_counts(normalize=True)
    assert result.groups["others"].labels == pytest.approx(shares.to_dict())


@pytest.mark.parametrize("seed", range(3))
def test_dimension_figures_follow_their_definitions(seed):
    frame = study(seed)
    result = analyze(frame, scale=(1, 5))
    raw = frame.drop_duplicates(["item", "rater"])
    z = raw.groupby("rater")[DIMENSIONS].transform(lambda x: (x - x.mean()) / x.std())
    raw = with_self(raw)
    z = z.loc[raw.index]
    rest = {i: z[raw["item"] == item].drop(i).mean() for i, item in raw["item"].items()}
    rest = pd.DataFrame(rest).T
    distance = ((z - rest) ** 2).sum(axis=1, skipna=False) ** 0.5
    r = {
        name: z.loc[rows].corrwith(rest.loc[rows])
        for name, rows in raw.groupby("rater").groups.items()
    }
    for name, rater in result.raters.items():
        assert rater.items == (raw["rater"] == name).sum()
        assert rater.distance == pytest.approx(distance[raw["rater"] == name].mean())
        assert rater.correlation == pytest.approx(r[name].to_dict())
    own, is_self = result.groups["self"], raw["group"] == "self"
    assert own.distance == pytest.approx(distance[is_self].mean())
    assert own.correlation == pytest.approx(((r["s0"] + r["s1"]) / 2).to_dict())
    f, p = stats.f_oneway(distance[is_self].dropna(), distance[~is_self].dropna())
    assert result.anova["distance"] == pytest.approx({"f": f, "p": p})
    shares = raw.loc[is_self, "valence"].value_counts(normalize=True).sort_index()
    assert own.extremes["valence"] == pytest.approx(shares[1] + shares[5])
    assert own.histograms["valence"].values == [1, 2, 3, 4, 5]
    assert own.histograms["valence"].shares == pytest.approx(shares.tolist())


def test_speakers_have_the_recognition_of_their_own_items():
    frame = votes("aaab", "baaa", "cabb", "aabc")
    frame["group"] = np.where(frame["rater"] == "r0", "self", "others")
    frame.loc[frame["group"] == "self", "rater"] = ["ann", "ann", "bob", "bob"]
    assert analyze(frame).speakers == {
        "ann": {"self": 1 / 2, "others": 5 / 6},
        "bob": {"self": 0, "others": 2 / 3},
    }


def test_an_ellipse_holds_a_fifth_of_its_gaussian():
    points = np.random.default_rng(0).multivariate_normal([0, 0], [[1, -0.7], [-0.7, 1]], 20_000)
    columns = {"valence": points[:, 0], "arousal": points[:, 1]}
    frame = pd.DataFrame({"item": range(len(points)), "rater": "a", "label": "x", **columns})
    [ellipse] = analyze(frame).ellipses["own"]
    turned = points @ [1, 1j] * np.exp(-1j * np.radians(ellipse.angle))
    inside = (turned.real / ellipse.major) ** 2 + (turned.imag / ellipse.minor) ** 2 < 1
    assert inside.mean() == pytest.approx(0.2, abs=0.01)
    assert ellipse.angle == pytest.approx(135)


def test_imposed_ellipses_use_the_others_labels_and_own_ones_do_not():
    frame = votes(*["ab"] * 6, *["ba"] * 6)
    frame["group"] = np.where(frame["rater"] == "r0", "self", "others")
    frame["valence"], frame["arousal"] = np.where(frame["label"] == "a", 5, 1), frame["item"] % 3
    ellipses = analyze(frame).ellipses
    for kind, side in ("imposed", -1), ("own", 1):
        sides = {e.group: np.sign(e.valence) for e in ellipses[kind] if e.label == "a"}
        assert sides == {"self": side, "others": 1}


def test_row_order_changes_nothing():
    frame = study(0)

    def rounded(frame):
        text = json.dumps(analyze(frame).to_dict(), allow_nan=False)
        return json.loads(text, parse_float=lambda x: round(float(x), 9))

    assert rounded(frame.sample(frac=1, random_state=0)) == rounded(frame)


@pytest.mark.parametrize("tie", ["aabb", "bbaa", "abab"])
def test_a_tie_is_left_out_of_recognition_and_consensus(tie):
    frame = votes("aaab", tie)
    assert analyze(frame).groups["others"].recognition == 0.75
    assert consensus(frame).to_pydict() == {
        "item": ["0", "1"],
        "label": ["a", None],
        "share": [0.75, None],
        "raters": [4, 4],
    }


def test_one_rater_gives_no_figure_even_with_several_labels():
    frame = pd.DataFrame(
        {"item": [1, 1, 2], "rater": "ann", "label": [*"aba"], "valence": [1, 1, 2]}
    )
    result = analyze(frame).to_dict()
    assert result["fleiss_kappa"] is result["krippendorff_alpha"] is None
    for figure in "recognition", "entropy", "kappa_without", "kappa_with", "distance":
        assert result["raters"]["ann"][figure] is result["groups"]["others"][figure] is None
    assert "only one rater" in result["notes"][0]


@pytest.mark.parametrize("constant", [3, 0.1])
def test_a_rater_who_never_varies_is_left_out_of_z_scores(constant):
    frame = study(1)
    flat = frame.drop_duplicates("item").assign(rater="flat", group="others", label=None)
    flat[DIMENSIONS] = constant
    result, before = analyze(pd.concat([frame, flat])), analyze(frame)
    assert np.isnan(result.raters["flat"].distance)
    assert result.groups["others"].distance == pytest.approx(before.groups["others"].distance)
    assert any("z-scores of valence" in note and "flat" in note for note in result.notes)


def test_writers_of_one_item_each_are_z_scored_as_one_rater():
    frame = study(2)
    is_self = frame["group"] == "self"
    apart = analyze(frame.assign(rater=frame["rater"].mask(is_self, frame["item"].astype(str))))
    as_one = analyze(frame.assign(rater=frame["rater"].mask(is_self, "writer")))
    assert apart.groups["self"].distance == pytest.approx(as_one.groups["self"].distance)
    assert apart.groups["self"].correlation == pytest.approx(as_one.groups["self"].correlation)
    assert any('"self" is z-scored as one rater' in note for note in apart.notes)


def test_a_person_may_be_self_on_some_items_and_other_on_the_rest():
    frame = votes("aab", "bbb", "aba", "cca", "abb", "ccc")
    writes = frame["rater"] == "r" + (frame["item"] % 2).astype(str)
    frame["group"] = np.where(writes, "self", "others")
    result, split = analyze(frame), analyze(frame.assign(rater=frame["rater"] + frame["group"]))
    assert [rater.group for rater in result.raters.values()] == ["both", "both", "others"]
    for name, group in result.groups.items():
        assert group.kappa_with == pytest.approx(split.groups[name].kappa_with)


def test_the_careless_rater_ranks_first_by_labels_or_by_dimensions():
    frame = votes("aaba", "bbab", "cccc", "aaca", "bbab", "ccac")
    assert analyze(frame).ranking[0] == "r2"
    assert analyze(frame.assign(valence=frame.pop("label").map(ord))).ranking[0] == "r2"


def test_intervals_are_those_of_drawing_whole_items():
    frame = with_self(study(0, 40)).dropna(subset="label")
    panels, random = [panel for _, panel in frame.groupby("item")], np.random.default_rng(7)
    drawn = []
    for _ in range(8):
        picks = random.integers(len(panels), size=len(panels))
        drawn.append(analyze(pd.concat(panels[p].assign(item=i) for i, p in enumerate(picks))))
    intervals = analyze(frame, bootstrap=8, random_state=7).intervals
    for name, values in {
        "fleiss_kappa": [result.fleiss_kappa for result in drawn],
        "krippendorff_alpha": [result.krippendorff_alpha for result in drawn],
        "dimension_alpha.valence": [result.dimension_alpha["valence"] for result in drawn],
        "groups.self.entropy": [result.groups["self"].entropy for result in drawn],
    }.items():
        assert intervals[name] == pytest.approx(np.quantile(values, [0.025, 0.975]))


@pytest.mark.parametrize(("scale", "cause"), [((1, 4), "5 is off the scale"), ((5, 1), "low end")])
def test_a_scale_that_does_not_fit_is_refused(scale, cause):
    with pytest.raises(InputError, match=cause):
        analyze(study(0), scale)


def test_a_scale_of_numpy_integers_reaches_the_json():
    assert json.dumps(analyze(study(0), np.array([1, 5])).to_dict()["scale"]) == "[1.0, 5.0]"
