import json
import pickle
import sys
from dataclasses import replace
from pathlib import Path

import boto3
import dask.dataframe as dd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from moto.server import ThreadedMotoServer

import emofast
from emofast import cli
from emofast.batch.cluster.scoring import without_parents
from emofast.batch.jobs import Piece, Position
from emofast.batch.request import Request
from emofast.batch.run import score_files
from emofast.findings.breakdown import Question
from emofast.tables import read_table, write_table
from emofast.tables.chunks import Chunk


@pytest.fixture
def scored(table):
    """What in/a.parquet, of ten row groups, and in/b.parquet, of one, should give."""
    Path("in").mkdir()
    pq.write_table(table[:2500], "in/a.parquet", row_group_size=250)
    pq.write_table(table[2500:], "in/b.parquet")
    return emofast.score_frame(table)


@pytest.fixture
def job(on_cluster):
    return Request(("in",), Path("out"), mirror=True, scheduler=on_cluster[1])


@pytest.fixture(scope="module")
def endpoint(client):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def bucket(endpoint, monkeypatch, scored, tmp_path):
    """The bucket s3://NAME, with the inputs below in/."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    store = boto3.resource("s3", endpoint_url=endpoint, region_name="us-east-1")
    bucket = store.create_bucket(Bucket=tmp_path.name.replace("_", "-"))
    for path in Path("in").iterdir():
        bucket.upload_file(str(path), path.as_posix())
    return bucket


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def interrupt_after(rows):
    def watch(share, done):
        if done >= rows:
            raise KeyboardInterrupt

    return watch


def test_a_folder_gets_a_part_per_row_group(on_cluster, scored):
    assert cli.run(["score", "in", "-o", "out/", *on_cluster]) == 0
    assert names("out") == [*(f"a.part-{i:05}.parquet" for i in range(10)), "b.parquet"]
    assert read_table("out") == scored


def test_an_earlier_run_that_was_cut_otherwise_doubles_no_row(on_cluster, scored):
    for flags in ([], on_cluster, []):
        assert cli.run(["score", "in", "-o", "out/", *flags]) == 0
        assert read_table("out") == scored


@pytest.mark.parametrize("output", ["all.csv", "folder/"])
def test_rows_rejects_and_summary_equal_one_process(on_cluster, table, output):
    write_table(table[:1000], "in/year=1/a.csv")
    write_table(table[1000:], "in/year=2/b.jsonl")
    with open("in/year=1/a.csv", "a") as file:
        file.write("a,row,too,wide\n7,a,=SUM(A1)\n")
    found = []
    for name, flags in {"one": [], "many": on_cluster}.items():
        sides = ["--rejects", f"{name}/bad.csv", "--summary", f"{name}/summary.json"]
        assert cli.run(["score", "in", "-o", f"{name}/{output}", *sides, *flags]) == 0
        files = filter(Path.is_file, Path(name).rglob("*"))
        found.append({file.relative_to(name): file.read_bytes() for file in files})
    assert found[0] == found[1]
    assert json.loads(found[1][Path("summary.json")])["rejected_rows"] == 1


@pytest.mark.parametrize("output", ["all.parquet", "out/"])
def test_passages_are_numbered_as_in_one_process(on_cluster, scored, table, output):
    assert cli.run(["score", "in/a.parquet", "-o", output, "--split", "sentence", *on_cluster]) == 0
    assert read_table(output) == emofast.score_frame(table[:2500], split="sentence")


def test_a_piece_travels_without_the_batch_that_it_was_cut_from():
    texts = pa.array(map(str, range(100_000)))
    whole = pa.table(
        {
            "text": texts,
            "kind": texts.dictionary_encode(),
            "pair": pa.StructArray.from_arrays([texts], "a"),
        }
    )
    piece = Piece(Chunk(whole[5000:5010], 0, records=texts[5000:5010]), Position(), ())
    sent = pickle.dumps(without_parents(piece))
    assert len(sent) < 5000
    assert pickle.loads(sent).chunk.table.to_pylist() == piece.chunk.table.to_pylist()


def test_the_report_equals_that_of_one_process(job, scored):
    job, reports = replace(job, question=Question(("id",))), []
    for request in job, replace(job, scheduler=None):
        score_files(request, report=reports.append)
    on_cluster, alone = (report.findings for report in reports)
    assert on_cluster.breakdown.shares().rows == 3000
    assert on_cluster.sample.drop("place").equals(alone.sample.drop("place"))


def test_a_bad_row_on_a_worker_is_named_and_nothing_is_published(on_cluster, scored, capsys):
    Path("in/c.csv").write_text("id,text\n1,fine\n2,too,wide\n")
    assert cli.run(["score", "in", "-o", "out/", *on_cluster]) == 2
    assert "c.csv, line 3" in capsys.readouterr().err
    assert names("out") == []


def test_a_broken_run_resumes(job, scored):
    with pytest.raises(KeyboardInterrupt):
        score_files(job, on_progress=interrupt_after(1000))
    assert names("out") == [".all.emofast-partial"]
    summary = score_files(replace(job, resume=True))
    assert (summary.resumed_rows, summary.total.rows) == (750, 3000)
    assert read_table("out") == scored


def test_a_dask_frame_is_scored_on_the_workers(client, table):
    frame = table.to_pandas()
    lazy = emofast.score_frame(dd.from_pandas(frame, npartitions=4))
    assert client.compute(lazy).result()["joy"].equals(emofast.score_frame(frame)["joy"])


def test_from_store_to_store_with_a_break(on_cluster, bucket, scored, monkeypatch):
    def keys():
        return [found.key for found in bucket.objects.filter(Prefix="out/")]

    url = f"s3://{bucket.name}"
    command = ["score", f"{url}/in", "-o", f"{url}/out/", "--summary", "s.json", *on_cluster]
    with monkeypatch.context() as patch:
        patch.setattr(
            "emofast.batch.run.score_files",
            lambda request, **_: score_files(request, on_progress=interrupt_after(1000)),
        )
        assert cli.run(command) == 130
    assert "out/_SUCCESS" not in keys()
    assert cli.run([*command, "--resume"]) == 0
    assert json.loads(Path("s.json").read_text())["resumed_rows"] == 750
    assert (len(keys()), keys()[0]) == (12, "out/_SUCCESS")
    assert read_table(f"{url}/out") == scored


@pytest.mark.parametrize("name", ["a.csv.gz", "a.arrow", "a.jsonl", "a.xlsx"])
def test_one_process_reads_and_writes_a_store(bucket, name):
    url = f"s3://{bucket.name}"
    assert cli.run(["score", f"{url}/**/b.p*", "-o", f"{url}/{name}"]) == 0
    assert cli.run(["score", "in/b.parquet", "-o", name]) == 0
    assert read_table(f"{url}/{name}") == read_table(name)


def test_a_fit_reads_a_store(on_cluster, bucket, capsys):
    command = ["fit", f"s3://{bucket.name}/in/", "-o", "m.emofast", "--method", "vad"]
    assert cli.run([*command, *on_cluster]) == 0
    assert "on 3,000 texts" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("score {}/in/b.parquet -o {}/in/b.parquet", "both input and output"),
        ("score {}/in -o {}/in/", "both input and output"),
        ("score {}/in/b.parquet -o {}/in/", "would replace an input"),
        ("score {}/missing", "no file to read"),
        ("fit in -o {}/m.emofast", "Give a local m.emofast"),
    ],
)
def test_wrong_use_of_a_store(bucket, capsys, arguments, cause):
    assert cli.run(arguments.replace("{}", f"s3://{bucket.name}").split()) == 2
    assert cause in capsys.readouterr().err


def test_without_dask_the_message_says_how_to_install_it(scored, monkeypatch, capsys):
    for name in [name for name in sys.modules if name.startswith("emofast.batch.cluster")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert cli.run(["score", "in", "-o", "out/", "--scheduler", "local"]) == 2
    assert 'pip install ".[dask]"' in capsys.readouterr().err


def test_a_killed_worker_loses_and_doubles_no_row(job, kill_a_worker, table):
    table = pa.concat_tables([table] * 100)
    Path("in").mkdir()
    pq.write_table(table, "in/a.parquet", row_group_size=10_000)
    kills = [kill_a_worker]
    summary = score_files(job, on_progress=lambda *_: kills and kills.pop()())
    assert summary.total.rows == len(table)
    assert read_table("out") == emofast.score_frame(table)
