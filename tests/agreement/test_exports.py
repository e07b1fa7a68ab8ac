"""The same made-up ratings, as each annotation tool exports them."""

import csv
import json

import pandas as pd
import pytest

from emofast.agreement import consensus, read_ratings
from emofast.errors import InputError

TEXTS = ["We won", "Who is there?", "A parcel came"]
ANSWERS = [
    (0, "ann", ["Joy"]),
    (0, "bob", ["Joy"]),
    (1, "ann", ["Fear"]),
    (1, "bob", ["Fear", "Joy"]),
    (2, "ann", ["Joy", "Fear"]),
    (2, "bob", []),
]
VOTES = {(TEXTS[item], rater, label.lower()) for item, rater, labels in ANSWERS for label in labels}


@pytest.fixture
def saved(tmp_path):
    def save(records, format):
        path = tmp_path / f"export.{format}"
        if format == "csv":
            pd.DataFrame(records).to_csv(path, index=False, quoting=csv.QUOTE_ALL)
        else:
            lines = "\n".join(map(json.dumps, records))
            path.write_text(json.dumps(records, indent=1) if format == "json" else lines)
        return path

    return save


def votes_of(ratings):
    texts = ratings.texts.take(ratings.item).to_pylist()
    return {
        (texts[row], ratings.raters[ratings.rater[row]], ratings.labels[label])
        for row, label in zip(*ratings.votes.nonzero(), strict=True)
    }


def boxes(labels):
    return {label: label in labels for label in ("Joy", "Fear")}


def assignments(form):
    return [
        {
            "HITId": f"3X{item}",
            "Title": "Which emotion?",
            "AssignmentId": f"{item}{rater}",
            "WorkerId": rater,
            "AssignmentStatus": "Rejected" if rater == "bot" else "Submitted",
            "Input.text": TEXTS[item],
            "Input.label": "known",
            **form(labels),
        }
        for item, rater, labels in [(0, "bot", ["Fear"]), *ANSWERS]
    ]


@pytest.mark.parametrize(
    "form",
    [
        lambda labels: {"Answer.mood": "|".join(labels)},
        lambda labels: {"Answer.category.labels": json.dumps(labels), "Answer.comment": "{}"},
        lambda labels: {f"Answer.mood.{box}": on for box, on in boxes(labels).items()},
        lambda labels: {f"Answer.{box}.on": on for box, on in boxes(labels).items()},
        lambda labels: {"Answer.taskAnswers": json.dumps([{"mood": boxes(labels)}])},
    ],
)
def test_mturk_forms_give_the_same_votes(saved, form):
    ratings = read_ratings(saved(assignments(form), "csv"))
    assert votes_of(ratings) == VOTES
    assert ratings.reading.layout == "MTurk"
    assert ratings.notes == ("Rejected assignments, left out: 1.",)


def test_mturks_names_may_have_lost_their_case():
    frame = pd.DataFrame(assignments(lambda labels: {"Answer.mood": "|".join(labels)}))
    assert votes_of(read_ratings(frame.rename(columns=str.lower))) == VOTES


def test_mturk_rows_may_stop_before_approve_and_reject(saved):
    path = saved(assignments(lambda labels: {"Answer.mood": "|".join(labels)}), "csv")
    path.write_text(path.read_text().replace("\n", ',"Approve","Reject"\n', 1))
    assert votes_of(read_ratings(path)) == VOTES


@pytest.mark.parametrize("label", ["Answer.mood", "mood"])
def test_of_several_answers_one_must_be_chosen(saved, label):
    path = saved(assignments(lambda x: {"Answer.mood": "|".join(x), "Answer.why": "so"}), "csv")
    with pytest.raises(InputError, match=r"MTurk.* Answer\.mood, Answer\.why\. Choose one"):
        read_ratings(path)
    assert votes_of(read_ratings(path, {"label": label})) == VOTES


def test_a_bad_cell_is_named_by_its_row_in_the_file(saved):
    records = assignments(lambda labels: {"Answer.valence": len(labels) or "none"})
    with pytest.raises(InputError, match="row 7 below the header"):
        read_ratings(saved(records, "csv"))


def flat_annotations(spell, **data):
    return [
        {
            "annotation_id": number,
            "annotator": rater,
            "id": item,
            "lead_time": number / 2,
            "sentiment": labels[0] if len(labels) == 1 else spell({"choices": labels}),
            "text": TEXTS[item],
            "valence": spell([{"rating": number}]),
            **data,
        }
        for number, (item, rater, labels) in enumerate(ANSWERS)
    ]


@pytest.mark.parametrize(("format", "spell"), [("csv", json.dumps), ("json", lambda value: value)])
def test_label_studios_flat_exports(saved, format, spell):
    path = saved(flat_annotations(spell, source="forum"), format)
    assert votes_of(read_ratings(path, ignore=["valence"])) == VOTES
    ratings = read_ratings(path, {"label": "sentiment"})
    assert votes_of(ratings) == VOTES
    assert consensus(ratings)["valence"].to_pylist() == [0.5, 2.5, 4.5]


def test_a_label_that_came_with_the_tasks_is_not_taken_for_the_answers(saved):
    with pytest.raises(InputError, match=r"Label Studio.* sentiment, valence, label\. Choose"):
        read_ratings(saved(flat_annotations(json.dumps, label="Joy"), "csv"))


def tasks(user):
    def annotation(rater, labels, day):
        result = {"from_name": "mood", "to_name": "text", "value": {"choices": labels}}
        return {
            "completed_by": user(rater),
            "result": [result] if labels else [],
            "was_cancelled": not labels,
            "updated_at": f"2024-05-0{day}T10:00:00Z",
        }

    found = [
        {
            "id": item,
            "data": {"text": text, "label": "known"},
            "annotations": [annotation(*answer[1:], 2) for answer in ANSWERS if answer[0] == item],
            "predictions": [],
        }
        for item, text in enumerate([*TEXTS, "Not yet rated"])
    ]
    found[0]["annotations"].append(annotation("ann", ["Fear"], 1))
    return found


@pytest.mark.parametrize("user", [str, lambda rater: {"id": 7, "email": rater}])
def test_label_studios_json_export(saved, user):
    for source in saved(tasks(user), "json"), pd.DataFrame(tasks(user)):
        ratings = read_ratings(source)
        assert votes_of(ratings) == VOTES
        assert ratings.notes == (
            "Skipped tasks, left out: 1.",
            "Answers that their rater gave again later, left out: 1.",
        )


def test_a_damaged_task_is_named(saved):
    with pytest.raises(InputError, match=r"row 5 .* not as Label Studio writes it"):
        read_ratings(saved([*tasks(str), {"id": 9, "data": {}, "annotations": [3]}], "jsonl"))


def prodigy_task(item, rater, answer="accept", **more):
    hashes = {"_input_hash": -100 - item, "_task_hash": hash((item, more.get("label")))}
    who = {"_annotator_id": rater, "_session_id": rater}
    return {"text": TEXTS[item], **hashes, **more, "answer": answer, **who}


def test_prodigys_choices(saved):
    records = [prodigy_task(0, "ann", accept=["Fear"])]
    records += [prodigy_task(item, rater, accept=labels) for item, rater, labels in ANSWERS]
    records += [prodigy_task(0, "cy", "ignore", accept=["Fear"])]
    ratings = read_ratings(saved(records, "jsonl"))
    assert votes_of(ratings) == VOTES
    assert (ratings.reading.layout, ratings.reading.gaps) == ("Prodigy", {"[]": 1})


def test_prodigys_labels_to_accept_or_reject(saved):
    answers = {("JOY", "ann"): "accept", ("JOY", "bob"): "ignore", ("FEAR", "bob"): "reject"}
    records = [prodigy_task(0, who, said, label=label) for (label, who), said in answers.items()]
    majority = consensus(saved(records, "jsonl")).to_pydict()
    assert majority["item"] == ["-100 / JOY", "-100 / FEAR"]
    assert majority["label"] == ["accept", "reject"]


def test_label_studios_tasks_without_ids_are_numbered(tmp_path):
    result = [{"from_name": "mood", "value": {"choices": ["Joy"]}}]
    annotations = [{"completed_by": rater, "result": result} for rater in (1, 2)]
    listed = [{"data": {"text": text}, "annotations": annotations} for text in "ab"]
    (tmp_path / "bare.json").write_text(json.dumps(listed))
    numbered = [task | {"id": number} for number, task in enumerate(listed, 1)]
    (tmp_path / "numbered.json").write_text(json.dumps(numbered))
    found, expected = (read_ratings(tmp_path / f"{name}.json") for name in ("bare", "numbered"))
    assert len(found) == 4
    assert votes_of(found) == votes_of(expected)
