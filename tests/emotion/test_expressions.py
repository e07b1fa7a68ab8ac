import pickle

import narwhals as nw
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import emofast

TEXTS = ["I am so happy. Then it died.", None, "furious!", "", "12345"]
OPTIONS = [{}, {"explain": True}, {"emotions": "anger+disgust,joy", "threshold": 0.5}]
RUNS = {
    "eager": lambda frame, column: frame.select(column),
    "lazy": lambda frame, column: frame.lazy().select(column).collect(engine="in-memory"),
    "streaming": lambda frame, column: frame.lazy().select(column).collect(engine="streaming"),
}


def in_pieces(texts):
    frames = [pl.DataFrame({"text": [text]}, {"text": pl.String}) for text in texts]
    return pl.concat(frames, rechunk=False)


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)
def test_a_polars_expression_gives_a_struct_of_the_scores(run, options):
    expected = pl.DataFrame(emofast.score(TEXTS, **options))
    column, frame = emofast.score(pl.col("text"), **options), in_pieces(TEXTS)
    assert run(frame, column).unnest("text").equals(expected)
    assert frame.lazy().select(column).collect_schema()["text"] == pl.Struct(expected.schema)
    assert run(frame.clear(), column).unnest("text").schema == expected.schema


@pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)
def test_with_split_each_text_gets_a_list_of_its_passages(run):
    column = emofast.score(pl.col("text"), split="sentence")
    lists = run(in_pieces(TEXTS), column).with_row_index("row")
    expected = emofast.score(TEXTS, split="sentence").to_pylist()
    assert [{"row": row} | cell for row, cells in lists.rows() for cell in cells] == expected
    assert run(in_pieces(TEXTS).clear(), column).schema["text"] == lists.schema["text"]


def test_an_expression_filters_groups_and_travels():
    emotion = pickle.loads(pickle.dumps(emofast.score(pl.col("text")))).struct.field("emotion")
    frame = pl.LazyFrame({"shop": [1, 2, 1], "text": ["So happy", "So sad", "Furious"]})
    assert frame.filter(emotion == "sadness").collect()["shop"].to_list() == [2]
    grouped = frame.group_by("shop").agg(emotion).sort("shop").collect()
    assert grouped["emotion"].to_list() == [["joy", "anger"], ["sadness"]]


def test_wrong_options_are_refused_before_any_frame_is_read():
    with pytest.raises(emofast.InputError, match='no emotion "glee"'):
        emofast.score(pl.col("text"), emotions=["glee"])


@pytest.mark.skipif(not hasattr(pd, "col"), reason="pandas has expressions from version 3")
def test_a_pandas_expression_keeps_the_index():
    frame = pd.DataFrame({"text": TEXTS}, index=[4, 3, 2, 1, 0])
    scores = frame.assign(scores=emofast.score(pd.col("text")))["scores"]
    assert pa.array(scores).to_pylist() == emofast.score(TEXTS).to_pylist()
    angry = frame.loc[emofast.score(pd.col("text")).struct.field("emotion") == "anger"]
    assert angry.index.tolist() == [2]


@pytest.mark.parametrize("column", [pc.field("text"), nw.col("text")], ids=["pyarrow", "narwhals"])
def test_other_expressions_are_refused_with_the_way_out(column):
    with pytest.raises(TypeError, match=r"Pass the column itself, or use emofast\.score_frame"):
        emofast.score(column)
