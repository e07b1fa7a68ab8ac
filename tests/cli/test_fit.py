from pathlib import Path

import pytest

import emofast
from emofast import cli
from emofast.tables import read_table

MESSAGES = str(Path(__file__).parents[2] / "examples" / "messages.csv")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("method", ["nmf", "vad"])
def test_the_command_fits_what_the_library_fits(method):
    flags = ["--method", method, "--emotions", "anger+disgust,joy", "--no-neutral"]
    assert cli.run(["fit", MESSAGES, "-o", "a.emofast", *flags]) == 0
    assert cli.run(["score", MESSAGES, "--model", "a.emofast", "-o", "out.parquet"]) == 0
    texts = read_table(MESSAGES)["text"]
    emotions = {"anger": ["anger", "disgust"], "joy": ["joy"]}
    model = emofast.EmotionClassifier(method, emotions=emotions, neutral=False).fit(texts)
    assert read_table("out.parquet").drop_columns(["id", "text"]) == emofast.score(
        texts, model=model
    )


def test_each_flag_reaches_the_classifier():
    Path("lexicon.csv").write_text("glad,joy\nscared,fear\n")
    Path("norms.csv").write_text("glad,9,5,7\n")
    Path("stop.txt").write_text("the\n")
    flags = "--lexicon lexicon.csv --norms norms.csv --stop-words stop.txt --preset paper"
    flags += " --n-components 3 --threshold 0.5 --seed 7 --method lsa"
    assert cli.run(["fit", MESSAGES, "-o", "a.emofast", *flags.split()]) == 0
    given = emofast.EmotionClassifier(
        "lsa",
        lexicon={"joy": ["glad"], "fear": ["scared"]},
        norms={"glad": [9, 5, 7]},
        stop_words=["the"],
        preset="paper",
        n_components=3,
        threshold=0.5,
        random_state=7,
    )
    assert emofast.load("a.emofast").get_params() == given.get_params()
    assert cli.run(["fit", MESSAGES, "-o", "stop.txt", *flags.split()]) == 2


def test_sample_limits_the_texts(capsys):
    assert cli.run(["fit", MESSAGES, "-o", "a.emofast", "--sample", "8"]) == 0
    assert "on 8 texts" in capsys.readouterr().err


def test_an_unknown_method_is_wrong_use(capsys):
    assert cli.run(["fit", MESSAGES, "-o", "a.emofast", "--method", "magic"]) == 2
    assert "magic" in capsys.readouterr().err
    assert not list(Path().iterdir())
