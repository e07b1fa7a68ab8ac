"""Table files: delimited text, JSON, lines and subtitles, in any encoding and compression."""

import csv
import gzip
import io
import json
from functools import partial
from unittest import mock

from emofast.tables import formats, read_rows, read_table
from emofast.tables.stringify import as_text
from emofast.tables.writing import Writer

SMALL_BLOCK_BYTES = 64  # so that short inputs have rows that straddle blocks

DELIMITED = [
    b'id,text\n1,"so ""happy"",\nreally"\n2,sad\n',
    b"sep=;\r\nA title;;\r\n\r\nid;text;day\r\n1;caf\xe9 \x85;3\r\n",
    b'\xef\xbb\xbfid\ttext\n1\t"a lone quote\n2\t=SUM(A1)\n',
    b'StartDate,text\nStart Date,How?\n"{""ImportId"":1}",x\n1,fine\n',
    b'"text","Approve","Reject"\r\r\n"good"\r\r\n',
    "id,text\n1,déjà vu\n".encode("utf-16"),
    gzip.compress(b"text\nhello, you\n\nbye\n", mtime=0),
]
JSON = [
    b'{"id":1,"text":"a\\u00e9\\ud83d"}\n{"id":1e5,"post":{"body":"b"},"x":[NaN,null,true]}\n',
    b'[{"text":"a\\n"},\n "b", {"Text":3}]',
    b'{"data":{"hits":[{"text":"a","post":{"body":["\\/"]}}]},"next":null,"title":"a b"}',
]
SUBTITLES = [
    b"1\n00:00:01,000 --> 00:00:02,500\n<i>Hi</i> &amp;\n{\\an8}bye\n\n"
    b"2\n00:00:03,000 --> 00:00:04,000\n7\n",
    b"WEBVTT\n\nNOTE x\n\nname\n00:01.000 --> 00:02.000 line:0\n<v Ann>Hi<00:01.500>\n",
]


def cells_of(table):
    columns = (as_text(column).to_pylist() for column in table.columns)
    return [[cell or "" for cell in row] for row in zip(*columns, strict=True)]


def read(extension, data, folder):
    """What was read must be valid, and Python's parsers must find it again once it is written."""
    (path := folder / f"input.{extension}").write_bytes(data)
    block_bytes = SMALL_BLOCK_BYTES if len(data) % 2 else formats.BLOCK_BYTES
    with mock.patch.object(formats, "BLOCK_BYTES", block_bytes):
        table = read_table(path, expect=["text", "post.body"])
    table.validate(full=True)
    written = Writer("csv", verbatim=True).lines(table)[0].to_pybytes().decode()
    rows = csv.reader(io.StringIO(written, newline=""), strict=True)
    assert [row or [""] for row in rows] == cells_of(table)
    written = Writer("jsonl").lines(table)[0].to_pybytes()
    assert list(map(json.loads, written.splitlines())) == table.to_pylist()


def read_without_header(data, folder):
    (path := folder / "input.txt").write_bytes(data)
    read_rows(path)


def read_pythons_csv(data, folder):
    """Any cells that Python's writer has written come back as they were."""
    rows = [[*row.split("\x01"), "", ""][:2] for row in data.decode(errors="ignore").split("\x02")]
    rows = [[str(number), *row] for number, row in enumerate(rows)]
    with (path := folder / "input.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([["id", "text", "note"], *rows])
    with mock.patch.object(formats, "BLOCK_BYTES", SMALL_BLOCK_BYTES):
        assert cells_of(read_table(path, expect=["text"])) == rows


CASES = {
    **{partial(read, extension): DELIMITED for extension in ("csv", "tsv", "txt")},
    **{partial(read, extension): JSON for extension in ("json", "jsonl")},
    **{partial(read, extension): SUBTITLES for extension in ("srt", "vtt")},
    read_without_header: DELIMITED,
    read_pythons_csv: [b'so "happy",\r\nreally\x01a;b\x02\n\ntext\x01\t'],
}
