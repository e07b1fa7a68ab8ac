import re

import numpy as np
import pytest
from matplotlib.figure import Figure

from emofast import InputError
from emofast.evaluation import compare, text_points, threshold_curve
from emofast.reports import evaluation as report

TEXTS = ["I am so happy", "What a lovely day", "I am terrified", "<script>I am furious</script>"]
GOLD = ["joy", "joy", "fear", "fear"]


@pytest.fixture(scope="module")
def comparison():
    return compare(GOLD, TEXTS, predictions={"$<b>$": ["joy", "fear", "fear", None]})


@pytest.fixture
def ax():
    return Figure().add_subplot()


def page_of(comparison, folder):
    report.write_evaluation_report(comparison, folder / "page.html")
    return (folder / "page.html").read_text(encoding="utf-8")


def test_bars_are_the_macro_scores(comparison, ax):
    assert report.plot_measures(comparison, ax) is ax
    first, _, baseline = ([bar.get_height() for bar in bars] for bars in ax.containers)
    assert first == pytest.approx([0.75, 0.5, 7 / 12])
    assert baseline == pytest.approx([0.25, 0.5, 1 / 3])


def test_kappa_has_its_standard_error(comparison, ax):
    report.plot_kappa(comparison, ax)
    kappa, error = comparison.first.kappa, comparison.first.kappa_se
    assert ax.patches[0].get_width() == kappa
    assert ax.collections[0].get_segments()[0][:, 0] == pytest.approx(
        [kappa - error, kappa + error]
    )


def test_the_matrix_has_gold_rows_and_a_column_for_no_answer(comparison, ax):
    report.plot_confusion(comparison.first, ax)
    assert [text.get_text() for text in ax.texts] == list("101110")
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["fear", "joy", "no answer"]


def test_curves_and_points_are_the_diagnoses(comparison, ax):
    curve = report.plot_threshold(comparison).lines[0].get_ydata()
    np.testing.assert_array_equal(curve, threshold_curve(comparison).f1)
    report.plot_space_2d(comparison, ax, x="dominance", y="valence")
    fear = text_points(comparison)["fear"]
    np.testing.assert_allclose(ax.collections[0].get_offsets(), fear[:, [2, 0]])
    with pytest.raises(InputError, match="3d"):
        report.plot_space_3d(comparison, ax)


def test_the_page_stands_alone_and_keeps_text_as_text(comparison, tmp_path):
    page = page_of(comparison, tmp_path)
    assert re.findall(r'src="(\w+):', page) == ["data"] * 7
    assert "&lt;script&gt;I am furious" in page
    assert not re.search("<script|<b>", page)


def test_predictions_alone_give_the_sections_that_need_no_texts(tmp_path):
    labels = [f"label {i}" for i in range(30)]
    page = page_of(compare(labels, predictions={"other": labels}), tmp_path)
    assert re.findall("<h2>(.*)</h2>", page) == ["Results", "Classes"]
    assert "the 15 commonest classes" in page


def test_one_class_of_empty_texts_still_gives_a_page(tmp_path):
    page = page_of(compare(["joy", "joy"], [None, ""]), tmp_path)
    assert "kappa is undefined" in page
    assert ">nan<" not in page
