import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import emofast
from emofast import cli
from emofast.batch import pieces
from emofast.tables import formats, read_table, write_table, xlsx

MESSAGES = Path(__file__).parents[2] / "examples" / "messages.csv"
COMMAND = [sys.executable, "-c", "from emofast.cli import main; main()", "score"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pieces, "PIECE_ROWS", 5)
    shutil.copy(MESSAGES, "in.csv")


@pytest.fixture
def score(capsys):
    def score(line, *more, status=0):
        assert cli.run(["score", *line.split(), *more]) == status, capsys.readouterr().err
        return capsys.readouterr()

    return score


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def files():
    return sorted(str(path) for path in Path().rglob("*"))


@pytest.mark.parametrize(
    "output", ["csv", "tsv.gz", "jsonl.zst", "json", "parquet", "arrow", "xlsx"]
)
@pytest.mark.parametrize("format", ["csv.zst", "tsv", "jsonl", "json", "parquet", "arrow", "xlsx"])
def test_every_format_gives_the_rows_and_the_scores_of_the_library(score, format, output):
    table = read_table("in.csv")
    write_table(table, f"a.{format}")
    score(f"a.{format} -o out.{output}")
    found, scores = read_table(f"out.{output}"), emofast.score(table["text"])
    assert found.column_names == table.column_names + scores.column_names
    assert found.select(["id", "text"]).equals(table)
    np.testing.assert_allclose(found["joy"].cast(pa.float32()), scores["joy"], 0, 6e-7)
    assert files() == [f"a.{format}", "in.csv", f"out.{output}"]


def test_a_pipe_gets_csv_and_the_summary_counts_it(score):
    printed = score("in.csv --summary summary.json")
    summary = json.loads(Path("summary.json").read_text())
    labels = Counter(row["emotion"] for row in rows_of(printed.out) if row["emotion"])
    assert +Counter(summary["emotions"]) == labels
    assert (summary["rows"], summary["resumed_rows"], summary["rejected_rows"]) == (12, 0, 0)
    assert printed.err.startswith("Scored 12 rows.")
    assert "nothing to go on" in printed.err


def test_the_number_of_threads_changes_nothing(score):
    assert score("in.csv --jobs 1").out == score("in.csv --jobs 4").out


def test_say_scores_its_text(score):
    (row,) = rows_of(score("--say", "I am so happy, truly").out)
    assert row["emotion"] == emofast.score("I am so happy, truly")["emotion"][0].as_py()


def test_a_terminal_gets_a_table_in_which_text_stays_text(score, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "200")
    assert r"[bold]hi\x1b[31m" in score("--say", "[bold]hi\x1b[31m").out


def test_keep_prefix_and_explain(score):
    rows = rows_of(score("in.csv --keep ID --prefix x_ --explain").out)
    assert list(rows[0])[:2] == ["id", "x_emotion"]
    assert {"word", "weight"} == set(json.loads(rows[0]["x_evidence"])[0])


def test_a_column_called_emotion_is_kept(score):
    Path("a.csv").write_text("Emotion,text\nmine,so happy\n")
    (row,) = rows_of(score("a.csv").out)
    assert list(row)[:4] == ["Emotion", "text", "emofast_emotion", "emofast_anger"]
    assert row["Emotion"] == "mine"


@pytest.mark.parametrize("output", ["out.csv", "out.parquet", "out.arrow", "out.xlsx"])
def test_a_header_alone_gives_a_header_alone(score, output):
    Path("a.csv").write_text("id,text\n")
    score(f"a.csv -o {output}")
    assert read_table(output).shape == (0, 14)


def test_formulas_are_guarded_and_counted_unless_verbatim(score):
    Path("a.csv").write_text("id,text\n=A1,=SUM(A1)\n-5,=)\n")
    printed = score("a.csv")
    assert [row["text"] for row in rows_of(printed.out)] == ["'=SUM(A1)", "=)"]
    assert "before 2 cells" in printed.err
    assert rows_of(score("a.csv --verbatim").out)[0]["text"] == "=SUM(A1)"


def test_json_lines_are_extended_and_not_rewritten(score, monkeypatch):
    monkeypatch.setattr(formats, "BLOCK_BYTES", 16)
    lines = ['{"id":12345678901234567890,"text":1.50}', "{}", '{"text":"\\ud83d", "joy":[1e5]}']
    Path("a.jsonl").write_text("\n".join(lines))
    written = score("a.jsonl --output-format jsonl").out.splitlines()
    assert all(new.startswith(old[:-1]) for old, new in zip(lines, written, strict=True))
    assert all("emofast_joy" in json.loads(line) for line in written)
    kept = score("a.jsonl --output-format jsonl --keep id").out
    assert kept.startswith('{"id": 12345678901234567890, "emofast_emotion"')
    assert [row["joy"] for row in rows_of(score("a.jsonl").out)] == ["", "", "[1e5]"]


def test_a_kept_key_is_found_however_each_file_spells_it(score):
    Path("a.jsonl").write_text('{"ID": 1, "text": "glad"}')
    Path("b.jsonl").write_text('{"id": 2, "text": "sad"}')
    lines = score("a.jsonl b.jsonl --keep id --output-format jsonl").out.splitlines()
    assert [line.split(",")[0] for line in lines] == ['{"ID": 1', '{"id": 2']


def test_a_bad_row_stops_the_run_and_spares_the_earlier_output(score):
    Path("a.csv").write_text("id,text\n1,fine\n2,too,many\n")
    Path("out.csv").write_text("earlier")
    message = score("a.csv -o out.csv", status=2).err
    assert message.startswith("a.csv, line 3:")
    assert "--rejects" in message
    assert Path("out.csv").read_text() == "earlier"
    assert files() == ["a.csv", "in.csv", "out.csv"]


def test_rejects_sets_bad_rows_aside(score):
    Path("a.csv").write_text('id,text\n1,fine\n2,too,many\n3,good\n4,"cut')
    printed = score("a.csv --rejects bad.csv --summary s.json")
    assert [row["id"] for row in rows_of(printed.out)] == ["1", "3"]
    rejected = [(row["line"], row["content"]) for row in rows_of(Path("bad.csv").read_text())]
    assert rejected == [("3", "2,too,many"), ("5", '4,"cut')]
    assert json.loads(Path("s.json").read_text())["rejected_rows"] == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("in.csv -o ./in.csv", "both input and output"),
        ("in.csv --summary in.csv", "both input and output"),
        ("in.csv -o ./", "would replace an input"),
        (". -o ./", "both input and output"),
        ("in.csv -o a.csv --rejects a.csv", "given twice"),
        ("in.csv --text txt", 'in.csv has no column "txt". Its columns are id, text.'),
        ("in.csv --keep id,nope", "--keep"),
        ("in.csv -o out.doc", "--output-format"),
        ("in.csv --resume", "-o FILE"),
        ("in.csv --encoding nope", "no encoding"),
        ("in.csv --jobs many", "--jobs"),
        ("", "--say"),
    ],
)
def test_wrong_use_gets_one_line_and_changes_nothing(score, line, message):
    printed = score(line, status=2)
    assert message in printed.err
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert files() == ["in.csv"]
    assert Path("in.csv").read_bytes() == MESSAGES.read_bytes()


def test_more_rows_than_a_sheet_holds_is_an_error(score, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_SHEET_ROWS", 11)
    assert "a sheet holds" in score("in.csv -o out.xlsx", status=2).err
    assert files() == ["in.csv"]


def test_scores_have_six_decimals_and_no_exponent(score):
    for format in ("csv", "jsonl"):
        numbers = re.findall(
            r"\d\.[\de-]+", score(f"in.csv --keep id --output-format {format}").out
        )
        assert {len(number) for number in numbers} == {8}
        assert "e" not in "".join(numbers)


@pytest.mark.parametrize("content", ["id,text\n", "id,text\n1,glad\n" * 4])
def test_a_json_output_is_one_array(score, content):
    Path("a.csv").write_text(content)
    score("a.csv -o out.json")
    ids = [row["id"] for row in json.loads(Path("out.json").read_text())]
    assert ids == [row["id"] for row in rows_of(content)]


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_a_nested_field_is_scored_and_its_object_never(score, name):
    row = {"id": 1, "data": {"lang": "en", "text": "so happy with this lovely day"}}
    write_table(pa.Table.from_pylist([row]), name)
    found = json.loads(score(f"{name} --text data.text --output-format jsonl").out)
    assert list(found.items())[:3] == [*row.items(), ("emotion", "joy")]
    assert list(rows_of(score(f"{name} --text data.text").out)[0])[:3] == ["id", "data", "emotion"]
    kept = score(f"{name} --text data.text --keep data.lang --output-format jsonl").out
    assert kept.startswith('{"data.lang": "en", "emotion"')
    assert "objects or lists" in score(f"{name} --text data", status=2).err
    assert "--text" in score(name, status=2).err


@pytest.mark.parametrize("late", ['"joy": 5', '"text": "glad"'])
def test_a_late_key_gives_a_file_what_it_gives_a_pipe(score, monkeypatch, late):
    monkeypatch.setattr(formats, "BLOCK_BYTES", 64)
    Path("a.jsonl").write_text('{"body": "so very sad"}\n' * 50 + f"{{{late}}}\n")
    for format in ("csv", "jsonl"):
        score(f"a.jsonl -o out.{format}")
        assert Path(f"out.{format}").read_text() == score(f"a.jsonl --output-format {format}").out
    assert files() == ["a.jsonl", "in.csv", "out.csv", "out.jsonl"]


def test_a_late_list_among_the_texts_is_refused(score, monkeypatch):
    monkeypatch.setattr(formats, "BLOCK_BYTES", 64)
    Path("a.jsonl").write_text('{"text": "[glad]"}\n' * 50 + '{"text": ["sad"]}\n')
    assert "objects or lists" in score("a.jsonl -o out.csv", status=2).err


def test_the_columns_of_pandas_to_json_are_not_scored_as_one_row(score):
    Path("a.json").write_text('{"id":{"0":1,"1":2},"text":{"0":"so glad","1":"so sad"}}')
    assert "objects or lists" in score("a.json", status=2).err


@pytest.mark.parametrize(
    "content",
    [
        "I love this\nI hate this\nso sad\n",
        "so sad\nI hate this\n",
        "Great\nAwful\nI hate this\n",
        "1,Great\n2,I hate all this\n",
    ],
)
def test_a_first_row_that_may_be_a_text_is_not_lost(score, content):
    Path("a.csv").write_text(content)
    message = score("a.csv", status=2).err
    assert "--no-header" in message
    assert "--text" in message
    assert len(rows_of(score("a.csv --no-header").out)) == content.count("\n")


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("id,product,review\n1,Steel water bottle with a straw,Great\n", "review"),
        ("Timestamp,How was your stay?\n2024-03-01,It was very good\n", "How was your stay?"),
        ("Customer feedback\nfine\n", "Customer feedback"),
        ("id,thing,verdict\n1,Steel water bottle with a straw,love it\n", None),
    ],
)
def test_the_column_that_was_chosen_is_named(score, content, column):
    Path("a.csv").write_text(content)
    message = score("a.csv", status=0 if column else 2).err
    assert (f'in the column "{column}"' if column else "--text") in message


def test_a_long_name_is_listed_whole(score):
    Path("a.csv").write_text(f"id,{'why ' * 20}?\n1,2\n")
    assert f"{'why ' * 20}?" in score("a.csv --text x", status=2).err


def test_a_wrapped_book_is_not_scored_by_fragments(score):
    prose = " ".join(read_table("in.csv")["text"].to_pylist())
    Path("book.txt").write_text(textwrap.fill(prose, 60))
    message = score("book.txt", status=2).err
    assert "--split" in message
    assert "--input-format txt" in message
    assert len(rows_of(score("book.txt --input-format txt").out)) == len(textwrap.wrap(prose, 60))


def test_files_that_a_folder_skips_are_counted(score):
    for name in ("_b.csv", "c.csv.xz", "d.zip", "_SUCCESS", ".DS_Store"):
        Path(name).touch()
    assert "Skipped 3 files, by name or extension: _b.csv, c.csv.xz, d.zip" in score(".").err


def test_nothing_but_bad_rows_is_an_error(score):
    Path("a.csv").write_text("id,text\n1,too,many\n")
    assert "a.csv, line 2" in score("a.csv -o out.csv --rejects bad.csv", status=2).err
    assert files() == ["a.csv", "in.csv"]


def test_formats_that_are_only_read_are_mirrored_in_others(score):
    Path("d").mkdir()
    Path("d/film.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nso glad\n")
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write("in.csv")
    score("d a.zip -o out/")
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.csv", "film.csv"]


def test_a_file_without_the_text_column_is_named(score):
    Path("other.csv").write_text("id,stars\n1,5\n")
    assert score(".", status=2).err.startswith('other.csv has no column "text"')


def test_a_folder_is_mirrored_in_its_formats(score):
    table = read_table("in.csv")
    for name in ("year=2024/a.parquet", "year=2025/b.parquet", "c.csv.gz"):
        write_table(table, f"data/{name}")
    score("data -o out/")
    Path("out/c.csv.gz").rename("c.csv.gz")
    assert read_table("c.csv.gz").shape == (12, 14)
    assert pq.read_table("out")["year"].to_pylist() == [2024] * 12 + [2025] * 12


@pytest.mark.parametrize("format", ["csv.gz", "jsonl", "parquet", "arrow"])
def test_standard_input_to_standard_output(format):
    write_table(read_table("in.csv"), f"a.{format}")
    flags = ["-", "--input-format", format, "--output-format", format]
    piped = Path(f"a.{format}").read_bytes()
    done = subprocess.run([*COMMAND, *flags], input=piped, capture_output=True, check=True)
    Path(f"out.{format}").write_bytes(done.stdout)
    assert read_table(f"out.{format}").shape == (12, 14)


def test_sentences_piped_in_are_rows_and_no_header():
    piped = "I am happy, truly\nso sad\n"
    done = subprocess.run([*COMMAND, "-"], input=piped, capture_output=True, check=True, text=True)
    assert [row["text"] for row in rows_of(done.stdout)] == piped.splitlines()


def test_output_that_the_shell_appends_to_the_input_is_refused():
    with open("in.csv", "ab") as file:
        assert subprocess.run([*COMMAND, "in.csv"], stdout=file).returncode == 2
    assert Path("in.csv").read_bytes() == MESSAGES.read_bytes()


def test_a_closed_pipe_ends_quietly():
    Path("a.txt").write_text("so happy\n" * 200_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "a.txt"], **pipes) as process:
        assert process.stdout.readline().startswith(b"text,emotion")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("arguments", [["score", "in.csv", "-o", "out.csv"], ["info"]])
def test_a_closed_pipe_on_both_streams_is_no_failure(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([*COMMAND[:-1], *arguments], stdout=writer, stderr=writer).returncode == 0
    os.close(writer)


def test_the_report_is_split_by_a_column(score):
    Path("a.csv").write_text("shop,text\n<script>,so happy\nnorth,so furious\n")
    assert "evidence" not in score("a.csv --report r.html --by shop").out
    page = Path("r.html").read_text()
    assert all(word in page for word in ("north", "furious", "&lt;script&gt;"))
    assert "<script>" not in page
