import json
import shutil
from pathlib import Path

import pytest

import emofast
from emofast import cli
from emofast.evaluation import evaluate
from emofast.tables import read_table

LABELLED = Path(__file__).parents[2] / "examples" / "labelled.csv"
ROWS = read_table(LABELLED)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(LABELLED, "in.csv")

    def run(line, status=0):
        assert cli.run(line.split()) == status, capsys.readouterr().err
        return capsys.readouterr()

    return run


def test_the_json_is_that_of_the_library(run):
    figures = json.loads(run("evaluate in.csv --label LABEL --json").out)
    expected = evaluate(ROWS["label"], emofast.score(ROWS["text"])["emotion"]).to_dict()
    assert figures["methods"] == {"built-in": expected}
    assert (figures["macro"], figures["kappa"]) == (expected["macro"], expected["kappa"])


def test_methods_stand_side_by_side(run):
    run("fit in.csv -o own.emofast --method lsa")
    methods = "--model own.emofast --method lsa --method vad --predicted other_tool"
    figures = json.loads(run(f"evaluate in.csv --label label {methods} --json").out)
    assert list(figures["methods"]) == ["own.emofast", "lsa", "vad", "other_tool", "built-in"]
    assert figures["methods"]["own.emofast"] == figures["methods"]["lsa"]
    assert len(figures["pairs"]) == 10


def test_the_classifiers_flags_reach_it(run):
    flags = "--preset paper --threshold 0.9 --no-builtin"
    shown = run(f"evaluate in.csv --label label {flags} --json")
    with pytest.warns(UserWarning, match="paper"):
        labels = emofast.EmotionClassifier(preset="paper", threshold=0.9).fit_predict(ROWS["text"])
    assert json.loads(shown.out)["methods"] == {"nmf": evaluate(ROWS["label"], labels).to_dict()}
    assert "paper" in shown.err


def test_predictions_need_no_texts_and_labels_stay_text(run):
    Path("two.csv").write_text("id,gold,guess\n1,[bold]a,[BOLD]A\n2,happy,joy\n3,,joy\n")
    line = "evaluate two.csv --label gold --predicted guess"
    assert '--map "happy=joy"' in run(line).err
    shown = run(f"{line} --map happy=joy --report page.html")
    assert "[bold]a" in shown.out
    assert "gold label: 1." in shown.out
    assert shown.err == ""
    assert "[bold]a" in Path("page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--label mood", "Choose one with --label"),
        ("--label label --predicted mood", "Choose one with --predicted"),
        ("--label label --map joy=glad --map fear", "OLD=NEW"),
        ("--label label --emotions joy,fear", '"anger", "sadness"'),
        ("--label label --method magic", "magic"),
        ("--label label --model nowhere", "nowhere"),
        ("--label label --report in.csv", "given twice"),
    ],
)
def test_wrong_use_exits_with_one_line(run, arguments, message):
    shown = run(f"evaluate in.csv {arguments}", status=2)
    assert message in shown.err
    assert (shown.out, shown.err.count("\n")) == ("", 1)


def test_a_header_without_rows_is_refused(run):
    Path("in.csv").write_text("text,label\n")
    assert "in.csv: No row has a gold label" in run("evaluate in.csv --label label", status=2).err


def test_the_study_runs_on_the_corpora_that_are_there(run):
    assert "holds none of" in run("reproduce .", status=2).err
    assert "in.csv is not a folder" in run("reproduce in.csv", status=2).err
    codes = {"anger": 2, "fear": 3, "joy": 4, "sadness": 6, "neutral": 7}
    lines = [f"1@{codes[row['label']]}@{row['text']}\n" for row in ROWS.to_pylist()]
    Path("made_up.agree").write_text("".join(lines))
    shown = run("reproduce . --markdown")
    assert "| Fairy tales | 10 | 10 | 10 | 10 | no |" in shown.out
    assert "| Fairy tales | MCB | 0.145 | 0.100 |" in shown.out
    assert "SemEval-2007" in shown.err
    assert "built-in lexicon, not the paper's" in shown.err
    tales = json.loads(run("reproduce . --json").out)["corpora"]["Fairy tales"]
    assert list(tales["defaults"]) == ["CLSA", "CPLSA", "CNMF", "DIM"]


@pytest.mark.parametrize("flag", ["", "--no-quotes"])
def test_the_page_can_go_without_the_texts(run, flag):
    Path("in.csv").write_text("text,label\nI am so happy today,fear\nI am glad,joy\n")
    run(f"evaluate in.csv --label label --report page.html {flag}")
    assert ("I am so happy today" in Path("page.html").read_text("utf-8")) == (not flag)
