from pathlib import Path

import numpy as np
import polars as pl
import pytest

import emofast
from emofast import EmotionClassifier, InputError, evaluation
from emofast.evaluation import compare, evaluate
from emofast.tables import read_table

ROWS = read_table(Path(__file__).parents[2] / "examples" / "labelled.csv").to_pydict()
TEXTS, GOLD, OTHER = ROWS["text"], ROWS["label"], ROWS["other_tool"]


def test_each_kind_of_method_gets_the_figures_that_it_gets_alone(tmp_path):
    fitted, unfitted = EmotionClassifier("lsa").fit(TEXTS[:30]), EmotionClassifier()
    fitted.save(tmp_path / "saved.emofast")
    models = {"fitted": fitted, "saved": tmp_path / "saved.emofast", "new": unfitted}
    comparison = compare(GOLD, TEXTS, models=models, predictions={"other": OTHER})
    alone = {
        "fitted": fitted.predict(TEXTS),
        "saved": fitted.predict(TEXTS),
        "new": EmotionClassifier().fit_predict(TEXTS),
        "other": OTHER,
        "built-in": emofast.score(TEXTS)["emotion"],
    }
    assert comparison.methods == {name: evaluate(GOLD, labels) for name, labels in alone.items()}
    assert list(comparison.methods) == list(alone)
    assert comparison.pairs["new", "other"] == evaluation.paired_test(GOLD, alone["new"], OTHER)
    assert not hasattr(unfitted, "classes_")


def test_a_label_that_the_model_lacks_is_refused_until_it_is_mapped():
    texts, gold = ["I am so happy", "I am terrified"], ["Cheerful", "fear"]
    with pytest.raises(InputError, match=r'"cheerful".*rename={"cheerful": "EMOTION"}'):
        compare(gold, texts)
    for rename in {"cheerful": "joy"}, {"joy": "cheerful"}:
        assert compare(gold, texts, rename=rename).first.accuracy == 1
    beside = compare(gold, texts, predictions={"other": gold})
    assert list(beside.methods) == ["other"]
    assert "built-in model is left out" in beside.notes[0]


def test_merged_emotions_are_merged_in_the_gold_labels_too():
    texts, gold = ["I am furious", "That is revolting", "I am so happy"], ["mad", "yuck", "joy"]
    rename = {"mad": "anger", "yuck": "disgust"}
    result = compare(gold, texts, emotions="anger+disgust,joy", rename=rename).first
    assert (result.classes["anger"].support, result.accuracy) == (2, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs texts"),
        ({"texts": TEXTS[1:]}, "48 gold labels and 47 texts"),
        ({"texts": TEXTS, "bootstrap": -1}, "number of draws"),
        ({"texts": TEXTS, "builtin": False}, "nothing to evaluate"),
        ({"texts": TEXTS, "models": {"a": None}, "predictions": {"a": OTHER}}, "Rename one"),
    ],
)
def test_wrong_use_is_named(options, message):
    with pytest.raises(InputError, match=message):
        compare(GOLD, **options)


def test_frequent_words_are_unstemmed_and_without_stop_words():
    texts = ["The loving, LOVING dog didn't bark 42 42 42", "loved loving dog", None, "a ghost"]
    gold, answers = ["joy", "joy", "fear", "fear"], ["joy", "fear", "fear", None]
    comparison = compare(gold, texts, predictions={"other": answers}, builtin=False)
    assert evaluation.frequent_words(comparison, 3) == {
        "gold labels": {"fear": ["ghost"], "joy": ["loving", "dog", "bark"]},
        "other": {"fear": ["dog", "loved", "loving"], "joy": ["loving", "bark", "dog"]},
    }


@pytest.mark.parametrize("n", [40, 48], ids=["no neutral", "gold neutral"])
def test_the_threshold_curve_is_what_thresholding_gives(n):
    texts, gold = [*TEXTS[:n], None], [*GOLD[:n], "joy"]
    curve = evaluation.threshold_curve(compare(gold, texts))
    table = emofast.score(texts)
    emotions = np.array(["anger", "disgust", "fear", "joy", "sadness", "surprise"], object)
    scores = np.array([table[name].to_numpy() for name in emotions], float)
    for threshold, f1, kept in list(zip(curve.thresholds, curve.f1, curve.kept, strict=True))[::7]:
        passed = scores.max(axis=0) >= threshold
        answers = np.where(passed, emotions[scores.argmax(axis=0)], "neutral")
        answers[np.isnan(scores[0])] = None
        assert f1 == pytest.approx(evaluate(gold, answers, bootstrap=0).macro.f1)
        assert kept == passed.mean()


def test_mistakes_come_once_each_with_their_evidence():
    texts = ["unlabelled", "I am so happy", "I am so happy", "It is TERRIFYING", "I am furious"]
    mistakes = evaluation.confident_mistakes(compare([None, "fear", "fear", "joy", "anger"], texts))
    by_text = {each.text: each for each in mistakes}
    assert sorted(each.text for each in mistakes) == ["I am so happy", "It is TERRIFYING"]
    assert mistakes[0].score >= mistakes[1].score
    scare = by_text["It is TERRIFYING"]
    assert (scare.gold, scare.predicted, scare.evidence[0]) == ("joy", "fear", "TERRIFYING")
    assert scare.score == emofast.score(scare.text)["fear"][0].as_py()


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical])
def test_polars_texts_can_be_diagnosed(kind):
    gold = [None, *GOLD[:-1]]
    plain, views = compare(gold, TEXTS), compare(gold, pl.Series(TEXTS, dtype=kind))
    for diagnose in evaluation.confident_mistakes, evaluation.frequent_words:
        assert diagnose(views) == diagnose(plain)


def test_neutral_under_another_name_is_diagnosed_alike():
    gold = [label.replace("neutral", "none") for label in GOLD]
    plain, renamed = compare(GOLD, TEXTS), compare(gold, TEXTS, rename={"neutral": "none"})
    ours, expected = evaluation.threshold_curve(renamed), evaluation.threshold_curve(plain)
    np.testing.assert_allclose([ours.f1, ours.f1_of_kept], [expected.f1, expected.f1_of_kept])
    ours, expected = evaluation.confident_mistakes(renamed), evaluation.confident_mistakes(plain)
    assert [each.text for each in ours] == [each.text for each in expected]


def test_points_are_the_scores_of_each_gold_class():
    points = evaluation.text_points(compare(["joy", "fear", "fear"], ["a happy day", None, ""]))
    [row] = emofast.score("a happy day").select(["valence", "arousal", "dominance"]).to_pylist()
    assert (points["joy"].tolist(), len(points["fear"])) == ([list(row.values())], 0)


@pytest.mark.parametrize("unnamed", [{"models": ["fast"]}, {"predictions": [["joy"]]}])
def test_methods_need_names(unnamed):
    with pytest.raises(TypeError, match="a mapping that names each"):
        compare(["joy"], ["So glad"], **unnamed)
