import dask
import dask.dataframe as dd
import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import emofast

TEXTS = ["I am so happy", None, "furious!", ""]
COLUMNS = {"id": [1, 2, 3, 4], "Text": TEXTS}


@pytest.fixture(scope="module")
def scores():
    return emofast.score(TEXTS)


@pytest.mark.parametrize("make", [pa.table, pa.record_batch, pl.DataFrame, pd.DataFrame])
def test_a_frame_comes_back_as_its_kind_with_the_scores(make, scores):
    frame = make(COLUMNS)
    scored = emofast.score_frame(frame)
    assert type(scored) is type(frame)
    assert pa.table(scored).to_pydict() == COLUMNS | scores.to_pydict()
    assert frame.shape == (4, 2)


@pytest.mark.parametrize("make", [pa.table, pl.LazyFrame, pd.DataFrame])
def test_a_narwhals_frame_stays_wrapped_around_its_kind(make, scores):
    frame = nw.from_native(make(COLUMNS))
    scored = emofast.score_frame(frame)
    assert (type(scored), scored.implementation) == (type(frame), frame.implementation)
    assert scored.lazy().collect().to_arrow()["joy"].equals(scores["joy"])


def test_pandas_keeps_its_index_and_shares_its_columns(scores):
    frame = pd.DataFrame({0: np.arange(4.0), "text": TEXTS}, index=["b", "a", "a", "c"])
    scored = emofast.score_frame(frame)
    assert scored.index.equals(frame.index)
    assert scored["emotion"].iloc[2] == scores["emotion"][2].as_py()
    assert (scored["joy"].dtype, scored["matched"].dtype) == ("float32", "Int32")
    assert np.shares_memory(scored[0].to_numpy(), frame[0].to_numpy())


def test_a_taken_name_gives_every_new_column_the_prefix(scores):
    frame = pa.table({"text": ["glad"], "JOY": [1]})
    added = emofast.score_frame(frame).column_names[2:]
    assert added == [f"emofast_{name}" for name in scores.column_names]
    assert emofast.score_frame(frame, prefix="x_").column_names[2] == "x_emotion"
    with pytest.raises(emofast.InputError, match='already has a column "joy"'):
        emofast.score_frame(frame, prefix="")


@pytest.mark.parametrize("explain", [False, True])
def test_a_dask_frame_stays_lazy(explain):
    frame = dd.from_pandas(pd.DataFrame(COLUMNS), npartitions=2)
    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("computed too early")):
        scored = emofast.score_frame(frame, explain=explain)
    expected = emofast.score_frame(frame.compute(), explain=explain)
    pd.testing.assert_frame_equal(scored.compute(), expected)
    assert scored.dtypes.equals(expected.dtypes)


def test_a_lazy_polars_frame_stays_lazy(scores):
    scored = emofast.score_frame(pl.LazyFrame(COLUMNS)).filter(pl.col("id") > 2).select("joy")
    assert scored.collect()["joy"].to_list() == scores["joy"].to_pylist()[2:]


def test_batches_are_scored_as_they_are_asked_for(scores):
    batches = iter([pa.record_batch(COLUMNS), TEXTS, "never reached"])
    scored = emofast.score_batches(batches)
    assert next(scored).to_pydict() == COLUMNS | scores.to_pydict()
    assert next(scored).equals(scores)
    assert next(batches) == "never reached"


def test_wrong_input_names_the_way_out():
    with pytest.raises(TypeError, match=r"use emofast\.score"):
        emofast.score_frame(pd.Series(TEXTS))
    with pytest.raises(TypeError, match="use score_frame"):
        emofast.score_batches(pd.DataFrame(COLUMNS))
    with pytest.raises(TypeError, match="For a text, use score"):
        emofast.score_batches("So happy")
    with pytest.raises(emofast.InputError, match="Its columns are id, Text"):
        emofast.score_frame(pd.DataFrame(COLUMNS), text="body")
