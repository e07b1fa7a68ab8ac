import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import emofast
from emofast.agreement import analyze
from emofast.cli import run
from emofast.cli.result_tables import print_tables
from emofast.reports.page import ReportTable

EXAMPLE = Path(__file__).parents[2] / "examples" / "ratings.csv"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLE, "ratings.csv")


def test_json_is_the_result_of_analyze(capsys):
    assert run(["agree", "ratings.csv", "--json", "--scale", "0", "6", "--bootstrap", "5"]) == 0
    assert json.loads(capsys.readouterr().out) == analyze(EXAMPLE, (0, 6), bootstrap=5).to_dict()


def test_counts_become_a_consensus_under_new_names():
    Path("votes.csv").write_text("clip,H,S,n\nx,3,1,4\ny,2,2,4\nz,0,5,5\n")
    flags = "--cells counts --columns H,S --map H=joy --map S=sadness --consensus gold.csv"
    assert run(["agree", "votes.csv", *flags.split()]) == 0
    gold = pd.read_csv("gold.csv", keep_default_na=False)
    assert dict(zip(gold["item"], gold["label"], strict=True)) == {
        "x": "joy",
        "y": "",
        "z": "sadness",
    }


def test_the_way_out_of_repeated_items_works(capsys):
    rows = ["session,item,rater,label", "1,1,a,+", "1,1,b,+", "2,1,a,-", "2,1,b,-", "2,1,c,NA"]
    Path("sessions.csv").write_text("\n".join(rows))
    assert run(["agree", "sessions.csv"]) == 2
    assert "add the column to --item; if not, list it in --ignore" in capsys.readouterr().err
    assert run(["agree", "sessions.csv", "--ignore", "session"]) == 0
    assert "Items: 1," in capsys.readouterr().out
    assert run(["agree", "sessions.csv", "--item", "session", "--item", "item"]) == 0
    shown = capsys.readouterr().out
    for fact in "Item: session / item.", "Labels (2): +, -.", 'gaps: "NA" (1).', "kappa is 1.00":
        assert fact in shown


@pytest.mark.parametrize("flags", [[], ["--quotes"]])
def test_texts_are_shown_only_on_request(flags, capsys):
    assert run(["agree", "ratings.csv", "--json", "--report", "page.html", *flags]) == 0
    for output in capsys.readouterr().out, Path("page.html").read_text():
        assert ("How dare you read my letters" in output) == bool(flags)


def test_raters_in_rows_are_never_taken_for_items(capsys):
    Path("rows.csv").write_text("coder,t1,t2,t3\nann,joy,fear,joy\nbob,joy,fear,joy\n")
    assert run(["agree", "rows.csv"]) == 2
    assert "--cells label if each column is an item" in capsys.readouterr().err
    assert run(["agree", "rows.csv", "--cells", "label", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (list(result["raters"]), result["fleiss_kappa"]) == (["ann", "bob"], 1)


def test_errors_name_the_commands_own_flags(capsys):
    Path("numbers.csv").write_text("item,a,b\nx,1,2\n")
    assert run(["agree", "numbers.csv"]) == 2
    assert "give --cells and --columns." in capsys.readouterr().err


def test_names_reach_the_terminal_and_the_page_as_text(capsys):
    Path("odd.csv").write_text(
        EXAMPLE.read_text().replace("R4", "[bold]\x1b[2J").replace("R1", "<script>")
    )
    assert run(["agree", "odd.csv", "--report", "odd.html"]) == 0
    shown = capsys.readouterr().out
    assert "[bold]" in shown
    assert "\x1b" not in shown
    assert "<script>" not in Path("odd.html").read_text()


def test_a_figure_that_rounds_to_zero_has_no_sign(capsys):
    print_tables([ReportTable("", ["change"], [[-1e-9], [float("nan")]])])
    assert re.findall(r"\S*\d\S*|nan", capsys.readouterr().out) == ["0.000"]


@pytest.mark.parametrize("source", ["ratings.csv", ".", "*.csv"])
def test_no_output_replaces_the_ratings(source):
    assert run(["agree", source, "--consensus", "ratings.csv"]) == 2
    assert Path("ratings.csv").read_bytes() == EXAMPLE.read_bytes()


@pytest.mark.parametrize("flags", ["--map joy", "--rater who", "--cells votes", "--scale 2 4"])
def test_wrong_use_is_one_line(flags, capsys):
    assert run(["agree", "ratings.csv", *flags.split()]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_a_saved_model_joins_as_a_rater(capsys):
    texts = {"That trick was filthy": "joy", "I am terrified": "fear", "I am furious": "anger"}
    rows = [f"{text},{rater},{label},{text}" for text, label in texts.items() for rater in "AB"]
    Path("skating.csv").write_text("\n".join(["item,rater,label,text", *rows]))
    emofast.correct({"filthy": "joy"}).save("skating.emofast")

    def recognition(model):
        assert run(["agree", "skating.csv", "--model", model, "--json"]) == 0
        return json.loads(capsys.readouterr().out)["model"]["recognition"]

    assert recognition("skating.emofast") == 1
    assert recognition("builtin") == pytest.approx(2 / 3)
    assert run(["agree", "skating.csv", "--model", "ratings.csv"]) == 2
    assert "ratings.csv" in capsys.readouterr().err
