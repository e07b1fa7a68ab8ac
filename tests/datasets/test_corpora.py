import json

import pytest

from emofast import InputError, datasets

LOADERS = [
    datasets.load_semeval,
    datasets.load_isear,
    datasets.load_tales,
    datasets.load_goemotions,
]
SIZES = [(62, 124, 148, 145), (2168, 1090, 1090, 1082), (218, 166, 445, 264), (616, 72, 1941, 266)]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def items(corpus):
    return list(zip(corpus.texts, corpus.labels, strict=True))


@pytest.mark.parametrize(("load", "sizes"), list(zip(LOADERS, SIZES, strict=True)))
def test_the_real_corpora_have_their_published_sizes(data, load, sizes):
    assert load(data).counts == dict(zip(datasets.EMOTIONS, sizes, strict=True))


def test_a_headline_is_an_item_per_strong_emotion(tmp_path):
    files = {
        "A.trial/affectivetext_trial.xml": '<instance id="1">Rot &amp; ruin</instance>\r\n',
        "A.trial/affectivetext_trial.emotions.gold": "1 50 80 49 0 50 99\r\n",
        "A.test/affectivetext_test.xml": '<instance id="2">Fish & chips win</instance>',
        "A.test/affectivetext_test.emotions.gold": "2 0 0 0 100 0 0\n\n",
    }
    assert items(datasets.load_semeval(write(tmp_path, files))) == [
        ("Rot & ruin", "anger"),
        ("Rot & ruin", "anger"),
        ("Rot & ruin", "sadness"),
        ("Fish & chips win", "joy"),
    ]


@pytest.mark.parametrize("separator", ",;|")
def test_isear_loses_its_line_marks_and_its_empty_answers(tmp_path, separator):
    rows = ["ID,Field1,SIT", '1,disgust,"Old á\nmilk."', "2,joy,[ No reponse.]", "3,guilt,I lied."]
    write(tmp_path, {"ISEAR.csv": "\n".join(rows).replace(",", separator)})
    assert items(datasets.load_isear(tmp_path)) == [("Old milk.", "anger")]
    assert items(datasets.load_isear(tmp_path / "ISEAR.csv")) == [("Old milk.", "anger")]


def test_a_tale_counts_once_without_its_surprises(tmp_path):
    tale = "0@4@She sang @ dawn.\n5@7@Oh!\n"
    files = {"a/owl.agree": tale, "copy/owl.agree": tale, "__MACOSX/._owl.agree": b"\0\5"}
    assert items(datasets.load_tales(write(tmp_path, files))) == [("She sang @ dawn.", "joy")]


def test_comments_need_labels_of_one_class(tmp_path):
    files = {
        "emotions.txt": "grief\npride\nrelief\nneutral",
        "ekman_mapping.json": json.dumps({"joy": ["pride", "relief"], "sadness": ["grief"]}),
        "dev.tsv": '"""Done"", at last"\t1,2\ta\nMixed\t0,1\tb\nPlain\t3\tc\n',
    }
    assert items(datasets.load_goemotions(write(tmp_path, files))) == [('"Done", at last', "joy")]


def test_a_damaged_line_is_named(tmp_path):
    with pytest.raises(InputError, match=r"owl\.agree, line 2"):
        datasets.load_tales(write(tmp_path, {"owl.agree": "0@4@She sang.\n1@"}))


@pytest.mark.parametrize("load", LOADERS)
def test_a_missing_corpus_is_named(tmp_path, load):
    with pytest.raises(InputError, match="Unpack"):
        load(tmp_path)
    with pytest.raises(InputError, match="not a folder"):
        load(tmp_path / "nowhere")
