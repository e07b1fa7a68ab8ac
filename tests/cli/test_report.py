import base64
import csv
import html
import re
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest

import emofast
from emofast import cli
from emofast.tables import write_table

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("posts")
    with (folder / "posts.csv").open("w") as file:
        subprocess.run([sys.executable, EXAMPLES / "invent_posts.py"], stdout=file, check=True)
    assert cli.run(["score", str(folder / "posts.csv"), "-o", str(folder / "scored.csv")]) == 0
    return folder


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def report(line):
    assert cli.run(["report", *line.split(), "-o", "page.html"]) == 0
    return Path("page.html").read_text(encoding="utf-8")


def words_of(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page))


def scored_file(name="in.csv", options=None, **columns):
    write_table(emofast.score_frame(pa.table(columns), **options or {}), name)


def test_the_page_opens_with_what_happened_and_the_table_holds_its_numbers(posts):
    page = report(f"{posts}/scored.csv --time posted --by town --table days.csv")
    opening = words_of(page[: page.index("<img")])
    for fact in (
        "Emotions in scored.csv",
        f"emofast {emofast.__version__}",
        "Model: built-in",
        "This page quotes the data",
        "from 15 Apr 2025 to 18 Apr 2025",
        "mostly where town is “Larkfield”, often about “app",
        "Where town is “Norbeck”, fear",
    ):
        assert fact in opening
    assert str(posts) not in page
    assert re.search("<mark>(furious|annoyed|infuriating|angry)</mark>", page)

    table, rows = (
        list(csv.DictReader(path.read_text().splitlines()))
        for path in (Path("days.csv"), posts / "scored.csv")
    )
    own = [row for row in rows if row["town"] == "Eastmouth" and row["posted"] < "2025-03-04"]
    joy = sum(row["emotion"] == "joy" for row in own) / len(own)
    assert (len(table), table[0]["posted"], int(table[0]["rows"])) == (210, "2025-03-03", len(own))
    assert float(table[0]["joy"]) == pytest.approx(joy, abs=1e-6)


def test_scoring_with_a_report_gives_the_same_page(posts):
    asked = "--time posted --every week --by town"
    line = f"score {posts}/posts.csv -o out.parquet --keep town --report own.html {asked}"
    assert cli.run([*line.split(), "--quotes"]) == 0
    own = Path("own.html").read_text(encoding="utf-8").replace("posts.csv", "scored.csv")
    assert own.splitlines() == report(f"{posts}/scored.csv {asked}").splitlines()
    assert "<blockquote" in own
    assert cli.run(line.split()) == 0
    assert "<blockquote" not in Path("own.html").read_text(encoding="utf-8")


def test_scoring_names_each_book_by_its_file():
    for name in "north", "south":
        Path(f"{name}.txt").write_text("I am so happy. " * 9 + "I am so sad. " * 9)
    assert (
        cli.run(
            [
                "score",
                ".",
                "--split",
                "sentence",
                "-o",
                "out/",
                "--prefix",
                "x_",
                "--report",
                "own.html",
            ]
        )
        == 0
    )
    assert re.findall("<h2>Through (.*)<", Path("own.html").read_text("utf-8")) == [
        "north",
        "south",
    ]


def test_scoring_reads_nested_dates_and_keeps_its_scores_if_they_are_unclear(capsys):
    Path("in.jsonl").write_text('{"text": "So happy", "meta": {"sent": "01/02/2024"}}\n')
    line = ["score", "in.jsonl", "-o", "out.jsonl", "--report", "own.html", "--time"]
    assert cli.run([*line, "day"]) == 2
    assert not Path("out.jsonl").exists()
    assert cli.run([*line, "meta.sent"]) == 2
    assert re.search("scores are written.*--date-order", capsys.readouterr().err)
    assert "<h2>When" in report("out.jsonl --time meta.sent --date-order dmy")


def test_no_quotes_shows_no_text(posts):
    page = report(f"{posts}/scored.csv --no-quotes")
    assert "<blockquote" not in page
    assert "quotes no text" in page
    assert "flat tyre" in page


def test_users_text_stays_text_in_the_page_the_figures_and_the_table():
    attack = "<script>alert(1)</script> $x^$ 今"
    texts = [f"I am furious about the {attack} parcel {n}" for n in range(12)]
    scored_file(text=texts, **{"../<i>": [attack, "=SUM(A1)"] * 6})
    page = report("in.csv --by ../<i> --figures slides --table t.csv")
    pictures = [base64.b64decode(data).decode() for data in re.findall('base64,([^"]*)', page)]
    assert "&lt;script&gt;" in page
    assert not any(tag in part for part in (page, *pictures) for tag in ("<script", "<i>"))
    assert "'=SUM(A1)" in Path("t.csv").read_text()
    assert Path("slides/by-i.png").read_bytes().startswith(b"\x89PNG")
    assert "&lt;script&gt;" in Path("slides/by-i.svg").read_text(encoding="utf-8")


def test_several_columns_are_shown_alone_and_crossed_and_numbers_keep_their_order():
    scored_file(text=["I am so happy"] * 4, chapter=["10", "9", "10", "2"], teller=list("aabb"))
    page = report("in.csv --by chapter --by teller")
    assert re.findall("<h2>By (.*)</h2>", page) == ["chapter", "teller", "chapter and teller"]
    first_table = re.findall(r"<tr><td[^>]*>(.*?)</td><td[^>]*>(\d)</td><td[^>]*>(.*?)<", page)[:3]
    assert first_table == [
        ("2", "1", "100% (21–100)"),
        ("9", "1", "100% (21–100)"),
        ("10", "2", "100% (34–100)"),
    ]


def test_subtitles_get_an_arc_with_the_passages_at_its_peaks():
    texts = ["I am so happy"] * 15 + ["I am terrified"] * 15
    scored_file("film.parquet", begins=range(0, 300, 10), ends=range(5, 305, 10), text=texts)
    page = report("film.parquet")
    assert "<h2>Through film</h2>" in page
    assert re.search(r"fear, at [2-4]:\d\d\s+I am terrified", words_of(page))


def test_a_split_text_is_named_by_its_title_only_if_the_page_may_quote():
    columns = {"title": ["My secret", "Short"], "text": ["I am so happy. " * 12, "Fine."]}
    scored_file(options={"split": "sentence"}, **columns)
    assert "<h2>Through My secret</h2>" in report("in.csv")
    page = report("in.csv --no-quotes")
    assert "secret" not in page
    assert "<h2>Through in, document 1</h2>" in page
    assert "1 of the 2 documents" in page


def test_hours_are_written_in_iso_8601():
    scored_file(text=["Fine"], sent=["2024-05-01T10:20:00+02:00"])
    assert (
        cli.run(["report", "in.csv", "--time", "sent", "--every", "hour", "--table", "t.csv"]) == 0
    )
    assert Path("t.csv").read_text().splitlines()[1].startswith("2024-05-01T08:00:00,1,")


def test_more_hours_than_a_chart_can_hold_go_to_the_table_alone():
    scored_file(text=["I am so happy"] * 2000, sent=range(1_700_000_000, 1_707_200_000, 3600))
    page = report("in.csv --time sent --every hour --table t.csv")
    assert "The hours are too many to draw" in page
    assert len(Path("t.csv").read_text().splitlines()) == 2001


def test_a_stray_date_is_counted_but_not_drawn():
    scored_file(
        text=["I am so happy"] * 202, day=["1970-01-01", "", *["2024-05-01", "2024-05-02"] * 100]
    )
    page = report("in.csv --time day")
    assert "not drawn: 1." in page
    assert "in no period: 1." in page


def test_another_models_scores_are_not_credited_to_the_built_in_one():
    model = emofast.correct({"parcel": "fear"})
    model.save("own.emofast")
    scored_file(options={"model": model, "explain": True}, text=["The parcel"])
    page = report("in.csv")
    assert "Model: not known" in page
    assert "<mark>parcel</mark>" in page
    assert "Model: own.emofast" in report("in.csv --model own.emofast")


def test_files_without_rows_or_texts_get_a_page_that_says_so():
    scored_file(text=pa.array([], pa.string()), day=pa.array([], pa.string()))
    assert "no rows" in report("in.csv --time day --by text")
    Path("ids.csv").write_text("id,emotion\n1,joy\n2,\n")
    assert "Name it with --text" in report("ids.csv")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("in.csv --time day -o page.html", "--date-order dmy or --date-order mdy"),
        ("in.csv --every day -o page.html", "with --time"),
        ("in.csv --by shop -o page.html", "Choose one with --by"),
        ("in.csv --table in.csv", "in.csv"),
        (". --table in.csv", "in.csv"),
        ("in.csv", "Give -o"),
        ("in.csv --table weeks", "an extension such as"),
        (f"{EXAMPLES}/messages.csv -o page.html", "Score it first"),
        (f"in.csv {EXAMPLES}/messages.csv -o page.html", "Score it first"),
    ],
)
def test_wrong_use_is_refused_and_writes_nothing(line, message, capsys):
    scored_file(text=["Fine"], day=["01/02/2024"])
    before = Path("in.csv").read_bytes()
    assert cli.run(["report", *line.split()]) == 2
    assert message in capsys.readouterr().err
    assert [(path.name, path.read_bytes()) for path in Path().iterdir()] == [("in.csv", before)]


@pytest.mark.parametrize("other", ["LEEDS", "Leeds.", "Ｌｅｅｄｓ", "Bath"])
def test_groups_that_look_alike_are_pointed_out(other, capsys):
    scored_file(text=["Fine"] * 3, town=["Leeds", other, "York"])
    assert cli.run(["report", "in.csv", "--by", "town", "--table", "towns.csv"]) == 0
    assert (f'"{other}"' in capsys.readouterr().err) == (other != "Bath")
