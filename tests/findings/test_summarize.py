from datetime import date, datetime, timedelta

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import emofast
from emofast.findings.breakdown import Question, RowCounter
from emofast.findings.score_columns import ScoreColumns

EMOTIONS = ["anger", "joy", "neutral"]
NORMS = ["valence", "arousal", "dominance"]


@pytest.fixture(scope="module")
def scored():
    random, n = np.random.default_rng(0), 3000
    frame = pd.DataFrame(
        {
            "shop": random.choice(["north", "south", None], n),
            "stars": random.integers(1, 12, n),
            "when": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 9000, n), "h"),
            "emotion": random.choice([*EMOTIONS, None], n),
        }
    )
    frame[EMOTIONS + NORMS] = random.uniform(1, 9, (n, 6))
    frame.loc[frame.emotion.isna(), EMOTIONS + NORMS] = np.nan
    return frame


def labelled(**columns):
    n = len(next(iter(columns.values())))
    return pa.table(columns | {"emotion": ["joy"] * n})


@pytest.mark.parametrize(
    ("every", "code"), [("hour", "h"), ("day", "D"), ("week", "W"), ("month", "M"), ("year", "Y")]
)
def test_it_gives_what_pandas_gives(scored, every, code):
    flags = scored.assign(
        when=scored.when.dt.to_period(code).dt.start_time,
        **{name: scored.emotion == name for name in EMOTIONS},
    )
    groups = flags.groupby(["shop", "stars", "when"], dropna=False)
    expected = groups.size().to_frame("rows").join(groups[EMOTIONS + NORMS].mean()).reset_index()
    found = emofast.summarize(scored, ["Shop", "stars"], "when", every)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


def test_it_gives_back_the_kind_of_frame_that_it_got(scored):
    import dask.dataframe

    table, eager = pa.table(scored), pl.DataFrame(scored)
    frames = [table, table.to_batches()[0], eager, eager.lazy(), dask.dataframe.from_pandas(scored)]
    for frame in frames:
        found = emofast.summarize(frame, by="stars")
        assert type(found) is type(frame)
        found = found.collect() if isinstance(found, pl.LazyFrame) else found
        assert np.asarray(found["rows"]).tolist() == scored.groupby("stars").size().tolist()
    with pytest.raises(TypeError, match="got list"):
        emofast.summarize(["joy"])


def test_batches_give_what_one_table_gives_while_the_period_grows(scored):
    ordered = scored.sort_values("when")
    table = pa.table(ordered.assign(when=ordered.when.dt.strftime("%d/%m/%Y %H:%M")))
    counter = RowCounter(ScoreColumns(tuple(table.column_names), ""), Question(("shop",), "when"))
    for start in range(0, len(table), 50):
        counter.add(table.slice(start, 50))
    breakdown = counter.finish()
    assert breakdown.question.every == "week"
    expected = emofast.summarize(scored, "shop", "when", "week")
    pd.testing.assert_frame_equal(breakdown.table().to_pandas(), expected, check_dtype=False)


@pytest.mark.parametrize(
    "values",
    [
        ["-1", "2", "2.5", "10", "unknown", None],
        ["Chapter 2", "Chapter 10", "Chapter 11"],
        ["Jan", "Feb", "Apr"],
        ["Monday", "Friday", "Sunday"],
        ["31/12/2023", "01/02/2024", "13/02/2024"],
        ["9 Dec 2023", "1 Feb 2024"],
        [False, True],
        [date(2023, 5, 1), date(2024, 1, 1)],
    ],
)
def test_groups_keep_their_own_order(values):
    assert emofast.summarize(labelled(group=values[::-1]), "group")["group"].to_pylist() == values


def test_spaces_and_decomposed_accents_make_no_new_group():
    found = emofast.summarize(labelled(shop=["Café", " Cafe\u0301 ", " ", None]), "shop")
    assert found.select(["shop", "rows"]).to_pydict() == {"shop": ["Café", None], "rows": [2, 2]}


def test_ordered_categories_keep_their_order():
    order = ["low", "middle", "high"]
    frame = pd.DataFrame({"level": pd.Categorical(order[::-1], order, True), "emotion": "joy"})
    assert emofast.summarize(frame, "level")["level"].tolist() == order


def test_days_begin_in_the_columns_own_zone():
    late = pd.Timestamp("2018-11-04 23:30", tz="America/Sao_Paulo")  # a day without a midnight
    found = emofast.summarize(labelled(when=[late, late + timedelta(hours=1)]), None, "when", "day")
    assert [(start.day, start.hour) for start in found["when"].to_pylist()] == [(4, 1), (5, 0)]


def test_a_zone_that_is_only_an_offset_counts_in_utc():
    early = pd.Timestamp("2024-03-05 02:00+05:30")
    [start] = emofast.summarize(labelled(when=[early]), None, "when", "day")["when"].to_pylist()
    assert start.isoformat() == "2024-03-04T00:00:00+00:00"


def test_rows_without_a_date_are_kept():
    found = emofast.summarize(labelled(when=[None, "2024-03-05"]), time="when", every="month")
    assert found["when"].to_pylist() == [datetime(2024, 3, 1), None]
    found = emofast.summarize(labelled(when=[date.min, date(2024, 3, 5)]), None, "when", "month")
    assert found["when"].to_pylist() == [date(2024, 3, 1), None]


def test_peoples_own_labels_are_not_taken_for_the_scores():
    scored = emofast.score_frame(pa.table({"text": ["I am so happy"], "emotion": ["fear"]}))
    assert emofast.summarize(scored).select(["joy", "fear"]).to_pylist() == [{"joy": 1, "fear": 0}]
    twice = emofast.score_frame(scored, prefix="again_", emotions=["fear"])
    with pytest.raises(emofast.InputError, match="prefix="):
        emofast.summarize(twice)
    assert emofast.summarize(twice, prefix="again_").column_names[1:3] == ["fear", "neutral"]


def test_scores_that_went_through_a_spreadsheet_or_r_give_the_same():
    cells = {
        "valence": ["7,5", "14", " 6.5 "],
        "joy": ["1", "", "1"],
        "Emotion": ["Joy ", "NA", "joy."],
    }
    [found] = emofast.summarize(pa.table(cells)).to_pylist()
    assert found == {"rows": 3, "joy": 2 / 3, "valence": 7, "arousal": None, "dominance": None}


def test_no_rows_give_no_groups(scored):
    found = emofast.summarize(scored[:0], "shop", "when")
    assert (len(found), list(found)) == (0, ["shop", "when", "rows", *EMOTIONS, *NORMS])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "town"}, 'no column "town"'),
        ({"every": "day"}, "time="),
        ({"time": "when", "every": "fortnight"}, "hour, day"),
        ({"time": "shop"}, "holds no dates"),
        ({"by": "valence"}, 'two columns "valence"'),
    ],
)
def test_a_question_that_has_no_answer_is_refused(scored, options, message):
    with pytest.raises(emofast.InputError, match=message):
        emofast.summarize(scored, **options)


def test_a_narwhals_frame_stays_wrapped():
    posts = nw.from_native(pl.LazyFrame({"text": ["So happy", "Furious"]}))
    summary = emofast.summarize(emofast.score_frame(posts))
    assert isinstance(summary, nw.LazyFrame)
    assert summary.collect().select("rows", "joy").rows() == [(2, 0.5)]
