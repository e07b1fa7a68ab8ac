import csv
import gzip
import io

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emofast.errors import InputError
from emofast.tables import ReadOptions, formats, read_rows, read_table

CLEAN = 'id,text\n007,"Café, at last"\n1e5,N/A\n12345678901234567890,null\n'
ROWS = {"id": ["007", "1e5", "12345678901234567890"], "text": ["Café, at last", "N/A", "null"]}
SEMICOLONS = "id;text\n007;Café, at last\n1e5;N/A\n12345678901234567890;null\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def read(content, name="a.csv", expect=("text",), block=formats.BLOCK_BYTES, **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(formats, "BLOCK_BYTES", block)
            return read_table(folder / name, ReadOptions(**options), expect=expect).to_pydict()

    return read


SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "cp1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank lines": CLEAN.replace("\n", "\n\n"),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "sep line": "sep=;\r\n" + SEMICOLONS,
    "title": "Reviews, March\n\n\n" + CLEAN,
    "title right above": "Reviews of March\n" + CLEAN,
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "padded gzip": gzip.compress(CLEAN.encode()) + bytes(512),
    "pzstd": b"\x50\x2a\x4d\x18\4" + bytes(7) + pa.compress(CLEAN.encode(), "zstd", True),
    "qualtrics": CLEAN.replace("\n", '\nId,"Why,\nthen?"\n"{""ImportId"":""a""}",{}\n', 1),
    "surveymonkey": CLEAN.replace("\n", "\n,Open-Ended Response\n", 1),
    "title over semicolons": "Reviews, March;\n;\n" + SEMICOLONS,
    "spaced names": CLEAN.replace("id,text", "id , text "),
    "unused columns": CLEAN.replace("\n", ",,\n"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("expect", [("text",), ()])
@pytest.mark.parametrize("kind", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, kind, expect):
    assert read(SAVED[kind], expect=expect) == ROWS


def test_the_first_accent_may_come_late(read):
    content = ("id,text\n" + "1,plain\n" * 1000 + "2,déjà vu – €5\n").encode("cp1252")
    assert read(content, block=512)["text"][-1] == "déjà vu – €5"


def test_a_stray_byte_in_utf8_names_its_line(read):
    with pytest.raises(InputError, match=r'line 5: byte 0xff.*encoding="utf-8:replace"'):
        read(CLEAN.encode() + b"4,\xff\n")


@pytest.mark.parametrize("cells", [b"caf\xc3\n2,caf\xc3\xa9", "Привет, как дела".encode("cp1251")])
def test_what_is_not_cp1252_is_not_garbled_as_such(read, cells):
    with pytest.raises(InputError, match=r'line 2: .*encoding="utf-8:replace"'):
        read(b"id,text\n1," + cells)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["é", "don’t", "€", "NÃO, ações", "“…”", "Größe", "Ich weiß… nicht", "the joke™", "£5", "\xa0"],
)
def test_one_accent_is_enough_to_tell_the_encoding(read, text, encoding):
    assert read(f"id;text\n1;{text}\n".encode(encoding))["text"] == [text]


@given(st.text("\ufeff%£€™é ,1ツ😭\xa0…", min_size=1, max_size=6))
def test_utf8_is_never_taken_for_cp1252(read, text):
    assert read(f"id\ttext\n1\t{text}\n")["text"] == [text]


def test_a_line_longer_than_a_block_is_not_judged_by_half_a_letter(read):
    for start in ("", "x"):
        assert read(f"text\n{start}{'é' * 99}", block=16)["text"] == [start + "é" * 99]


def test_utf16_without_a_mark_needs_its_name(read):
    content = CLEAN.encode("utf-16-le")
    with pytest.raises(InputError, match=r'encoding="utf-16-le"'):
        read(content)
    assert read(content, encoding="utf-16-le") == ROWS


@pytest.mark.parametrize("name", ["text", "review"])
def test_one_column_of_prose_is_one_row_per_line(read, name):
    lines = ["Good, fast", "", "Bad, slow", '"Fine," she said', "a; b\tc", ""]
    assert read("\n".join([name, *lines]) + "\n") == {name: lines}


@pytest.mark.parametrize("end", ["\n", "\r\r\n", "\n\n"])
@pytest.mark.parametrize(
    "lines",
    [
        ["kind,body", "img,a", "text,hello"],
        ["id, type, message", "1, image, so sad", "2, text, hello"],
        ["id, type, message", "1, text, so sad", "2, image, hello"],
        ["name, kind", "bob,text", "ann,image"],
        ["id,type,", "1,text,hello", "2,image,so sad"],
        ["Your answer", "very good", "Text", "fine"],
    ],
)
def test_a_cell_that_says_text_is_no_header(read, lines, end):
    first = next(iter(read(end.join(lines)).values()))
    assert list(filter(None, first)) == [line.split(",")[0] for line in lines[1:]]


def test_a_phrase_right_above_a_plain_header_is_a_title(read):
    assert read("Reviews, March\n" + CLEAN) == ROWS


def test_the_cells_that_mturk_leaves_out_are_empty(read):
    found = read('"HITId","Answer","Approve","Reject"\n"7","text"\n"8","so sad","x",""\n')
    assert list(found.values()) == [["7", "8"], ["text", "so sad"], ["", "x"], ["", ""]]


def test_stray_bytes_are_read_with_the_encoding_that_the_error_names(read):
    content = b"id,text\n1,it\x92s\n" + "2,“café”\n".encode()
    with pytest.raises(InputError, match=r'line 2: .*`encoding="utf-8:replace"`'):
        read(content)
    assert read(content, encoding="utf-8:replace")["text"] == ["it\ufffds", "“café”"]


def test_a_cell_may_be_larger_than_a_block(read):
    cell = 'line "one"\n' * 5000
    content = 'id,text\n1,"' + cell.replace('"', '""') + '"\n2,next\n'
    assert read(content, block=256)["text"] == [cell, "next"]


@pytest.mark.parametrize("block", [16, 1000])
@pytest.mark.parametrize(
    "texts", [['"so sad', "fine", 'a 5" screen'], ['"so sad', "fine", 'five inches: 5"'], ['"Hi"']]
)
def test_quotes_in_a_tsv_are_text(read, texts, block):
    content = "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts)
    assert read(content, "a.tsv", block=block)["text"] == texts


def test_quotes_inside_a_csv_cell_stay(read):
    texts = ['a 5" screen', '"Great" she said', 'x""y']
    assert read("id,text\n" + "".join(f"1,{text}\n" for text in texts))["text"] == texts


@pytest.mark.parametrize("block", [16, 1000])
@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("2,too,many\n3,fine\n", "line 4: the header has 2 cells and this row has 3"),
        ("2\n", "line 4: the header has 2 cells and this row has 1"),
        ('2,"cut o', "line 4: a quote opens and never closes"),
        ('2,"open\n3,he said "hi"\n', "line 4: a quote opens and never closes"),
    ],
)
def test_a_bad_row_is_named_by_its_line(read, rest, message, block):
    with pytest.raises(InputError, match=message):
        read('id,text\n1,"two\nlines"\n' + rest, block=block)


def test_rows_that_are_all_too_wide_do_not_move_the_header(read):
    with pytest.raises(InputError, match="line 2"):
        read("id,body\na,good,fast\nb,bad,slow\nc,so,so\n")


@pytest.mark.parametrize("cell", ["x" * 5000, '"' + "x\n" * 2500 + '"'])
def test_a_row_past_the_limit_is_refused(read, monkeypatch, cell):
    monkeypatch.setattr(formats, "MAX_ROW_BYTES", 1000)
    with pytest.raises(InputError, match="line 2: the row or text is longer than the limit"):
        read(f"id,text\n1,{cell}\n", block=64)


def test_a_header_alone_gives_no_rows(read):
    assert read("id,text") == {"id": [], "text": []}


def test_an_empty_file_is_an_error(read):
    with pytest.raises(InputError, match="is empty"):
        read("\n")


def test_repeated_names_lose_no_column(read):
    assert read("a,a,text\n1,2,x\n") == {"a": ["1"], "a_2": ["2"], "text": ["x"]}


def test_a_file_may_have_no_header(read):
    assert read("hi,1\nho,2\n", header=False) == {"column_1": ["hi", "ho"], "column_2": ["1", "2"]}


cells = st.text('ab ,;"\n\ré😭\ufeff', max_size=8)


@given(
    rows=st.lists(st.tuples(cells, cells, cells), max_size=12),
    block=st.integers(16, 80),
    separator=st.sampled_from(",;"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(read, rows, block, separator, quoting):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([("a", "b", "text"), *rows])
    assert list(zip(*read(file.getvalue(), block=block + 4).values(), strict=True)) == rows


def test_rows_keep_their_line_numbers_and_widths(tmp_path):
    (tmp_path / "a.txt").write_text("A licence, in prose\r\n\r\nglad\tjoy\t1\r\nsad\tsadness\t\r\n")
    expected = [(1, ["A licence, in prose"]), (3, ["glad", "joy", "1"]), (4, ["sad", "sadness"])]
    assert read_rows(tmp_path / "a.txt") == expected
