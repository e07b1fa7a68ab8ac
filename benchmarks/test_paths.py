"""Other inputs, outputs and options, each beside its peer or the plainest way to do the work."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.json
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal
from python_calamine import CalamineWorkbook
from sklearn import decomposition
from sklearn.feature_extraction import text

import emofast
from emofast import cli
from emofast.emotion.model import BUILTIN_PATH

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопярстувшжыз")


@pytest.fixture(scope="module")
def russian(comments):
    return [comment.lower().translate(CYRILLIC) for comment in comments]


@pytest.mark.parametrize("path", ["pandas frame", "polars frame", "explain=True", "Cyrillic"])
def test_scoring(race, comments, russian, path):
    array, foreign = pa.array(comments), pa.array(russian)
    frames = pd.DataFrame({"text": comments}), pl.DataFrame({"text": comments})
    run = {
        "pandas frame": lambda: emofast.score_frame(frames[0]),
        "polars frame": lambda: emofast.score_frame(frames[1]),
        "explain=True": lambda: emofast.score(array, explain=True),
        "Cyrillic": lambda: emofast.score(foreign),
    }[path]
    ours, peers = race(f"score, {path} [emoji]", run, {"plain score": lambda: emofast.score(array)})
    labels, plain = pa.table(ours)["emotion"].to_pylist(), peers["plain score"]["emotion"]
    if path == "Cyrillic":  # only emoji and emoticons are left to label a text
        assert labels.count(None) > 0.9 * len(comments)
    else:
        assert labels == plain.to_pylist()


def test_counting_cyrillic(race, russian):
    ours, peers = race(
        "CountVectorizer, Cyrillic [emoji]",
        lambda: emofast.CountVectorizer().fit_transform(russian),
        {"scikit-learn": lambda: text.CountVectorizer().fit_transform(russian)},
    )
    assert (ours != peers["scikit-learn"]).nnz == 0


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("TfidfVectorizer", {}),
        ("NMF", {"n_components": 20}),
        ("NMF", {"n_components": 20, "solver": "mu"}),
        ("TruncatedSVD", {"n_components": 100}),
    ],
)
def test_transform(race, comments, name, options):
    is_text = name == "TfidfVectorizer"
    X = comments if is_text else emofast.TfidfVectorizer().fit_transform(comments)
    ours = getattr(emofast, name)(**options).fit(X)
    theirs = getattr(text if is_text else decomposition, name)()
    vars(theirs).update(vars(text.TfidfVectorizer().fit(X) if is_text else ours))
    found, peers = race(
        f"{name}.transform {options.get('solver', '')} [emoji]",
        lambda: ours.transform(X),
        {"scikit-learn": lambda: theirs.transform(X)},
        target=1,
    )
    np.testing.assert_array_less(abs(found - peers["scikit-learn"]).max(), 1e-6)


@pytest.mark.parametrize("method", ["nmf", "plsa", "lsa", "vad"])
def test_fitting(figure, benchmark, paragraphs, method):
    model = benchmark.pedantic(lambda: emofast.EmotionClassifier(method).fit(paragraphs))
    figure(f"EmotionClassifier, {method} [short]", benchmark.stats.stats.min, "s")
    assert list(model.predict(["I am so happy", "I am terrified"])) == ["joy", "fear"]


def test_loading_a_model(figure, benchmark):
    scores = benchmark.pedantic(lambda: emofast.score("glad", model=BUILTIN_PATH), rounds=5)
    figure("opening a model and scoring a text", 1e3 * benchmark.stats.stats.min, "ms")
    assert scores["emotion"].to_pylist() == ["joy"]


def score_file(*arguments):
    return lambda: cli.run(["score", *map(str, arguments), "--quiet"])


@pytest.mark.parametrize("shape", ["flat", "nested"])
def test_json_lines(race, comments, tmp_path, shape):
    source = tmp_path / "in.jsonl"
    user = {"name": "kim", "tags": ["a", "b"], "karma": 1.5} if shape == "nested" else "kim"
    rows = ({"id": i, "user": user, "text": text} for i, text in enumerate(comments * 5))
    source.write_text("".join(json.dumps(row) + "\n" for row in rows))

    def plainest():
        pl.from_arrow(emofast.score_frame(pyarrow.json.read_json(source))).write_ndjson(
            tmp_path / "b"
        )

    ours = score_file(source, "-o", tmp_path / "out.jsonl")
    race(f"score, {shape} JSON Lines to the same", ours, {"pyarrow and polars": plainest})
    found, expected = (pl.read_ndjson(tmp_path / name) for name in ("out.jsonl", "b"))
    assert_frame_equal(found, expected, rel_tol=0, abs_tol=2e-6)  # six decimals are written


def test_xlsx(race, comments, tmp_path):
    def read(path):
        book = CalamineWorkbook.from_path(path)
        return book.get_sheet_by_index(0, load_merged_cells=False).to_python()

    def write(path, rows):
        with xlsxwriter.Workbook(
            path, {"constant_memory": True, "strings_to_formulas": False}
        ) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)

    source, texts = tmp_path / "in.xlsx", comments[:10_000]
    write(source, [["text"], *([comment] for comment in texts)])
    scored = [
        list(row.values()) for row in emofast.score_frame(pa.table({"text": texts})).to_pylist()
    ]

    def plainest():
        read(source)
        write(tmp_path / "b.xlsx", scored)

    ours = score_file(source, "-o", tmp_path / "out.xlsx")
    race("score, xlsx to xlsx", ours, {"calamine and XlsxWriter": plainest})
    _, *found = read(tmp_path / "out.xlsx")
    assert [row[:2] for row in found] == [[text, label or ""] for text, label, *_ in scored]


def test_report(race, comments, tmp_path):
    pl.DataFrame({"text": comments * 5}).write_parquet(source := tmp_path / "in.parquet")
    output, plain, page = (tmp_path / name for name in ("a.parquet", "b.parquet", "page.html"))
    ours = score_file(source, "-o", output, "--report", page)
    race("score with --report", ours, {"without": score_file(source, "-o", plain)})
    assert_frame_equal(scored := pl.read_parquet(output), pl.read_parquet(plain))
    assert f"{(scored['emotion'] == 'joy').sum():,}" in page.read_text(encoding="utf-8")
