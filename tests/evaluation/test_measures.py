import json
from dataclasses import astuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.inter_rater import cohens_kappa

from emofast import InputError
from emofast.evaluation import evaluate, paired_test

CLASSES = ["anger", "fear", "joy", "sadness"]
ANSWERS = [*CLASSES, "neutral", "surprise", ""]


def made_up(n, seed=0, skills=(0.5,)):
    random = np.random.default_rng(seed)
    gold = random.choice(CLASSES, n, p=[0.2, 0.15, 0.4, 0.25])
    return gold, *(np.where(random.random(n) < s, gold, random.choice(ANSWERS, n)) for s in skills)


def scikit_scores(gold, predicted, average="macro"):
    options = {"labels": CLASSES, "average": average, "zero_division": 0}
    return metrics.precision_recall_fscore_support(gold, predicted, **options)


def macro_f1(gold, predicted):
    """Along the last axis, so that SciPy can resample in batches."""
    sides = [(gold == name, predicted == name) for name in range(len(CLASSES))]
    return np.mean([2 * (g & p).sum(-1) / (g.sum(-1) + p.sum(-1)) for g, p in sides], axis=0)


def numbered(labels):
    return np.array([ANSWERS.index(label) for label in labels])


@pytest.mark.parametrize("seed", range(4))
def test_figures_are_those_of_scikit_learn_and_statsmodels(seed):
    gold, predicted = made_up(200, seed)
    result = evaluate(gold, predicted)
    labelled = ~np.isin(predicted, ["neutral", ""])
    for ours, rows in (result, slice(None)), (result.labelled_only, labelled):
        pair = gold[rows], predicted[rows]
        kappa = cohens_kappa(metrics.confusion_matrix(*pair))
        assert astuple(ours.macro) == pytest.approx(scikit_scores(*pair)[:3])
        per_class = np.transpose([astuple(scores) for scores in ours.classes.values()])
        assert per_class == pytest.approx(np.array(scikit_scores(*pair, None)))
        assert (ours.kappa, ours.kappa_se) == pytest.approx((kappa.kappa, kappa.std_kappa))
        assert ours.accuracy == pytest.approx(metrics.accuracy_score(*pair))
    assert result.coverage == labelled.mean()
    assert result.confusion.predicted == [*ANSWERS[:-1], None]
    expected = metrics.confusion_matrix(gold, predicted, labels=ANSWERS)[:4]
    assert result.confusion.counts == expected.tolist()


def test_the_baseline_is_the_papers():
    gold = np.repeat(CLASSES, [62, 124, 148, 145])
    baseline = evaluate(gold, gold).baseline
    assert astuple(baseline.macro) == pytest.approx((0.077, 0.250, 0.118), abs=5e-4)
    assert (baseline.label, baseline.kappa) == ("joy", pytest.approx(0))


def test_neutral_is_a_class_only_among_the_gold_labels():
    assert evaluate(["joy", "fear"], ["joy", "neutral"]).coverage == 0.5
    result = evaluate(["joy", "neutral"], ["joy", "neutral"])
    assert (result.coverage, result.macro.f1, result.kappa_se) == (1, 1, 0)


@pytest.mark.parametrize(
    "container",
    [
        iter,
        lambda values: np.array(values, object),
        pd.Series,
        pl.Series,
        lambda values: pd.Series(values, dtype="category"),
        lambda values: pl.Series(values, dtype=pl.Categorical),
        lambda values: pa.chunked_array([values[:2], values[2:]]),
    ],
)
def test_case_spacing_and_gaps_change_nothing_in_any_container(container):
    gold = container([" Joy\xa0", "JOY", None, "very  Sad", " ", "N/A"])
    result = evaluate(gold, container(["joy", None, "joy", "Very sad ", "fear", "joy"]))
    clean = evaluate(["joy", "joy", "very sad"], ["joy", None, "very sad"])
    assert result.to_dict() == clean.to_dict() | {"dropped": 3}


def test_numbers_match_by_value():
    result = evaluate([1.0, -1.0, np.nan, 0.0, pd.NA], [1, "-1", 1, 0, None])
    assert (list(result.classes), result.accuracy, result.dropped) == (["-1", "0", "1"], 1, 2)


def test_two_names_for_one_emotion_are_pointed_out_and_can_be_matched():
    gold, predicted = ["Very happy", "fear", "x"], ["joy", "fear", "fear"]
    with pytest.warns(UserWarning, match='rename={"very happy": "joy"}'):
        evaluate(gold, predicted)
    result = evaluate(gold, predicted, rename={"VERY HAPPY": "joy", "x": None})
    assert (result.macro.f1, result.dropped, result.notes) == (1, 1, [])


@pytest.mark.parametrize("predicted", [["joy", "joy"], ["joy", "fear"]])
def test_one_class_has_no_kappa(predicted):
    figures = evaluate(["joy", "joy"], predicted).to_dict()
    assert figures["kappa"] is figures["kappa_se"] is figures["intervals"]["kappa"] is None
    assert "kappa is undefined" in figures["notes"][0]


def test_without_answers_the_labelled_figures_are_null():
    figures = json.loads(json.dumps(evaluate(CLASSES, [None] * 4).to_dict(), allow_nan=False))
    assert figures["coverage"] == figures["macro"]["f1"] == figures["labelled_only"]["n"] == 0
    assert figures["labelled_only"]["macro"]["f1"] is figures["labelled_only"]["kappa"] is None


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        ([], [], "No row has a gold label"),
        ([None, ""], ["joy", "joy"], "No row has a gold label"),
        (["joy", "fear"], ["joy"], "2 gold labels and 1 predictions"),
        ([["joy"], ["fear"]], ["joy", "fear"], "one value per item"),
        (range(5000), range(5000), "5,000 different values"),
    ],
)
def test_bad_input_is_named(gold, predicted, message):
    with pytest.raises(InputError, match=message):
        evaluate(gold, predicted)


def test_intervals_are_those_of_resampling_the_items():
    gold, predicted = made_up(400)
    result = evaluate(gold, predicted)
    columns = numbered(gold), numbered(predicted)
    options = {"paired": True, "method": "percentile", "n_resamples": 2000, "random_state": 0}
    scipy = stats.bootstrap(columns, lambda g, p, axis: macro_f1(g, p), **options)
    assert result.intervals.f1 == pytest.approx(scipy.confidence_interval, abs=0.006)
    normal = result.kappa + np.array([-1.96, 1.96]) * result.kappa_se
    assert result.intervals.kappa == pytest.approx(normal, abs=0.006)
    assert np.mean(result.intervals.precision) == pytest.approx(result.macro.precision, abs=0.006)
    assert np.mean(result.intervals.recall) == pytest.approx(result.macro.recall, abs=0.006)
    assert evaluate(gold, predicted, bootstrap=0).to_dict()["intervals"]["f1"] is None


@pytest.mark.parametrize("seed", range(3))
def test_the_paired_test_is_that_of_swapping_single_answers(seed):
    labels = made_up(200, seed, skills=(0.55, 0.5))
    test = paired_test(*labels, bootstrap=5000)
    gold, first, second = map(numbered, labels)

    def difference(one, other, axis):
        return macro_f1(gold, one) - macro_f1(gold, other)

    options = {"permutation_type": "samples", "n_resamples": 5000, "random_state": 0}
    scipy = stats.permutation_test((first, second), difference, **options)
    assert test.difference == pytest.approx(scipy.statistic)
    assert test.p == pytest.approx(scipy.pvalue, abs=0.04)
    assert np.mean(test.interval) == pytest.approx(test.difference, abs=0.006)
    table = metrics.confusion_matrix(first == gold, second == gold)
    assert (test.only_first, test.only_second) == (table[1, 0], table[0, 1])
    assert test.mcnemar_p == pytest.approx(mcnemar(table).pvalue)


def test_a_method_does_not_differ_from_itself():
    gold, predicted = made_up(50)
    assert astuple(paired_test(gold, predicted, predicted)) == (0, (0, 0), 1, 0, 0, 1)
