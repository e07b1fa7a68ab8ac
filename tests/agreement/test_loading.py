import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from emofast.agreement import analyze, consensus, read_ratings
from emofast.errors import InputError

CLEAN = "item,rater,label\n1,a,joy\n1,b,joy\n2,a,fear\n2,b,joy\n2,b,fear\n3,a,fear\n"
VOTES = {
    ("1", "a", "joy"),
    ("1", "b", "joy"),
    ("2", "a", "fear"),
    ("2", "b", "joy"),
    ("2", "b", "fear"),
    ("3", "a", "fear"),
}
TURNS = """% [START_TIME - END_TIME] TURN_NAME EMOTION [V, A, D]

[0.5000 - 2.0000]\tSes0#F_impro02_F000\txxx\t[2.0000, 3.5000, 3.0000]
C-E1:\tSadness;\t()
C-E2:\tSadness; Fear;\t(shaky; low)
C-E4:\t\t()
C-F1:\tOther;\t(weary)
A-E3:\tval 2; act 4; dom  3;\t()
A-F1:\tval 1; act 3; dom ;\t()

"""


@pytest.fixture
def saved(tmp_path):
    def save(text, name="ratings.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def votes_of(ratings):
    return {
        (
            ratings.items[ratings.item[row]].as_py(),
            ratings.raters[ratings.rater[row]],
            ratings.labels[label],
        )
        for row, label in zip(*ratings.votes.nonzero(), strict=True)
    }


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("1,a,joy", " 1 , a , Joy ").replace("fear", "FEAR\u00a0"),
        CLEAN.replace("item,rater,label", "Our study\n\nID,Annotator,Emotion").replace(",", ";"),
        CLEAN.replace("2,b,joy\n2,b,fear", "2,b,joy; fear"),
        CLEAN.replace("2,b,joy\n2,b,fear", '2,b,"joy, fear"'),
        CLEAN + ",,\n4,c,\n",
        "item,a,b\n1,joy,joy\n2,fear,joy|fear\n3,fear,\n",
        "clip,a,b\n1,joy,joy\n2,fear,joy|fear\n3,fear,NA\n",
        "clip,a,b\n1,joy,joy\n,,\n2,fear,joy|fear\n3,fear,\n",
        "a,b\njoy,joy\nfear,joy|fear\nfear,\n",
        "coder,1,2,3\na,joy,fear,fear\nb,joy,joy|fear,-\n",
        "Judge name,1,2,3\na,joy,fear,fear\nb,joy,joy|fear,\n",
        "item,a,b\n1,['joy'],joy\n2,fear,['joy' 'fear']\n3,fear,[]\n",
    ],
)
def test_every_way_of_writing_gives_the_same_votes(saved, text):
    assert votes_of(read_ratings(saved(text))) == VOTES


def test_frames_of_every_kind_give_the_same_votes(saved):
    frame = pd.read_csv(saved(CLEAN + "3,a,\n"))
    lists = frame.groupby(["item", "rater"])["label"].agg(list)
    views = pl.read_csv(saved(CLEAN + "3,a,\n"), infer_schema=False)  # Arrow cannot take from them
    for source in (
        frame.astype("category"),
        views,
        views.cast(pl.Categorical),
        views.group_by("item", "rater").agg("label"),
        pl.read_csv(saved("item,a,b\n1,joy,joy\n2,fear,joy|fear\n3,fear,\n"), infer_schema=False),
        pa.Table.from_pandas(frame),
        lists.to_frame(),
        lists.unstack(),
    ):
        assert votes_of(read_ratings(source)) == VOTES


def test_columns_and_labels_can_be_renamed(saved):
    path = saved(CLEAN.replace("item,rater,label", "Clip,Who,Heard").replace("1,a,joy", "1,a,Glad"))
    columns = {"item": "clip", "rater": "who", "label": "heard"}
    assert votes_of(read_ratings(path, columns, rename={"glad": "Joy"})) == VOTES


def test_a_column_that_is_ignored_is_no_rater(saved):
    wide = saved("item,group,label,a,b\n1,x,joy,joy,joy\n2,x,joy,fear,joy|fear\n3,y,joy,fear,\n")
    assert votes_of(read_ratings(wide, {"group": "", "label": ""})) == VOTES
    assert read_ratings(saved("item,label,time\n1,joy,9\n1,joy,8\n"), {"rater": ""}).raters == []


def test_a_repeated_vote_counts_once_with_a_note(saved):
    result = analyze(saved(CLEAN + "2,a,Fear\n"))
    assert result.fleiss_kappa == analyze(saved(CLEAN)).fleiss_kappa
    assert result.notes == ["Duplicate votes (the same item, rater and label), dropped: 1."]


def test_what_the_files_reader_skipped_is_noted(saved):
    assert "above the header" in read_ratings(saved("Our study\n\n" + CLEAN)).notes[0]


def test_a_ratings_dimensions_count_once(saved):
    text = (
        "item;rater;label;valence\n1;a;joy;4,5\n1;a;awe;4.5\n1;b;joy;−1\n1;b;awe;\n1;c;;1\n1;c;;2\n"
    )
    ratings = read_ratings(saved(text))
    assert ratings.dimensions["valence"].tolist() == [4.5, -1, 1.5]
    assert ratings.notes == ("Ratings whose rows differ in valence, averaged: 1.",)


def test_one_rater_a_column_may_hold_a_dimension_and_a_self_column(saved):
    ratings = read_ratings(saved("item,Self,b\nx,1,2\ny,,5\n"), holds="activation")
    assert ratings.dimensions["arousal"].tolist() == [1, 2, 5]
    assert ratings.is_self.tolist() == [True, False, False]


def test_vote_counts_give_all_that_needs_no_names(saved):
    counted = analyze(
        read_ratings(saved("clip,joy,fear\nx,2,1\ny,,2\n"), holds="counts"), bootstrap=9
    )
    named = analyze(saved("item,a,b,c\nx,joy,joy,fear\ny,fear,fear,\n"), bootstrap=9)
    assert counted.confusion == named.confusion
    assert counted.to_dict()["disputed"] == named.to_dict()["disputed"]
    for name, interval in counted.intervals.items():
        assert interval == pytest.approx(named.intervals[name])
    assert counted.raters == {}
    assert counted.fleiss_kappa == named.fleiss_kappa
    for figure in "entropy", "recognition", "labels":
        assert getattr(counted.groups["others"], figure) == getattr(named.groups["others"], figure)


def test_iemocap_has_other_actors_in_each_session(saved, tmp_path):
    for session in "12":
        folder = f"Session{session}/dialog/EmoEvaluation"
        saved(TURNS.replace("#", session), f"{folder}/Ses0{session}F_impro02.txt")
        saved("not an evaluation", f"{folder}/Categorical/e1.txt")
        saved("\0", f"{folder}/._Ses01F_impro02.txt")
    ratings = read_ratings(tmp_path)
    assert {vote[1:] for vote in votes_of(ratings) if vote[0] == "Ses02F_impro02_F000"} == {
        ("E1", "sadness"),
        ("E2", "sadness"),
        ("E2", "fear"),
        ("F02", "other"),
    }
    result = analyze(ratings).to_dict()
    assert list(result["raters"]) == ["E1", "E2", "E3", "F01", "F02"]
    assert list(result["speakers"]) == ["F01", "F02"]
    assert result["groups"]["self"]["extremes"] == {"valence": 1, "arousal": 0, "dominance": None}


def test_a_damaged_iemocap_line_is_named(saved):
    with pytest.raises(InputError, match=r"turns\.txt, line 8"):
        read_ratings(saved(TURNS.replace("#", "1").replace("act 4", "act x"), "turns.txt"))


def test_texts_come_from_any_row_of_an_item_or_from_another_table(saved):
    inline = saved("item,rater,label,text\n1,a,joy,\n1,b,joy,Hooray\n2,a,fear,\n")
    assert consensus(inline)["text"].to_pylist() == ["Hooray", None]
    texts = pd.DataFrame({"id": [3, 9, 1], "sentence": ["Oh no", "Unrated", "Hooray"]})
    joined = read_ratings(saved(CLEAN), texts=texts)
    assert consensus(joined)["text"].to_pylist() == ["Hooray", None, "Oh no"]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("item,rater,label\n", {}, "has no rows"),
        ("item,rater,label\n1,a,\n", {}, "has no rating"),
        (CLEAN + "4,,joy\n", {}, "row 7 below the header: the rating has no rater"),
        ("item,rater,valence\n1,a,2\n1,b,high\n", {}, 'row 2 .* valence is "high"'),
        ("item;rater;valence\n1;a;2\n1;b;1,250\n", {}, "row 2 .* decimals or thousands"),
        ("item;rater;label\n1;a;2\n1;b;2,5\n", {}, "row 2 .* one number or two labels"),
        ("item,rater,valence\n1,a,1e999\n", {}, "not a number"),
        ("item,rater,group,label\n1,a,control,joy\n", {}, 'the group is "control"'),
        ("who,t1,t2,t3\nann,joy,fear,joy\nbob,joy,fear,joy\n", {}, "the items or the raters"),
        ('item;rater;label\n1;a;joy\n1;b;["joy\n', {}, "row 2 .* not a list of labels"),
        ('item;rater;label\n1;a;[{"start":0,"labels":["joy"]}]\n', {}, "not a list of labels"),
        ("item;rater;valence\n1;a;[1, 2]\n", {}, "not a number"),
        (CLEAN, {"columns": {"label": ["item", "rater"]}}, "Give one"),
        (CLEAN, {"ignore": ["time"]}, 'no column "time"'),
        (CLEAN, {"columns": {"item": ""}}, "Choose one with `item=`"),
        (CLEAN, {"columns": {"rater": "item"}}, "Choose one with `item=`"),
        ("item,who,label\n1,a,joy\n", {}, "Choose one with `rater=`"),
        ("item,rater,answer\n1,a,joy\n", {}, "Choose one with `label=`"),
        ("clip,who,heard\n1,a,joy\n1,b,joy\n", {}, "layout is not plain"),
        ("item,a,b\nx,1,2\ny,2,1\n", {}, "layout is not plain"),
        ("clip,a,b\n1,1,2\n2,2,1\n", {"holds": "counts"}, '"clip" may be the items'),
        ("clip,a,b\n1,1,2\n,,\n2,2,1\n", {"holds": "counts"}, '"clip" may be the items'),
        ("item,a,b\nx,1,2\ny,0.5,1\n", {"holds": "counts"}, "row 2 .* not a count"),
        ("item,a,b\nx,1,2e12\n", {"holds": "counts"}, "the limit is 1,000,000,000"),
        ("item,a,b\nx,1,2\ny,1,?\n", {"holds": "valence"}, r'row 2 .* "\?"'),
    ],
)
def test_bad_input_names_its_cause(saved, text, options, cause):
    with pytest.raises(InputError, match=cause):
        read_ratings(saved(text), **options)


def test_a_number_is_one_label_however_it_is_spelled():
    frame = {
        "item": [1] * 6,
        "rater": [*"abcdef"],
        "label": ["0", "00", "-0.0", "+2.50", "2.5", "10"],
    }
    assert read_ratings(frame).labels == ["0", "10", "2.5"]


def test_a_full_stop_makes_no_other_label():
    frame = {"item": [1] * 3, "rater": [*"abc"], "label": ["joy", "Joy.", "joy. "]}
    assert read_ratings(frame).labels == ["joy"]


def labels_of(*cells, **options):
    """The labels that each cell gives."""
    frame = {"item": range(len(cells)), "rater": ["a"] * len(cells), "label": cells}
    votes = votes_of(read_ratings(frame, **options))
    return [sorted(vote[2] for vote in votes if vote[0] == str(i)) for i in frame["item"]]


def test_a_dash_is_a_label_only_beside_a_plus(saved):
    assert labels_of("+", "0", "-", "−", "") == [["+"], ["0"], ["-"], ["-"], []]
    assert labels_of("1", "0", "-") == [["1"], ["0"], []]
    assert labels_of("+", "-", "", rename={"+": "up", "-": "down"}) == [["up"], ["down"], []]
    wide = analyze(saved("item,a,b\n1,+,+\n2,-,0\n3,0,-\n"))
    assert wide.percent_agreement == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        (["joy", "fear", "joy, fear", "joy, surprise"], ["joy", "surprise"]),
        (["joy", "fear", "joy, fear", "awe, mild surprise"], ["awe", "mild surprise"]),
        (["joy", "Joy,Surprise"], ["joy", "surprise"]),
        (["fear, joy", "joy, fear"], ["fear", "joy"]),
        (["joy", "joy, fear", "joy, other (awe, pride)"], ["joy", "other (awe, pride)"]),
        (["no", "yes, a lot", "yes, a little"], ["yes, a little"]),
        (["yes", "no", "yes, but unsure"], ["yes, but unsure"]),
        (["joy", "joy, fear", '["joy, mostly"]'], ["joy, mostly"]),
    ],
)
def test_commas_part_labels_in_a_whole_column_or_nowhere(cells, last):
    assert labels_of(*cells)[-1] == last


def test_a_comma_that_stays_in_a_label_is_noted():
    ratings = read_ratings({"item": [1, 1], "rater": [*"ab"], "label": ["no", "yes, a lot"]})
    assert '"yes, a lot"' in ratings.notes[0]


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ('{"choices":["Joy","Fear"]}', ["fear", "joy"]),
        ('{"choices": ["Fear", "Joy"]}', ["fear", "joy"]),
        ('["joy"]', ["joy"]),
        ("[]", []),
        ("{}", []),
        ("[1, 2]", ["1", "2"]),
        ("""['joy', "can't say"]""", ["can't say", "joy"]),
        ('{"joy": true, "fear": false}', ["joy"]),
        ('[{"taxonomy": [["Bad", "Fear"]]}]', ["bad > fear"]),
        ("[unclear]", ["[unclear]"]),
        ("[1] joy", ["[1] joy"]),
    ],
)
def test_a_list_or_an_object_gives_its_labels(cell, labels):
    assert labels_of("awe", cell)[1] == labels


SESSIONS = "session,item,rater,label\n" + "".join(
    f"{session},{item},{rater},{label}\n"
    for session, labels in (("s1", "xy"), ("s2", "yx"))
    for item, label in enumerate(labels)
    for rater in "ab"
)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (SESSIONS, {}),
        (SESSIONS.replace("label", "valence").replace("x", "1").replace("y", "2"), {}),
        ("session,item,a,b\ns1,0,x,x\ns2,0,y,y\n", {"across": ["a", "b"]}),
        ("session,item,x,y\ns1,0,2,0\ns2,0,0,2\n", {"holds": "counts", "across": ["x", "y"]}),
    ],
)
def test_items_that_restart_in_each_session_need_the_session(saved, text, options):
    with pytest.raises(InputError, match=r"row 1 .* differ in session\."):
        read_ratings(saved(text), **options)
    result = analyze(read_ratings(saved(text), {"item": ["session", "item"]}, **options))
    assert result.dimension_alpha.get("valence", result.fleiss_kappa) == 1


def test_another_text_makes_another_item(saved):
    with pytest.raises(InputError, match="differ in text"):
        read_ratings(saved(SESSIONS.replace("session", "text")))


def test_rows_are_one_rating_if_nothing_that_counts_tells_them_apart(saved):
    frame = pd.read_csv(saved(CLEAN)).assign(time=range(6), age=lambda f: f["rater"].map(ord))
    assert votes_of(read_ratings(frame, ignore=["time"])) == VOTES
    twice = pd.concat([frame[:3], frame[:3].assign(time=9)])
    assert read_ratings(twice).notes == (
        "Duplicate votes (the same item, rater and label), dropped: 3.",
    )


def test_raters_in_rows_can_be_named_and_can_give_numbers(saved):
    ratings = read_ratings(
        saved("who,t1,t2\nann,1,2\nbob,1,4\n"), {"rater": "who"}, holds="valence"
    )
    assert (ratings.raters, ratings.items.to_pylist()) == (["ann", "bob"], ["t1", "t2"])
    assert ratings.dimensions["valence"].tolist() == [1, 1, 2, 4]


def test_counts_take_memory_for_their_rows_only():
    counts = {"item": ["x", "y"], "joy": [6_000_000, 0], "fear": [3_000_000, 9_000_000]}
    tracemalloc.start()
    ratings = read_ratings(counts, holds="counts")
    result, majority = analyze(ratings, bootstrap=2), consensus(ratings).to_pydict()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000
    assert (result.ratings, majority["raters"]) == (18_000_000, [9_000_000] * 2)
    assert majority["share"] == pytest.approx([2 / 3, 1])
    assert result.fleiss_kappa == pytest.approx(0.5)


def test_the_result_says_how_the_table_was_read(saved):
    path = saved("clip,a,b\n1,joy,N/A\n2,fear,\n3,-,joy\n4,unsure,N/A\n")
    assert analyze(read_ratings(path, rename={"unsure": ""})).to_dict()["reading"] == {
        "layout": "one rater a column",
        "columns": {"item": ["clip"], "rater": ["a", "b"]},
        "labels": ["fear", "joy"],
        "gaps": {"": 1, "-": 1, "N/A": 2, "unsure": 1},
    }


def test_a_lazy_frame_is_collected():
    votes = pl.LazyFrame({"ann": ["joy", "fear"], "bob": ["joy", "joy"]})
    assert read_ratings(votes).counts.toarray().tolist() == [[0, 2], [1, 1]]


@pytest.mark.parametrize("matrix", [[[1, 2], [3, 0]], np.eye(2)])
def test_a_bare_matrix_is_refused_with_the_way_out(matrix):
    with pytest.raises(TypeError, match=r"no names\. Give a path, a data frame"):
        read_ratings(matrix)
