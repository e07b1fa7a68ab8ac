"""Model files, and the word lists that models are made from."""

import json
import tempfile
import zipfile
from functools import cache, partial
from pathlib import Path

import atheris

from emofast import SupervisedClassifier, correct, score
from emofast.emotion.lexicon import read_lexicon
from emofast.emotion.model_file import digest
from emofast.emotion.norms import read_norms

RELEASED = sorted(Path(__file__).parents[1].glob("emotion/released/*/*.emofast"))
TEXTS = ["I am not happy but so sad. Really!", "got the job"]
ODD_VALUES = [None, True, -1, 0, 1, 2**31, 1e308, float("nan"), "", "joy", [], [0], [[]], {}]
LEXICONS = [
    b"word,emotion,weight\nsick,joy,0.5\nhapp*,fear,2\nover the moon,neutral,1\n",
    b"abandon\tfear\t1\nabandon\tjoy\t0\nglad\tjoy\t1\n",
    b"word;joy;fear\nglad;1;0\n:-(;0;1\n",
]


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name != "checksum"}


@cache
def saved_models():
    learnt = SupervisedClassifier().fit(TEXTS * 5, ["low", "high"] * 5)
    with tempfile.TemporaryDirectory() as folder:
        learnt.save(path := Path(folder, "learnt.emofast"))
        return [members_of(each) for each in [*RELEASED, path]]


def with_other_bytes(content, choose):
    at = choose.ConsumeIntInRange(0, len(content))
    new = choose.ConsumeBytes(choose.ConsumeIntInRange(0, 8))
    return content[:at] + new + content[at + choose.PickValueInList([len(new), 0, 1, 4]) :]


def with_other_value(value, choose):
    if not (value and isinstance(value, dict | list)) or not choose.ConsumeIntInRange(-6, 1):
        return choose.PickValueInList(ODD_VALUES)
    key = choose.PickValueInList(list(value if isinstance(value, dict) else range(len(value))))
    value[key] = with_other_value(value[key], choose)
    return value


def damaged_file(data, folder):
    choose = atheris.FuzzedDataProvider(data)
    path = folder / "model.emofast"
    path.write_bytes(with_other_bytes(choose.PickValueInList(RELEASED).read_bytes(), choose))
    score(TEXTS, model=path)


def changed_model(data, folder):
    """One member is changed before the checksum is made, so that the parts' own checks see it."""
    choose = atheris.FuzzedDataProvider(data)
    members = dict(choose.PickValueInList(saved_models()))
    if choose.ConsumeBool():
        header = with_other_value(json.loads(members["model.json"]), choose)
        members["model.json"] = json.dumps(header).encode()
    else:
        name = choose.PickValueInList(list(members))
        members[name] = with_other_bytes(members[name], choose)
    members["checksum"] = digest(members)
    with zipfile.ZipFile(path := folder / "model.emofast", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    score(TEXTS, model=path, explain=True)


def word_list(read, name, data, folder):
    (path := folder / name).write_bytes(data)
    read(path)


CASES = {
    damaged_file: [bytes(range(16))],
    changed_model: [bytes(range(start, start + 16)) for start in range(20)],
    partial(word_list, read_lexicon, "words.csv"): LEXICONS,
    partial(word_list, read_lexicon, "words.dic"): [b"%\n1\tjoy\n2\tfear\n%\nhapp*\t1\nodd\t1 2\n"],
    partial(word_list, lambda path: read_lexicon(path.parent), "joy.txt"): [
        b"# words\nglad 0.5\nhapp*\n",
        b"n#05 glad over_the_moon\n",
    ],
    partial(word_list, read_norms, "norms.tsv"): [
        b"word\tvalence\tarousal\tdominance\nglad\t8\t5.5\t6\n",
        b"glad\t0.9\t0.5\t0.6\n",
    ],
    partial(word_list, lambda path: score(TEXTS, model=correct(path)), "fixes.csv"): LEXICONS,
}
