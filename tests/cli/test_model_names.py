"""--model takes a built-in model's name."""

import json
from pathlib import Path

import pyarrow as pa
import pytest

import emofast
from emofast import cli
from emofast.batch import pieces
from emofast.batch.request import Request
from emofast.batch.run import score_files
from emofast.errors import InputError
from emofast.tables import read_table, write_table

TEXTS = ["I am so glad. It works!", "I am furious.", "I am terrified.", "So sad today."] * 3
LABELS = ["joy", "anger", "fear", "sadness"] * 3
TABLE = pa.table({"text": TEXTS, "ann": LABELS, "bob": LABELS})


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pieces, "_SLOW_PIECE_BYTES", 100)
    write_table(TABLE, "in.parquet")


def run(line):
    assert cli.run(line.split()) == 0


def test_a_name_is_no_file_and_a_path_is_no_name():
    emofast.correct({"glad": "fear"}).save("fast")
    for model, label in ("fast", "joy"), ("./fast", "fear"):
        run(f"score --say glad --model {model} -o out.csv")
        assert read_table("out.csv")["emotion"].to_pylist() == [label]


def test_the_output_may_be_called_after_the_model():
    for _ in range(2):
        run("score in.parquet --model fast -o fast --output-format csv")
    assert Path("fast").read_text().count("joy") > 3


@pytest.mark.parametrize(("model", "split"), [("accurate", None), ("fine", "sentence")])
def test_a_file_gives_what_a_frame_gives(accurate, model, split):
    run(f"score in.parquet --model {model} -o out.parquet" + f" --split {split}" * bool(split))
    assert read_table("out.parquet") == emofast.score_frame(TABLE, model=model, split=split)


def test_a_run_is_resumed_by_the_same_model_only(accurate):
    def request(model):
        return Request(("in.parquet",), Path("out.parquet"), model=model, resume=True)

    def interrupt(share, done):
        if done > len(TABLE) / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        score_files(request("accurate"), on_progress=interrupt)
    with pytest.raises(InputError, match="the model"):
        score_files(request("fast"))
    assert 0 < score_files(request("accurate")).resumed_rows < len(TABLE)
    assert read_table("out.parquet") == emofast.score_frame(TABLE, model="accurate")


def test_evaluate_and_agree(accurate, capsys):
    run("evaluate in.parquet --label ann --model accurate --json")
    assert json.loads(capsys.readouterr().out)["methods"]["accurate"]["accuracy"] == 1
    run("agree in.parquet --model accurate --json")
    assert json.loads(capsys.readouterr().out)["model"]["with_people"] == 1
