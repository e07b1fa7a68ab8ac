"""Tables and exports of ratings, and columns of dates."""

import json
from functools import partial

import polars as pl

from emofast.agreement import analyze, consensus, read_ratings
from emofast.findings.dates import DateReader

TABLES = [
    b'item,rater,label,valence\n1,ann,joy,5\n1,bob,"joy, fear",4\n2,ann,fear,NA\n2,bob,-,1\n',
    b"clip,ann,bob\na,joy,Joy\nb,fear,+\n",
    b"rater,t1,t2,t3\nann,joy,fear,joy\nbob,joy,fear,joy\n",
    b"HITId,WorkerId,AssignmentId,AssignmentStatus,Input.text,Answer.taskAnswers\n"
    b'1,ann,a,Submitted,hi,"[{""mood"":{""Joy"":true}}]"\n1,bob,b,Rejected,hi,[{}]\n',
    b"HITId,WorkerId,AssignmentId,Answer.mood.Joy,Answer.mood.Fear\n1,a,1,true,false\n1,b,2,,true\n",
    b'id,annotator,annotation_id,text,mood\n1,a,1,hi,"{""choices"":[""Joy""]}"\n1,b,2,hi,Joy\n',
]
RECORDS = [
    b'{"id":1,"data":{"text":"hi"},"annotations":[{"completed_by":1,"was_cancelled":false,"result":'
    b'[{"from_name":"mood","type":"choices","value":{"choices":["Joy"]}}]},{"completed_by":'
    b'{"email":"b"},"result":[{"from_name":"valence","type":"rating","value":{"rating":3}}]}]}\n',
    b'{"text":"hi","_input_hash":1,"_task_hash":1,"_annotator_id":"a","answer":"accept",'
    b'"accept":["Joy"]}\n{"text":"hi","_input_hash":1,"_task_hash":1,"_session_id":"b",'
    b'"answer":"reject","label":"Joy","accept":[]}\n',
]
IEMOCAP = (
    b"[6.2 - 8.2]\tSes01F_impro01_F000\tneu\t[2.5, 2.5, 2.5]\nC-E2:\tNeutral;\t()\n"
    b"C-F1:\tAnger; Other;\t(x)\nA-E3:\tval 3; act 2; dom  2;\t()\n"
)
DATES = [
    b"2024-01-31T10:00:00+02:00\n2024-02-01 3 PM\n\nn/a",
    b"01/02/2024\n13/02/24 4:05 p.m.\n1.2.2024",
    b"Wed Oct 10 20:19:24 +0000 2018\nMarch 3rd, 2021\n3 Mar 2021 10:00 GMT-7",
    b"1700000000\n45000.5\n20240131\n2024",
]


def ratings(name, data, folder, **options):
    (path := folder / name).write_bytes(data)
    found = read_ratings(path, **options)
    consensus(found)
    json.dumps(analyze(found).to_dict(), allow_nan=False)


def dates(data, folder):
    cells = pl.Series(data.decode(errors="ignore").split("\n"))
    reader = DateReader("day")
    moments = reader.read(cells)
    assert len(moments[reader.finish()[0]]) == len(cells)


CASES = {
    partial(ratings, "ratings.csv"): TABLES,
    partial(ratings, "ratings.csv", holds="counts"): [b"item,joy,fear\na,3,0\nb,1,2\n"],
    partial(ratings, "ratings.csv", holds="valence"): [b"item,ann,self\na,3,1\nb,1.5,2\nc,,4\n"],
    partial(ratings, "ratings.jsonl"): RECORDS,
    partial(ratings, "Ses01F_impro01.txt"): [IEMOCAP],
    dates: DATES,
}
