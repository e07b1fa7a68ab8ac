from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from emofast.agreement import analyze
from emofast.agreement.results import ModelRater
from emofast.errors import InputError
from emofast.reports import agreement as report
from emofast.reports.agreement_sentences import findings

RATINGS = pd.read_csv(Path(__file__).parents[2] / "examples" / "ratings.csv")
RESULT = analyze(RATINGS)


@pytest.mark.parametrize(
    ("frame", "tables", "figures"),
    [
        (RATINGS, 8, 6),
        (RATINGS.drop(columns="label"), 6, 2),
        (RATINGS[["item", "rater", "label"]], 6, 3),
        (RATINGS[:1], 0, 2),
    ],
)
def test_the_page_holds_what_the_ratings_allow(frame, tables, figures, tmp_path):
    report.write_agreement_report(analyze(frame), tmp_path / "page.html")
    html = (tmp_path / "page.html").read_text()
    assert (html.count("<table"), html.count('src="data:')) == (tables, figures)
    assert "nan<" not in html


def test_bars_are_as_high_as_the_shares():
    heights = [bar.get_height() for bar in report.label_shares(RESULT).axes[0].containers[0]]
    assert sorted(heights) == sorted(RESULT.groups["self"].labels.values())
    bars = report.dimension_histograms(RESULT).axes[1].containers[1]
    assert list(bars.datavalues) == RESULT.groups["others"].histograms["arousal"].shares


@pytest.mark.parametrize("kind", ["imposed", "own"])
def test_ellipses_are_drawn_to_size_and_dashed_for_self(kind):
    drawn = getattr(report, f"{kind}_ellipses")(RESULT).axes[0].patches
    assert [(*e.center, e.width / 2, e.get_linestyle() == "dashed") for e in drawn] == [
        (e.valence, e.arousal, e.major, e.group == "self") for e in RESULT.ellipses[kind]
    ]


def cells_of(figure):
    [axes] = figure.axes
    names = [tick.get_text() for tick in axes.get_yticklabels()]
    return {
        tuple(names[int(at)] for at in reversed(cell.get_position())): cell.get_text()
        for cell in axes.texts
    }


def test_grids_put_each_figure_under_its_names():
    assert cells_of(report.label_confusion(RESULT)) == {
        (one, other): f"{share:.0%}"
        for one, shares in RESULT.confusion.items()
        for other, share in shares.items()
    }
    assert cells_of(report.pair_kappas(RESULT)) == {
        raters: f"{pair.cohen_kappa:.2f}"
        for pair in RESULT.pairs
        for raters in (pair.raters, pair.raters[::-1])
    }


def test_findings_explain_a_kappa_that_one_label_holds_down():
    skewed = analyze({"ann": ["calm"] * 20 + ["fear"], "bob": ["fear"] + ["calm"] * 20})
    assert "90% of pairs of votes agree, and Gwet's AC1 is 0.90" in findings(skewed)[1]
    assert not any("AC1" in line for line in findings(RESULT))


def test_a_figure_without_its_data_says_what_it_needs():
    with pytest.raises(InputError, match="valence and arousal"):
        report.own_ellipses(analyze(RATINGS.drop(columns="valence")))


def test_findings_tell_which_group_agrees_less():
    contrary = RATINGS.assign(label=RATINGS["label"].mask(RATINGS["group"] == "self", "other"))
    assert any("On labels, self ratings agree less" in line for line in findings(analyze(contrary)))
    assert any("On labels, self ratings are not clearly" in line for line in findings(RESULT))


@pytest.mark.parametrize(
    ("difference", "verdict"),
    [((-0.3, -0.1), "people less"), ((0.1, 0.3), "people more"), ((-0.1, 0.1), "cannot be told")],
)
def test_the_verdict_on_a_model_follows_its_interval(difference, verdict):
    model = ModelRater(30, *[0.5] * 6, {}, 1.0, 30, 0.5, 0.5, difference)
    assert verdict in findings(replace(RESULT, model=model))[-1]
