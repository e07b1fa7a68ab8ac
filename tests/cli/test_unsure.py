import json
from pathlib import Path

import pyarrow as pa
import pytest

import emofast
from emofast import cli
from emofast.batch import pieces
from emofast.tables import read_table, write_table

TEXTS = read_table(Path(__file__).parents[2] / "examples" / "labelled.csv")["text"].to_pylist()


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pieces, "PIECE_ROWS", 20)


def least_sure(n):
    scores = emofast.score(TEXTS)
    highest = [max(row.values()) for row in scores.select(range(1, 8)).to_pylist()]
    return sorted(range(len(TEXTS)), key=highest.__getitem__)[:n]


def write(name, texts, first_id=0):
    write_table(pa.table({"id": range(first_id, first_id + len(texts)), "text": texts}), Path(name))


@pytest.mark.parametrize("output", ["o.csv", "o.jsonl", "o.json", "o.parquet", "o.xlsx"])
def test_the_least_sure_distinct_rows_come_first(output):
    write("a.csv", [*TEXTS[:30], None, ""])
    write("b.jsonl", TEXTS[30:], 30)
    write("c.parquet", [f"@ann {text}  https://example.org/1" for text in TEXTS] + TEXTS, 100)
    flags = ["--unsure", "12", "-o", output, "--summary", "s.json"]
    assert cli.run(["score", "a.csv", "b.jsonl", "c.parquet", *flags]) == 0
    found = read_table(output)
    assert [int(cell) % 100 for cell in found["id"].to_pylist()] == least_sure(12)
    assert found["emotion"] == emofast.score(found["text"])["emotion"]
    assert json.loads(Path("s.json").read_text())["rows"] == 2 + 3 * len(TEXTS)


@pytest.mark.parametrize(("texts", "n_rows"), [(["So glad", "so  GLAD", "zzqx"], 1), ([None], 0)])
def test_there_may_be_fewer_than_were_asked_for(texts, n_rows, capfd):
    write("a.csv", texts)
    assert cli.run(["score", "a.csv", "--unsure", "1000000"]) == 0
    header, *rows = capfd.readouterr().out.splitlines()
    assert (header[:15], len(rows)) == ("id,text,emotion", n_rows)


def test_passages_are_chosen_as_rows_are():
    write("a.csv", ["\n\n".join(TEXTS)])
    assert cli.run(["score", "a.csv", "--split", "paragraph", "--unsure", "3", "-o", "o.csv"]) == 0
    assert read_table("o.csv")["text"].to_pylist() == [TEXTS[row] for row in least_sure(3)]


@pytest.mark.parametrize("flags", ["-o out/", "-o o.csv --resume"])
def test_one_list_needs_one_run_and_one_file(flags, capsys):
    write("a.csv", TEXTS)
    assert cli.run(["score", "a.csv", "--unsure", "3", *flags.split()]) == 2
    assert "--unsure makes one list" in capsys.readouterr().err


def test_the_threshold_reaches_the_scorer():
    write("a.csv", TEXTS)
    assert cli.run(["score", "a.csv", "--threshold", "0.9", "-o", "o.csv"]) == 0
    expected = emofast.score(TEXTS, threshold=0.9)["emotion"]
    assert read_table("o.csv")["emotion"] == expected != emofast.score(TEXTS)["emotion"]
