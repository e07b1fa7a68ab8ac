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
    counted = analyze(read_ratings(saved("clip,joy,fear\nx,2,1\ny,,2\n"), holds="counts"))
    named = analyze(saved("a,b,c\njoy,joy,fear\nfear,fear,\n"))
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
        (CLEAN, {"columns": {"item": ""}}, "Choose one with --item"),
        (CLEAN, {"columns": {"rater": "item"}}, "Choose one with --item"),
        ("item,who,label\n1,a,joy\n", {}, "Choose one with --rater"),
        ("item,rater,answer\n1,a,joy\n", {}, "Choose one with --label"),
        ("clip,who,heard\n1,a,joy\n1,b,joy\n", {}, "layout is not plain"),
        ("item,a,b\nx,1,2\ny,2,1\n", {}, "layout is not plain"),
        ("clip,a,b\n1,1,2\n2,2,1\n", {"holds": "counts"}, '"clip" may be the items'),
        ("clip,a,b\n1,1,2\n,,\n2,2,1\n", {"holds": "counts"}, '"clip" may be the items'),
        ("item,a,b\nx,1,2\ny,0.5,1\n", {"holds": "counts"}, "row 2 .* not a count"),
        ("item,a,b\nx,1,2e12\n", {"holds": "counts"}, "the limit is 20,000,000"),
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
