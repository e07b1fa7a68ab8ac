import datetime as dt
import gzip
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

from emofast.errors import InputError
from emofast.tables import (
    ReadOptions,
    choose_text_column,
    find_column,
    formats,
    read_table,
    to_arrow,
    workbooks,
    write_table,
)


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def workbook(path, **named_rows):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in named_rows.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_text_lines_are_rows_whatever_they_hold(tmp_path):
    (tmp_path / "a.txt").write_bytes(b'one, two\r\n\r\n"three\0\r\n')
    assert read_table(tmp_path / "a.txt")["text"].to_pylist() == ["one, two", "", '"three\0']


def test_documents_are_one_row_each(tmp_path):
    save(tmp_path, {"b/2.txt": "", "1.txt": "one\ntwo\n", "picture.png": "x"})
    table = read_table(tmp_path, ReadOptions("documents"))
    assert table.to_pydict() == {"file": ["1.txt", "b/2.txt"], "text": ["one\ntwo\n", ""]}


def test_json_values_stay_as_written_and_keys_may_come_late(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "BLOCK_BYTES", 16)
    lines = '{"text": 1e5, "id": 12345678901234567890}\n\n{}\n{"late": {"a": [1.50, true]}}\n'
    save(tmp_path, {"a.jsonl": lines})
    assert read_table(tmp_path / "a.jsonl").to_pydict() == {
        "text": ["1e5", None, None],
        "id": ["12345678901234567890", None, None],
        "late": [None, None, '{"a": [1.50, true]}'],
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [('{"text": "cut', "breaks"), ("[1]", "an array"), ('{"a":' + "[" * 10**5, "nested deeper")],
    ids=["cut", "array", "deep"],
)
def test_bad_json_is_named_by_its_line(tmp_path, line, cause):
    save(tmp_path, {"a.jsonl": '{"text": "' + "[" * 500 + '"}\n' + line})
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read_table(tmp_path / "a.jsonl")


@pytest.mark.parametrize("name", ["a.csv.gz", "a.jsonl.zst", "a.parquet", "a.arrow", "a.xlsx"])
def test_a_cut_off_file_is_named(tmp_path, name):
    path = tmp_path / name
    write_table(pa.table({"text": [f"row {number}" for number in range(500)]}), path)
    path.write_bytes(path.read_bytes()[:-6])
    with pytest.raises(InputError, match=f"{name} is cut off"):
        read_table(path)


def test_files_unite_by_name_in_sorted_order_with_their_hive_keys(tmp_path):
    files = {"y=2%2F3/b.csv": "Text,stars\nb,5\n", "y=1/a.csv": "id,text\n1,a\n"}
    save(tmp_path, files | {"_SUCCESS": "", ".hidden.csv": "x", "_tmp/c.csv": "x", "README.md": ""})
    expected = {"id": ["1", None], "text": ["a", "b"], "y": ["1", "2/3"], "stars": [None, "5"]}
    assert read_table(tmp_path).to_pydict() == expected
    assert read_table(f"{tmp_path}/**/*.csv").to_pydict() == expected


def test_types_that_differ_between_files_widen(tmp_path):
    pq.write_table(pa.table({"n": pa.array([1], pa.int8()), "id": [7]}), tmp_path / "a.parquet")
    pq.write_table(pa.table({"n": [2**40], "id": ["007"]}), tmp_path / "b.parquet")
    assert read_table(tmp_path).to_pydict() == {"n": [1, 2**40], "id": ["7", "007"]}


def test_a_value_that_the_wider_type_would_round_is_refused(tmp_path):
    pq.write_table(pa.table({"id": [2**60 + 1]}), tmp_path / "a.parquet")
    pq.write_table(pa.table({"id": [0.5]}), tmp_path / "b.parquet")
    with pytest.raises(InputError, match='"id" differs in type between the files'):
        read_table(tmp_path)


def test_a_file_from_polars_is_rewritten_in_pieces_without_growing(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "BLOCK_BYTES", 5000)
    frame = pl.DataFrame({"text": [f"the text of row {number}" for number in range(2000)]})
    frame = frame.with_columns(
        kind=pl.lit("a", pl.Categorical),
        nested=pl.struct(pl.concat_list("text"), raw=pl.col("text").cast(pl.Binary)),
    )
    frame.write_ipc(tmp_path / "a.arrow")
    for name in ("b.arrow", "b.parquet"):
        write_table(read_table(tmp_path / "a.arrow"), tmp_path / name)
        assert (tmp_path / name).stat().st_size < 2 * (tmp_path / "a.arrow").stat().st_size
        assert read_table(tmp_path / name).to_pylist() == frame.to_dicts()


@pytest.mark.parametrize(
    ("name", "message"),
    [("none.csv", "does not exist"), ("*.tsv", "no file"), ("a.dat", "`format=`")],
)
def test_an_input_that_cannot_be_found_or_told_is_named(tmp_path, name, message):
    save(tmp_path, {"a.dat": "text\n"})
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name)


def test_several_gzip_members_are_one_file(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"a\n") + gzip.compress(b"b\n"))
    assert read_table(tmp_path / "a.txt.gz")["text"].to_pylist() == ["a", "b"]


def test_the_sheet_with_the_text_is_read_below_its_title(tmp_path):
    day = dt.date(2024, 3, 1)
    rows = [["Reviews"], [], ["id", " Text ", "n", "day"], ["007", "hi", 5, day], [8, 3, None, day]]
    path = workbook(tmp_path / "a.xlsx", About=[["made in March"]], Data=rows)
    expected = {"id": ["007", "8"], "Text": ["hi", "3"], "n": [5, None], "day": [day, day]}
    assert read_table(path, expect=["text"]).to_pydict() == expected
    assert read_table(path, ReadOptions(sheet="about")).column_names == ["made in March"]
    with pytest.raises(InputError, match="Its sheets are About, Data"):
        read_table(path, ReadOptions(sheet="x"))


def test_error_cells_keep_their_text(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Data=[["text", "n"], ["#NAME?", 1], ["hi", "#N/A"]])
    assert read_table(path).to_pydict() == {"text": ["#NAME?", "hi"], "n": ["1", "#N/A"]}


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 10**5)
    path = workbook(tmp_path / "a.xlsx", Data=[["text"]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", " " * 10**6)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_table(path)


def test_a_stray_cell_in_the_far_corner_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "stray"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="spans more than"):
        read_table(tmp_path / "a.xlsx")


def test_a_far_cell_is_seen_whatever_the_order_of_its_attributes(tmp_path):
    with (
        zipfile.ZipFile(workbook(tmp_path / "a.xlsx", Data=[["text"], [5]])) as plain,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as far,
    ):
        for name in plain.namelist():
            far.writestr(name, plain.read(name).replace(b'r="A2" t="n"', b't="n" r="XFD4000"'))
    with pytest.raises(InputError, match="spans more than"):
        read_table(tmp_path / "b.xlsx")


def test_a_stray_cell_far_below_is_one_more_row(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"], book.active["AV100000"] = "text", "hi", "stray"
    book.save(tmp_path / "a.xlsx")
    table = read_table(tmp_path / "a.xlsx", notes=(notes := []))
    assert (table[0].to_pylist(), table[47].to_pylist()) == (["hi", "", ""], ["", "", "stray"])
    assert "99,997 empty rows" in notes[0]


@pytest.mark.parametrize("last", ["plain", "=) a formula without a value"])
def test_the_empty_rows_of_a_sheet_stay_rows(tmp_path, last):
    path = workbook(tmp_path / "a.xlsx", Data=[["text"], ["hi"], [], [], [], [last]])
    assert read_table(path)["text"].to_pylist() == ["hi", "", "", "", last]


@pytest.mark.parametrize("text", ["plain", "=) so glad"])
def test_a_formula_without_a_value_is_its_text_and_a_duration_keeps_its_sign(tmp_path, text):
    row = [text, dt.timedelta(hours=-6), dt.date(2024, 3, 1), 5]
    path = workbook(tmp_path / "a.xlsx", Data=[["text", "late", "day", "n"], row])
    assert list(read_table(path).to_pylist()[0].values()) == [text, "-6:00:00", *row[2:]]


def test_xls_ods_zip_and_file_urls_are_read(tmp_path):
    frame = pd.DataFrame({"id": ["007"], "text": ["café"]})
    frame.to_excel(tmp_path / "a.ods", index=False)
    frame.to_csv(tmp_path / "my file.csv", index=False)
    sheet = (book := xlwt.Workbook()).add_sheet("Data")
    for column, name in enumerate(frame):
        sheet.write(0, column, name)
        sheet.write(1, column, frame[name][0])
    book.save(tmp_path / "a.xls")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("d/a.csv", "__MACOSX/d/._a.csv", "README.txt"):
            archive.write(tmp_path / "my file.csv", name)
    for path in (*tmp_path.glob("a.*"), (tmp_path / "my file.csv").as_uri()):
        assert read_table(path).to_pydict() == frame.to_dict("list")
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("b.csv", "text")
    with pytest.raises(InputError, match="holds 2 tables"):
        read_table(tmp_path / "a.zip")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.srt",
            "1\r\n00:00:01,000 --> 00:00:02,500\r\n{\\an8}<i>You & I</i>\r\n<3\r\n\r\n"
            "2\r\n01:00:00,100 --> 01:00:01,000\r\nIt is\r\n1984\r\n",
        ),
        (
            "a.vtt",
            "WEBVTT\n\nintro\n00:01.000 --> 00:02.500 align:start\n<v Bob>You &amp; I\n&lt;3\n\n"
            "NOTE a remark\non two lines\n\nsecond cue\n01:00:00.100 --> 01:00:01.000\nIt is\n1984",
        ),
    ],
)
def test_subtitles_are_a_row_per_cue(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_table(tmp_path / name).to_pydict() == {
        "begins": [1, 3600.1],
        "ends": [2.5, 3601],
        "text": ["You & I <3", "It is 1984"],
    }


def test_a_column_is_found_in_any_case_and_spacing():
    assert find_column(["id", " Review_Text "], "review text") == " Review_Text "
    with pytest.raises(InputError, match=r'no column "txt". Its columns are id, body\.'):
        find_column(["id", "body"], "txt")


def test_the_text_is_the_only_column_of_prose():
    columns = {"who": ["Ann Lee"], "when": ["2024-03-01 10:00"], "body": ["It was very good"]}
    assert choose_text_column(pa.table(columns)) == "body"
    assert choose_text_column(pa.table(columns | {"TEXT": ["x"]})) == "TEXT"
    with pytest.raises(InputError, match=r"who, when, body, title. Choose one with `text=`"):
        choose_text_column(pa.table(columns | {"title": ["A fine thing"]}))


def test_frames_become_tables():
    frame = pd.DataFrame({"mixed": [1, "a", None], 0: [1.0, None, 3.0]}, index=[5, 6, 7])
    assert to_arrow(frame).to_pydict() == {"mixed": ["1", "a", None], "0": [1.0, None, 3.0]}
    assert to_arrow(pl.DataFrame({"a": ["x"]})).to_pydict() == {"a": ["x"]}
