import json
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pytest

import emofast
from emofast import cli
from emofast.batch import pieces
from emofast.batch.request import Request
from emofast.batch.run import score_files
from emofast.tables import formats, read_table, write_table

TEXTS = ["Café! So glad.\n\nThen it died. I wept.", None, "", "I am furious. Go away!"] * 3
TABLE = pa.table({"id": range(len(TEXTS)), "text": TEXTS})
PLACES = ["row", "start", "end"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pieces, "PIECE_ROWS", 3)


def score(line):
    assert cli.run(["score", *line.split()]) == 0


@pytest.mark.parametrize("split", ["sentence", "paragraph"])
def test_files_give_what_a_frame_gives_and_rows_run_on(split):
    write_table(TABLE[:5], "in/a.parquet")
    write_table(TABLE[5:], "in/b.arrow")
    score(f"in -o out.parquet --split {split}")
    assert read_table("out.parquet") == emofast.score_frame(TABLE, split=split)
    score(f"in -o out/ --split {split}")
    assert read_table("out/b.arrow") == emofast.score_frame(TABLE[5:], split=split)


@pytest.mark.parametrize("flags", ["", "--keep id,text"])
def test_a_json_record_repeats_around_its_passages(flags):
    Path("a.jsonl").write_text('{"id": 1e5, "text": "So glad. So sad."}')
    score(f"a.jsonl -o out.jsonl --split sentence {flags}")
    assert [line[:45] for line in Path("out.jsonl").read_text().splitlines()] == [
        '{"id": 1e5, "text": "So glad.", "row": 0, "st',
        '{"id": 1e5, "text": "So sad.", "row": 0, "sta',
    ]


def test_the_passages_of_a_nested_field_get_a_column():
    Path("a.json").write_text('[{"post": {"body": "So glad. So sad."}}]')
    score("a.json -o out.json --split sentence --text post.body")
    rows = json.loads(Path("out.json").read_text())
    assert [row["post.body"] for row in rows] == ["So glad.", "So sad."]


@pytest.mark.parametrize("block", [16, 100, 10_000])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_text_file_is_one_running_text_however_it_is_read(monkeypatch, block, end):
    monkeypatch.setattr(formats, "BLOCK_BYTES", block)
    book = (
        "\n" * 40
        + "I was not\nhappy in the café. It rained.\n\n\nThen joy came!\n \n" * 9
        + "\n" * 40
    )
    for name in ("a.txt", "b.txt"):
        Path(name).write_bytes(book.replace("\n", end).encode())
    score("a.txt b.txt -o out.parquet --split sentence")
    expected = emofast.score_frame(pa.table({"text": [book, book]}), split="sentence")
    assert read_table("out.parquet") == expected


def test_a_broken_run_resumes_with_its_row_numbers():
    def interrupt(share, rows):
        if rows > 14:
            raise KeyboardInterrupt

    write_table(TABLE[:5], "in/a.parquet")
    write_table(TABLE[5:], "in/b.parquet")
    request = Request(("in",), Path("out.parquet"), split="sentence")
    with pytest.raises(KeyboardInterrupt):
        score_files(request, on_progress=interrupt)
    assert score_files(replace(request, resume=True)).resumed_rows > 14
    assert read_table("out.parquet") == emofast.score_frame(TABLE, split="sentence")


@pytest.mark.parametrize(("name", "content", "rows"), [("a.csv", "id,text\n", 0), ("a.txt", "", 1)])
def test_an_empty_text_keeps_its_row_and_no_text_gives_none(name, content, rows):
    Path(name).write_text(content)
    score(f"{name} -o out.csv --split sentence")
    assert len(read_table("out.csv").select(PLACES)) == rows


def test_an_unknown_unit_is_wrong_use(capsys):
    assert cli.run(["score", "--say", "hi", "--split", "word"]) == 2
    assert "sentence" in capsys.readouterr().err
