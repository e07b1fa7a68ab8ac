"""The models `accurate` and `fine`, on the real encoder."""

import pickle
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import emofast
from emofast.emotion.encoder import base, runtime
from emofast.emotion.encoder.respelling import respell
from emofast.emotion.heads.blend import Layer
from emofast.emotion.model import BUILTIN_PATH, builtin_model, load_model, resolve_model
from emofast.errors import InputError

TEXTS = [
    "What a lovely surprise, thank you!",
    "They lost my suitcase and nobody will call me back.",
    None,
    "",
    "The meeting is on the second floor.",
    "Ich weiß nicht, was das bedeuten soll.",
    "I heard footsteps behind me. I ran.",
    "The bus leaves from the north gate. " * 12 + "I am heartbroken.",
    "broken \ud83d text",
]
FILLER = "the report lists the parts and the dates of each delivery "


@pytest.fixture
def score(accurate):
    return lambda texts, model="accurate", **options: emofast.score(texts, model=model, **options)


@pytest.mark.parametrize("name", ["fast", "builtin"])
def test_the_table_has_two_names(name):
    assert resolve_model(name) is builtin_model()


def test_a_file_with_a_models_name_is_reached_by_its_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(BUILTIN_PATH, "fine")
    for path in "./fine", Path("fine"):
        assert resolve_model(path).checksum == builtin_model().checksum


def test_a_mistyped_name_is_told_the_names():
    with pytest.raises(InputError, match="fast, accurate or fine"):
        resolve_model("acurate")


def test_the_default_model_imports_nothing_of_the_encoder():
    code = "import emofast, sys; emofast.score('hi'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "emofast.emotion.scoring" in modules
    assert "onnx" not in modules
    assert "emotion.encoder" not in modules


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("not<br />happy", "not happy"),
        ('I <a href="x.html">love</a> *it*', "I love it"),
        ("I donâ€™t, can’t, won\ufffdt", "I don't, can't, won't"),
        ("so\r\n  sad &amp; tired!!!!!!", "so sad & tired!!!"),
        ("ok 👍🏽 ❤️❤️", "ok [THUMBS UP] [HEART]"),
        ("x <3 and y > 2", "x <3 and y > 2"),
    ],
)
def test_respelling(written, plain):
    assert respell(written) == plain


def test_accurate_has_the_tables_columns_and_gaps(score):
    ours, fast = score(TEXTS), emofast.score(TEXTS)
    assert ours.schema == fast.schema
    assert ours["matched"] == fast["matched"]
    assert ours["emotion"].is_null() == fast["emotion"].is_null()
    totals = sum(ours[name].drop_null().to_numpy() for name in builtin_model().classes)
    np.testing.assert_allclose(totals, 1, atol=1e-5)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("I could not have been prouder of her.", "joy"),
        ("My heart was pounding as the footsteps came closer.", "fear"),
        ("I have been on hold for two hours and you charged me twice.", "anger"),
        ("The invoice is attached.", "neutral"),
        ("My uncle is schizophrenic.", "neutral"),
        ("#sohappy", "joy"),
        ("my old dog 😭", "sadness"),
        ("I am furious. The order number is 1427 and I sent the form on Tuesday.", "anger"),
    ],
)
def test_labels(score, text, wanted):
    assert score(text)["emotion"].to_pylist() == [wanted]


def test_far_denials_are_not_joy(score):
    texts = ["I can't in truth tell you that we had fun.", "Not one of the parents looked pleased."]
    assert "joy" not in score(texts)["emotion"].to_pylist()


@pytest.mark.parametrize("model", ["accurate", "fine"])
def test_a_row_depends_on_its_text_alone(score, model):
    together = score(TEXTS, model, n_jobs=3, explain=True).to_pylist()
    assert together == [score([text], model, explain=True).to_pylist()[0] for text in TEXTS]
    assert together == score(TEXTS[::-1], model, n_jobs=1, explain=True).to_pylist()[::-1]


def test_a_vector_is_the_same_in_any_batch(accurate):
    rng, words = np.random.default_rng(0), (FILLER + "love dread tears vile").split()
    texts = [" ".join(rng.choice(words, n)) for n in [1, 7, 30, 90] * 25]
    encoder = accurate.head.encoder
    for text, batched in zip(texts, encoder.vectors(texts), strict=True):
        np.testing.assert_array_equal(batched, *encoder.vectors([text]))


def test_wrapping_changes_no_score(score):
    text = "She was never afraid of him, and she is not happy now."
    assert score(text) == score(text.replace(" ", "\n"))


@pytest.mark.parametrize("stop", [". ", ""])
def test_the_end_of_a_long_text_is_read(score, stop):
    start = (FILLER.capitalize() + stop) * 60
    sad, glad = score([start + "I am heartbroken", start + "I am overjoyed"]).to_pylist()
    assert sad["sadness"] > 3 * glad["sadness"]
    assert glad["joy"] > 3 * sad["joy"]


def test_a_passage_scores_as_it_would_alone(score):
    passages = ["I heard footsteps behind me.", "It was only Anna, thank goodness!"]
    rows = score(" ".join(passages), split="sentence").drop(["row", "start", "end"])
    assert rows == score(passages)


@pytest.mark.parametrize(
    ("model", "text", "word"),
    [
        ("accurate", "The walk to the station was terrifying", "terrifying"),
        ("fine", "Thanks for moving the table", "Thanks"),
        ("fine", "The whole evening was so embarrassing", "embarrassing"),
    ],
)
def test_evidence_names_the_word_behind_the_label(score, model, text, word):
    assert word in score(text, model, explain=True)["evidence"][0][0]["word"].as_py()


def test_fine_has_28_probabilities_of_their_own(score):
    scores = score(["Thank you, I love it!", "Why does it do that?", "That was hilarious"], "fine")
    names = scores.column_names[1:-4]
    assert (len(names), names[0], names[-1]) == (28, "admiration", "neutral")
    rows = scores.to_pylist()
    assert [row["emotion"] for row in rows] == [max(names, key=row.get) for row in rows]
    assert min(rows[0]["gratitude"], rows[0]["love"]) > 0.5
    assert [row["emotion"] for row in rows[1:]] == ["curiosity", "amusement"]


def test_merged_fine_emotions_get_the_higher_probability(score):
    text = "Thank you, I love it!"
    (apart,) = score(text, "fine").to_pylist()
    (merged,) = score(text, "fine", emotions={"warmth": ["gratitude", "love"]}).to_pylist()
    assert merged["warmth"] == max(apart["gratitude"], apart["love"])


def test_a_correction_is_not_outvoted_and_is_saved(score, tmp_path):
    emofast.correct({"disgusting": "joy"}, "accurate").save(path := tmp_path / "skating.emofast")
    texts = ["That trick was disgusting", TEXTS[1]]
    assert score(texts, path)["emotion"][0].as_py() == "joy"
    assert score(texts, path)[1:] == score(texts[1:])
    with pytest.raises(InputError, match="Correct the model fast or accurate"):
        emofast.correct({"sick": "joy"}, "fine")


def test_saving_and_pickling_keep_the_scores(score, tmp_path):
    model = resolve_model("fine")
    model.save(tmp_path / "copy")
    for copy in load_model(tmp_path / "copy"), pickle.loads(pickle.dumps(model)):
        assert score(TEXTS, copy) == score(TEXTS, "fine")
        assert copy.checksum == model.checksum != resolve_model("accurate").checksum


def test_another_layer_is_a_softmax_of_the_mean_vectors(accurate, score):
    weights = np.random.default_rng(0).normal(0, 0.1, (base.WIDTH, 2))
    layer = Layer(weights, np.zeros((7, 2)), np.zeros(2), np.ones(2))
    head = replace(accurate.head, layer=layer)
    model = replace(accurate, head=head, categories=("a",), groups={"a": ["a"]})
    odds = np.exp(np.vstack(head.encoder.vectors(TEXTS[:2])) @ weights)
    np.testing.assert_allclose(score(TEXTS[:2], model)["a"], odds[:, 0] / odds.sum(1), rtol=1e-4)


def test_the_graph_computes_the_transformer(accurate):
    from scipy.special import erf, softmax

    weights, encoder = accurate.head.adapters.merged(), accurate.head.encoder

    def linear(x, name):
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    ids = [101, 1045, 2572, 2061, 3407, 102]  # "i am so happy"
    x = norm(weights["tokens"][ids] + weights["positions"][: len(ids)], "norm")
    for i in range(6):
        q, k, v = linear(x, f"{i}.attend").reshape(-1, 3, 12, 32).transpose(1, 2, 0, 3)
        seen = np.hstack(softmax(q @ k.mT / 32**0.5, axis=-1) @ v)
        x = x + linear(seen, f"{i}.mix")
        x = norm(x if i < 5 else x.mean(0), f"{i}.mix_norm")
        wide = linear(x, f"{i}.widen")
        x = norm(x + linear(wide * (1 + erf(wide / 2**0.5)) / 2, f"{i}.narrow"), f"{i}.narrow_norm")
    (found,) = encoder.vectors(["I am so happy"])
    assert np.linalg.norm(found - x) < 0.15 * np.linalg.norm(x)


class TestFirstUse:
    @pytest.fixture
    def open_anew(self, accurate, tmp_path, monkeypatch):
        monkeypatch.setenv(runtime.CACHE_VARIABLE, str(tmp_path / "cache"))
        return lambda: runtime.Encoder(accurate.head.adapters)

    @pytest.fixture
    def folder(self, accurate, tmp_path, monkeypatch):
        for name in base.WEIGHTS, base.TOKENIZER:
            (tmp_path / name).write_bytes(base.read_checked(name))
        monkeypatch.setenv(base.FOLDER_VARIABLE, str(tmp_path))
        return tmp_path

    def test_a_folder_is_needed_once_and_a_damaged_cache_is_rebuilt(self, open_anew, folder):
        (first,) = open_anew().vectors(["hello"])
        (graph,) = folder.glob("cache/*.graph")
        graph.write_bytes(graph.read_bytes()[:-1])
        open_anew()
        (folder / base.WEIGHTS).unlink()
        np.testing.assert_array_equal(*open_anew().vectors(["hello"]), first)

    def test_other_weights_are_refused(self, open_anew, folder):
        (folder / base.WEIGHTS).write_bytes(b"something else")
        with pytest.raises(InputError, match="checksum does not match"):
            open_anew()

    def test_an_empty_folder_is_told_what_belongs_in_it(self, open_anew, tmp_path, monkeypatch):
        monkeypatch.setenv(base.FOLDER_VARIABLE, str(tmp_path))
        with pytest.raises(InputError, match=r"put model\.safetensors and tokenizer\.json"):
            open_anew()

    def test_without_a_network_the_folder_is_suggested(self, open_anew, monkeypatch):
        def offline(*_, **__):
            raise ConnectionError

        monkeypatch.delenv(base.FOLDER_VARIABLE, raising=False)
        monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
        with pytest.raises(InputError, match=r"could not be downloaded.*EMOFAST_ENCODER"):
            open_anew()

    def test_without_the_extra_the_command_is_given(self, open_anew, monkeypatch):
        monkeypatch.setitem(sys.modules, "onnxruntime", None)
        with pytest.raises(InputError, match=r"needs onnxruntime.*pip install.*\[accurate\]"):
            open_anew()
