import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import emofast
from emofast.emotion import model_file
from emofast.emotion.model import load_model

RELEASED = Path(__file__).with_name("released")
SAVED = sorted(RELEASED.glob("*/*.emofast"))
SMALL = RELEASED / "1" / "nmf-paper.emofast"


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_model_opens_whole(path):
    """These files are never written again: add a folder for a new format version."""
    expected = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    model = emofast.load(path)
    rows = emofast.score(expected["texts"], model=model).to_pylist()
    assert rows == [pytest.approx(row, abs=1e-4) for row in expected["rows"]]
    assert (model.get_params(), model.top_words(3)) == (
        expected["parameters"],
        expected["top_words"],
    )


def test_every_method_has_a_file_in_the_current_format():
    names = {path.stem for path in SAVED if path.parent.name == str(model_file.FORMAT_VERSION)}
    methods = {m + preset for m in ("nmf", "lsa", "plsa", "vad") for preset in ("", "-paper")}
    assert names == {*methods, "learnt"}


def rewritten(tmp_path, **changes):
    with zipfile.ZipFile(SMALL) as source, zipfile.ZipFile(tmp_path / "m", "w") as target:
        for name in source.namelist():
            target.writestr(name, changes.get(name, bytes)(source.read(name)))
    return tmp_path / "m"


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    newer = {"model.json": lambda text: text.replace(b'"version": 1', b'"version": 99')}
    with pytest.raises(emofast.InputError, match=r"version 99.*Upgrade"):
        emofast.load(rewritten(tmp_path, **newer))


def test_a_changed_array_fails_the_checksum(tmp_path):
    with pytest.raises(emofast.InputError, match="checksum"):
        emofast.load(rewritten(tmp_path, **{"table/values": lambda data: data[::-1]}))


@pytest.mark.parametrize(
    "content", [b"", b"text\nhello\n", b"\x80\x04K\x01.", SMALL.read_bytes()[:-40]], ids=len
)
def test_a_foreign_or_cut_file_is_named(tmp_path, content):
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(emofast.InputError, match="damaged or is not an emofast model"):
        emofast.load(tmp_path / "m")


def test_a_file_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(model_file, "MOST_UNPACKED_BYTES", 100)
    with pytest.raises(emofast.InputError, match="unpacks"):
        emofast.load(SMALL)


def changed(part, path, change):
    name, _, rest = path.partition(".")
    value = getattr(part, name)
    return replace(part, **{name: changed(value, rest, change) if rest else change(value)})


@pytest.mark.parametrize(
    ("path", "change"),
    [
        ("table.reader.roles", lambda roles: roles + 200),
        ("table.reader.cues", lambda cues: cues[:-1]),
        ("table.reader.steps", lambda _: np.array([[2, 3, 10**6]], np.int32)),
        ("table.reader.grammar.states", lambda states: states + len(states)),
        ("table.reader.grammar.turns", lambda turns: 2 * turns),
        ("table.scores", lambda scores: scores[:-1]),
        ("table.norms", lambda norms: norms * np.nan),
        ("table.denied_scores", lambda _: np.zeros((10**5, 5))),
        ("term_of", lambda terms: terms + 10**6),
        ("global_weights", lambda weights: weights[:-1]),
    ],
)
def test_a_checksum_does_not_excuse_parts_that_do_not_fit(tmp_path, path, change):
    changed(load_model(SMALL), f"head.{path}", change).save(tmp_path / "m")
    with pytest.raises(emofast.InputError, match="do not fit"):
        emofast.load(tmp_path / "m")


def test_a_name_that_is_no_text_is_refused(tmp_path):
    members = model_file._unpack(SMALL)
    del members["checksum"]
    members["model.json"] = members["model.json"].replace(b'"joy"', rb'"\udeff"')
    members["checksum"] = model_file.digest(members).encode()
    changes = {name: lambda _, new=content: new for name, content in members.items()}
    with pytest.raises(emofast.InputError, match="surrogates"):
        emofast.load(rewritten(tmp_path, **changes))


@pytest.mark.parametrize("limit", ["MOST_UNPACKED_BYTES", "_MOST_HEADER_BYTES"])
def test_a_model_that_could_not_be_opened_is_not_saved(tmp_path, monkeypatch, limit):
    model = load_model(SMALL)
    monkeypatch.setattr(model_file, limit, 100)
    with pytest.raises(emofast.InputError, match="could not be opened"):
        model.save(tmp_path / "m")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_saving_again_keeps_the_scores(path, tmp_path):
    texts = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))["texts"]
    load_model(path).save(tmp_path / "first")
    load_model(tmp_path / "first").save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    assert emofast.score(texts, model=tmp_path / "second") == emofast.score(texts, model=path)


@pytest.mark.parametrize("method", ["nmf", "vad"])
def test_a_model_of_version_1_is_pooled_unless_it_is_the_papers(method):
    texts = ["furious", "furious. " + "I got the job. " * 9, "furious " + "I got the job " * 9]
    _, stopped, run_on = emofast.score(
        texts, model=RELEASED / "1" / f"{method}.emofast"
    ).to_pylist()
    assert stopped["anger"] > run_on["anger"] + 0.05
    paper = emofast.score(texts, model=RELEASED / "1" / f"{method}-paper.emofast").to_pylist()
    assert paper[1] == paper[2]


def test_a_built_in_model_loads_by_its_name():
    assert emofast.load("fast").predict(["So glad", "Furious"]).tolist() == ["joy", "anger"]


@pytest.mark.parametrize("value", ["", None, [], float("nan")])
def test_a_setting_that_is_no_number_is_refused(tmp_path, value):
    (header, members), _ = model_file.read_file(RELEASED / "2" / "lsa-paper.emofast")
    del members["model.json"]
    numbers = [name for name, own in header["head"].items() if isinstance(own, float)]
    assert numbers
    for name in numbers:
        changed = header | {"head": header["head"] | {name: value}}
        model_file.write_file(model_file.Contents(changed, members), tmp_path / "model")
        with pytest.raises(emofast.InputError):
            emofast.load(tmp_path / "model")
