import pytest

import emofast


def labels(texts, model):
    return emofast.score(texts, model=model)["emotion"].to_pylist()


def test_a_corrected_word_has_its_new_emotion_and_can_be_negated():
    model = emofast.correct({"sick": "joy", "rug pull": "anger", "kill": "neutral", "🐐": "joy"})
    texts = ["that was sick", "another rug pull", "kill the process", "🐐"]
    assert labels(texts, model) == ["joy", "anger", "neutral", "joy"]
    assert labels("that was not sick", model) != ["joy"]
    assert emofast.score("sick", model=model)["valence"][0].as_py() > 7
    assert labels("that was sick", None) != ["joy"]


def test_corrections_come_from_a_file_and_survive_saving(tmp_path):
    (tmp_path / "field.csv").write_text("Word,Emotion\r\nSHRED*,Joy\r\n")
    emofast.correct(tmp_path / "field.csv").save(tmp_path / "field.emofast")
    assert labels(["shredding", "shredded"], tmp_path / "field.emofast") == ["joy", "joy"]


@pytest.mark.parametrize(
    ("corrections", "message"), [({"sick": "glee"}, "glee"), ({"***": "joy"}, "no word")]
)
def test_a_bad_correction_is_named(corrections, message):
    with pytest.raises(emofast.InputError, match=message):
        emofast.correct(corrections)
