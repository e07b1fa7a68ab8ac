import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report, f1_score
from sklearn.model_selection import cross_val_score
from sklearn.utils import estimator_checks

import emofast
from emofast import InputError, SupervisedClassifier, datasets
from emofast.emotion.learning.classes import read_classes
from emofast.emotion.learning.regression import Regression, cross_entropy
from emofast.emotion.learning.selection import learn
from emofast.emotion.learning.task import Task
from emofast.evaluation import compare
from emofast.tables import read_table

EXAMPLES = read_table(Path(__file__).parents[2] / "examples" / "labelled.csv").to_pydict()
SUBJECTS = {
    "Billing": ["invoice", "refund", "payment", "zorblat"],
    "late + lost": ["parcel", "courier", "delivery", "quillop"],
    "login": ["password", "account", "username", "frimble"],
}
FRAMES = ["I am writing about the {}", "My {} again. I am furious!", "Thanks! Is the {} there?"]
ROWS = [
    (frame.format(word), label)
    for label, words in SUBJECTS.items()
    for word in words
    for frame in FRAMES
]
TEXTS, LABELS = map(list, zip(*ROWS, strict=True))
ODD_TEXTS = [None, "", "???", "今天很开心", "Das ist nicht mein Paket und ich bin sehr müde"]


@pytest.fixture(scope="module")
def topics():
    return SupervisedClassifier().fit(TEXTS, LABELS)


@pytest.fixture(scope="module", params=["fast", "accurate"])
def fitted(request, topics):
    if request.param == "fast":
        return topics
    request.getfixturevalue("accurate")
    return SupervisedClassifier("accurate").fit(TEXTS, LABELS)


@pytest.fixture(scope="module")
def comments(data):
    corpus = datasets.load_goemotions(data / "goemotions")
    return corpus.texts, np.array(corpus.labels)


def test_the_trainer_finds_scikit_learns_logistic_regression():
    rng = np.random.default_rng(0)
    dense = rng.normal(size=(200, 3)).astype(np.float32)
    own = sparse.random_array((200, 9), density=0.3, format="csr", dtype=np.float32, rng=rng)
    codes = (dense + rng.normal(size=dense.shape)).argmax(axis=1)
    targets = np.eye(3, dtype=np.float32)[codes]
    found = Regression(dense, own, 0.1).solve(lambda rows: cross_entropy(rows, targets), 3, 0.25)
    peer = LogisticRegression(C=2, fit_intercept=False, tol=1e-8)
    peer.fit(np.hstack([dense, own.toarray()]), codes)
    np.testing.assert_allclose(np.vstack(found), peer.coef_.T, atol=5e-3)


def test_the_folded_table_scores_as_the_regression_does():
    texts = [*EXAMPLES["text"], "I am not happy, but the zorblat is not late"]
    task = Task(pa.array(texts), read_classes([*EXAMPLES["label"], "joy"], np.ones(49, bool)))
    solution = learn(task.examples, 0)
    scores = emofast.score(texts, model=task.model(solution, {})).select(task.classes.names)
    expected = solution.probabilities(task.examples)
    np.testing.assert_allclose(np.column_stack(scores.columns), expected, atol=2e-3)


def test_it_learns_new_words_and_spreads_to_related_ones(fitted):
    texts = ["zorblat", "quillop", "my payments", "the package", "my passwords"]
    assert list(fitted.predict(texts)) == ["Billing", "late + lost", *SUBJECTS]
    assert set(fitted.top_words(4)["login"]) <= set(SUBJECTS["login"])


def test_a_sentence_without_feeling_still_decides_the_label(topics):
    text = "I am furious and disgusted! What a wonderful joke. It concerns the {}."
    assert list(topics.predict(map(text.format, ["invoice", "parcel", "password"]))) == [*SUBJECTS]


def test_every_way_of_labelling_agrees(fitted):
    scores, chances = emofast.score(TEXTS, model=fitted), fitted.predict_proba(TEXTS)
    assert scores.column_names[:5] == ["emotion", *SUBJECTS, "valence"]
    assert scores["emotion"].to_pylist() == list(fitted.predict(pl.Series(TEXTS))) == LABELS
    np.testing.assert_array_equal(np.column_stack(scores.select(fitted.classes_).columns), chances)
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-6)
    assert scores["valence"] == emofast.score(TEXTS)["valence"]


def test_predict_answers_where_score_has_nothing_to_go_on(fitted):
    assert set(fitted.predict(ODD_TEXTS)) <= set(SUBJECTS)
    assert np.isfinite(fitted.predict_proba(ODD_TEXTS)).all()
    assert emofast.score(ODD_TEXTS, model=fitted)["emotion"].null_count == len(ODD_TEXTS)
    assert fitted.predict_proba([]).shape == (0, 3)


def test_a_row_depends_on_its_text_alone(fitted):
    texts = [*TEXTS, *ODD_TEXTS]
    alone = [emofast.score([text], model=fitted, explain=True).to_pylist()[0] for text in texts]
    assert emofast.score(texts, model=fitted, explain=True).to_pylist() == alone


def test_evidence_and_passages_follow_the_labels(fitted):
    text = "Here is the invoice. Where is the parcel?"
    rows = emofast.score(text, model=fitted, split="sentence", explain=True).to_pylist()
    assert [row["emotion"] for row in rows] == ["Billing", "late + lost"]
    assert [row["evidence"][0]["word"] for row in rows] == ["invoice", "parcel"]


def test_saving_and_pickling_keep_everything(fitted, tmp_path):
    fitted.save(tmp_path / "m.emofast")
    for copy in emofast.load(tmp_path / "m.emofast"), pickle.loads(pickle.dumps(fitted)):
        np.testing.assert_array_equal(copy.predict_proba(TEXTS), fitted.predict_proba(TEXTS))
        assert (copy.get_params(), copy.top_words()) == (fitted.get_params(), fitted.top_words())
        assert list(copy.classes_) == [*SUBJECTS]


def test_threads_and_containers_change_nothing(topics):
    again = SupervisedClassifier(n_jobs=1).fit(pd.Series(TEXTS), pl.Series(LABELS))
    assert again.model_.checksum == topics.model_.checksum


def test_a_denied_feeling_is_not_that_label():
    good, bad = ["good", "great", "happy", "lovely"], ["bad", "awful", "angry", "useless"]
    texts = [f"{start} {word}" for word in good + bad for start in ("It is", "So", "I feel")]
    model = SupervisedClassifier().fit(texts, [1] * 12 + [0] * 12)
    assert list(model.predict(["It is good", "It is not good", "I don't feel happy"])) == [1, 0, 0]


def test_neutral_is_an_ordinary_label_however_it_is_written():
    labels = [{"login": "Neutral", "Billing": " pay "}.get(label, label) for label in LABELS]
    model = SupervisedClassifier().fit(TEXTS, labels)
    assert emofast.score(TEXTS, model=model)["emotion"].to_pylist() == labels
    assert list(model.classes_) == [" pay ", "Neutral", "late + lost"]
    assert model.score(TEXTS, labels) == compare(labels, TEXTS, models={"m": model}).first.accuracy


def test_labels_that_are_not_picked_count_as_neutral(topics):
    scores = emofast.score(TEXTS, model=topics, emotions=["login"])
    assert scores["emotion"].to_pylist() == ["neutral"] * 24 + ["login"] * 12


def test_numbers_stay_numbers_and_gaps_are_left_out(tmp_path):
    labels = [{"Billing": 10, "login": 2}.get(label) for label in LABELS]
    model = SupervisedClassifier()
    held_out = model.fit_held_out([*TEXTS, None, " "], [*labels, 7, 7])
    assert list(np.isnan(held_out[:, 0])) == [label is None for label in labels] + [True] * 2
    assert list(model.classes_[held_out[[0, 35]].argmax(axis=1)]) == [10, 2]
    model.save(tmp_path / "m.emofast")
    assert emofast.load(tmp_path / "m.emofast").predict(TEXTS[::35]).tolist() == [10, 2]


def test_spellings_of_one_label_are_one_class():
    with pytest.warns(UserWarning, match='"LOGIN " is read as "login"'):
        classes = read_classes(["login", "LOGIN ", "login", "NA", pd.NA, np.nan], np.ones(6, bool))
    assert (classes.values, list(classes.codes)) == (["NA", "login"], [1, 1, 1, 0, -1, -1])


def test_a_class_of_one_row_is_learnt():
    text = "The app crashes on start"
    model = SupervisedClassifier().fit([*TEXTS, text], [*LABELS, "x"])
    assert list(model.predict([*TEXTS, text])) == [*LABELS, "x"]
    assert list(clone(model).fit(["cat", "car"], ["a", "b"]).predict(["kitten"])) == ["a"]


def test_another_language_is_not_turned_away():
    frames = ["Ich habe die {} nicht und das ist nicht gut", "Wo ist denn die {} für mich"]
    words = {"Geld": ["Rechnung", "Zahlung"], "Post": ["Lieferung", "Sendung"]}
    rows = [(f.format(word), label) for label in words for word in words[label] for f in frames]
    texts, labels = map(list, zip(*rows, strict=True))
    model = SupervisedClassifier().fit(texts, labels)
    assert emofast.score(texts, model=model)["emotion"].to_pylist() == labels


def test_copies_of_a_text_do_not_vouch_for_each_other():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("bcdfgkx"), 9)) for _ in range(60)] * 3
    labels = np.tile(rng.integers(2, size=60), 3)
    held_out = SupervisedClassifier().fit_held_out(texts, labels)
    assert np.mean(held_out.argmax(axis=1) == labels) < 0.7


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a"] * 36, "one class"),
        ([None] * 36, "No row has"),
        (list(range(36)), "36 different labels in 36 rows"),
        (["Valence", "x"] * 18, '"Valence" cannot be a label'),
        ([0.5, 1.5] * 18, "Unknown label type"),
        ([["a", "b"]] * 36, "one label per row"),
        (["a", 1] * 18, "mix strings and numbers"),
        (["a", "b"], "36 texts and 2 labels"),
        (None, "requires y"),
    ],
)
def test_labels_that_cannot_be_learnt_are_named(labels, message):
    with pytest.raises(InputError, match=message):
        SupervisedClassifier().fit(TEXTS, labels)


def test_what_needs_another_kind_of_model_says_so(topics):
    with pytest.raises(InputError, match="takes no corrections"):
        emofast.correct({"sick": "login"}, topics)
    with pytest.raises(InputError, match="must be fitted first"):
        compare(LABELS, TEXTS, models={"new": SupervisedClassifier()})
    with pytest.raises(NotFittedError):
        SupervisedClassifier().predict(TEXTS)


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimators_unfitted",
    ],
)
def test_scikit_learns_checks_that_need_no_numbers_pass(check):
    getattr(estimator_checks, check)("SupervisedClassifier", SupervisedClassifier())


def test_it_works_in_scikit_learns_tools(topics):
    assert is_classifier(topics)
    assert cross_val_score(topics, TEXTS, LABELS, cv=2, scoring="roc_auc_ovr").min() > 0.8
    report = classification_report(LABELS, topics.predict(TEXTS), output_dict=True)
    assert report["login"]["f1-score"] == 1


def test_probabilities_are_calibrated_among_uneven_classes(comments):
    texts, labels = comments
    codes = np.unique(labels, return_inverse=True)[1]
    chances = SupervisedClassifier().fit(texts[:400], codes[:400]).predict_proba(texts[400:])
    sure, answers, gold = chances.max(axis=1), chances.argmax(axis=1), codes[400:]
    gaps = np.bincount((10 * sure).astype(int), sure - (answers == gold))
    assert abs(gaps).sum() / len(gold) < 0.05
    np.testing.assert_allclose(chances.mean(axis=0), np.bincount(gold) / len(gold), atol=0.04)
    assert f1_score(gold, answers, average=None).min() > 0.4


def test_a_few_labels_of_the_builtin_emotions_do_no_harm(comments):
    texts, labels = comments
    rows = np.concatenate([np.flatnonzero(labels == name)[:4] for name in np.unique(labels)])
    model = SupervisedClassifier().fit([texts[row] for row in rows], labels[rows])
    forced = emofast.score(texts, emotions=model.classes_, neutral=False)["emotion"]
    start = f1_score(labels, forced.fill_null("joy").to_pylist(), average="macro")
    assert f1_score(labels, model.predict(texts), average="macro") > start - 0.02
