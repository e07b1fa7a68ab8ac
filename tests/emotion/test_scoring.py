import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import emofast
from emofast.emotion.scoring import Scorer

TEXTS = ["I love this 😍", None, "That is revolting", "", "How dare you!", "The bus leaves at nine"]
EMOTIONS = ["anger", "disgust", "fear", "joy", "sadness", "surprise", "neutral"]
WORDS = st.sampled_from(
    ["not", "very", "happy", "sad", "but", "passed", "away", ".", ":(", "Joy", "é", "@a", "😭"]
)
PROSE = st.lists(WORDS | st.text(max_size=3), max_size=12).map(" ".join)


def test_columns_and_types():
    floats = [(name, pa.float32()) for name in [*EMOTIONS, "valence", "arousal", "dominance"]]
    expected = pa.schema([("emotion", pa.string()), *floats, ("matched", pa.int32())])
    assert emofast.score(TEXTS).schema == emofast.score([]).schema == expected


@pytest.mark.parametrize(
    "container",
    [
        tuple,
        iter,
        lambda texts: np.array(texts, object),
        lambda texts: pd.Series(texts, dtype=object),
        lambda texts: pd.Series(texts, dtype="string[python]"),
        lambda texts: pd.Series(texts, dtype="string[pyarrow]"),
        lambda texts: pd.Series(texts, dtype="category"),
        pl.Series,
        lambda texts: pl.Series(texts, dtype=pl.Categorical),
        pa.array,
        lambda texts: pa.array(texts, pa.large_string()),
        lambda texts: pa.array(texts, pa.string_view()),
        lambda texts: pa.array(texts).dictionary_encode(),
        lambda texts: pa.array(["x"] * 11 + texts + ["y"])[11:-1],
        lambda texts: pa.chunked_array([texts[:1], [], texts[1:]], pa.string()),
    ],
)
def test_every_container_gives_the_same_rows(container):
    assert emofast.score(container(TEXTS), explain=True).equals(emofast.score(TEXTS, explain=True))


@pytest.mark.parametrize("texts", [[None, np.nan, pd.NA], pd.Series([np.nan] * 3), pa.nulls(3)])
def test_a_missing_text_is_a_row_of_nulls(texts):
    assert {column.null_count for column in emofast.score(texts, explain=True).columns} == {3}


def test_bytes_under_an_arrow_null_are_not_scored():
    _, offsets, data = pa.array(["so happy", "so sad"]).buffers()
    hidden = pa.Array.from_buffers(pa.string(), 2, [pa.py_buffer(b"\x02"), offsets, data])
    assert emofast.score(hidden, explain=True).equals(emofast.score([None, "so sad"], explain=True))


def test_nothing_to_go_on_matches_nothing():
    row = emofast.score("今天").to_pylist()[0]
    assert row == dict.fromkeys(row) | {"matched": 0}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_is_pointed_to_score_frame(frame):
    with pytest.raises(TypeError, match="score_frame"):
        emofast.score(frame({"text": ["hi"]}))


def test_a_value_that_is_no_text_is_named():
    with pytest.raises(TypeError, match="Text 1 is int"):
        emofast.score(["hi", 7])


@given(st.lists(PROSE, min_size=1, max_size=20))
def test_a_row_depends_on_its_text_alone(texts):
    together = emofast.score(texts, explain=True)
    together.validate(full=True)
    assert together.to_pylist() == [emofast.score(t, explain=True).to_pylist()[0] for t in texts]
    assert together.drop_columns("evidence").equals(emofast.score(texts))


@given(PROSE)
def test_probabilities_sum_to_one_and_name_the_label(text):
    row = emofast.score(f"the {text}").to_pylist()[0]
    if row["emotion"]:
        assert sum(row[name] for name in EMOTIONS) == pytest.approx(1, abs=1e-5)
        assert row[row["emotion"]] == max(row[name] for name in EMOTIONS)


def test_threads_change_nothing():
    texts = TEXTS * 20_000
    alone = emofast.score(texts, n_jobs=1)
    assert emofast.score(texts, n_jobs=2).column(0).num_chunks > 2
    with ThreadPoolExecutor(8) as callers:
        assert all(callers.map(lambda n: emofast.score(texts, n_jobs=n).equals(alone), range(1, 9)))


def test_merged_probabilities_add_and_the_rest_go_to_neutral():
    full = emofast.score("That is revolting").to_pylist()[0]
    row = emofast.score(
        "That is revolting", emotions={"hostile": ["Anger", "disgust"], "fear": "fear"}
    ).to_pylist()[0]
    assert row["emotion"] == "hostile"
    assert row["hostile"] == pytest.approx(full["anger"] + full["disgust"])
    assert row["neutral"] == pytest.approx(1 - row["hostile"] - full["fear"], abs=1e-6)


def test_a_forced_choice_is_never_neutral():
    labels = emofast.score(TEXTS, emotions=["joy", "anger"], neutral=False)["emotion"].to_pylist()
    assert labels[:5] == ["joy", None, "anger", None, "anger"]
    assert labels[5] in ("joy", "anger")


@pytest.mark.parametrize(
    ("emotions", "message"),
    [
        (["glee"], 'no emotion "glee"'),
        ({"a": ["joy"], "b": ["joy"]}, "twice"),
        ({"valence": ["joy"]}, "Rename"),
        ([], "No emotion"),
    ],
)
def test_bad_emotions_are_named(emotions, message):
    with pytest.raises(emofast.InputError, match=message):
        emofast.score("hi", emotions=emotions)


def test_evidence_is_the_words_as_written_strongest_first():
    evidence = emofast.score("My cat PASSED  AWAY on Monday 😭", explain=True)["evidence"][
        0
    ].as_py()
    assert {item["word"] for item in evidence[:2]} == {"PASSED  AWAY", "😭"}
    weights = [item["weight"] for item in evidence]
    assert weights == sorted(weights, reverse=True)


def test_a_scorer_pickles():
    scorer = Scorer(emotions=["joy"], explain=True)
    assert pickle.loads(pickle.dumps(scorer))(TEXTS).equals(scorer(TEXTS))


def test_a_few_texts_get_the_rows_that_they_get_among_many():
    texts = ["So happy", None, "12345", "furious!", "the table"]
    assert emofast.score(texts).equals(emofast.score(texts * 20)[:5])


def test_a_threshold_is_met_to_the_last_bit():
    joy = emofast.score("So happy")["joy"][0].as_py()
    labels = [
        emofast.score("So happy", threshold=threshold)["emotion"][0].as_py()
        for threshold in (np.nextafter(joy, 0), joy, np.nextafter(joy, 1))
    ]
    assert labels == ["joy", "joy", "neutral"]
