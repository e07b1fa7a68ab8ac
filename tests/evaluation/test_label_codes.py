import pytest

from emofast.evaluation import compare, evaluate


@pytest.mark.parametrize("dash", ["-", "–", "−", " - "])
def test_a_dash_is_a_label_beside_a_plus(dash):
    result = evaluate(["+", "0", dash, dash], ["+", "0", "-", "+"])
    assert result.confusion.gold == ["+", "-", "0"]
    assert (result.dropped, result.accuracy) == (0, 0.75)


def test_a_dash_is_a_gap_elsewhere():
    result = evaluate(["joy", "fear", "-"], ["joy", "-", "fear"])
    assert (result.dropped, result.coverage) == (1, 0.5)


def test_renaming_a_dash_leaves_the_gaps_alone():
    result = evaluate(["+", "-", ""], ["good", "bad", "bad"], rename={"+": "good", "-": "bad"})
    assert (result.dropped, result.accuracy) == (1, 1)


def test_a_predicted_dash_is_a_label_if_the_gold_has_a_plus():
    assert evaluate(["+", "-"], ["-", "-"]).accuracy == 0.5


def test_a_comparison_renames_a_dash_and_no_gap():
    rename, answers = {"+": "good", "-": "bad"}, {"mine": ["good", "bad", "good"]}
    result = compare(["+", "-", ""], predictions=answers, rename=rename).methods["mine"]
    assert (result.dropped, result.accuracy) == (1, 1)
