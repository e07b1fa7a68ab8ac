"""Coverage-guided fuzzing of emofast's own parsers. Needs ``pip install atheris``.

    python tests/fuzz/fuzz.py words|model|lexicon|iemocap -max_total_time=600 -rss_limit_mb=2048

For `words` and `model`, build with ``CXX=clang++ CXXFLAGS=-fsanitize=address,fuzzer-no-link`` and
preload atheris's ``asan_with_fuzzer.so``. Keep what it finds as ordinary tests.
"""

import contextlib
import sys
import tempfile
import zipfile
from pathlib import Path
from unittest import mock

import atheris
import numpy as np

with atheris.instrument_imports(include=["emofast"]):
    import emofast
    from emofast.agreement import iemocap
    from emofast.emotion import lexicon, model_file, norms
    from emofast.text import alphabet, strings, words

from emofast._kernels import jit, kernels  # after the rest: Numba cannot compile instrumented code

SAVED = sorted(Path(__file__).parents[1].glob("emotion/released/*/*.emofast"))
SCRATCH = tempfile.TemporaryDirectory()
ALPHABETS = alphabet.informal_writing(), alphabet.paper_letters(), alphabet.word_characters(True, 2)


def written(name, data):
    (path := Path(SCRATCH.name) / name).write_bytes(data)
    return path


def fuzz_words(data):
    """Any bytes, cut into two texts. The Numba twin, which takes no short cuts, must agree."""
    offsets = np.array([0, data[0] % len(data), len(data)])
    texts = strings.Packed(offsets, np.frombuffer(data, np.uint8).copy())
    letters = ALPHABETS[data[-1] % len(ALPHABETS)]
    for vocabulary in model_file.builtin_model().table.vocabulary, words.Vocabulary(grow=True):
        vocabulary.find(texts, letters)  # so that both meet the same grown vocabulary
        native = vocabulary.find(texts, letters, spans=True)
        with mock.patch.object(kernels, "find_words", jit.find_words):
            twin = vocabulary.find(texts, letters, spans=True)
        assert all(map(np.array_equal, native, twin))


def fuzz_model(data):
    """A saved model with a few bytes changed, before or after its checksum is made."""
    choose = atheris.FuzzedDataProvider(data)

    def changed(content):
        at = choose.ConsumeIntInRange(0, len(content))
        new = choose.ConsumeBytes(choose.ConsumeIntInRange(0, 8))
        return content[:at] + new + content[at + choose.PickValueInList([len(new), 0, 1, 4]) :]

    path = choose.PickValueInList(SAVED)
    if choose.ConsumeBool():
        path = written("model", changed(path.read_bytes()))
    else:
        members = model_file._unpack(path)
        del members["checksum"]
        name = choose.PickValueInList([*members, *["model.json"] * 8])
        members[name] = changed(members[name])
        members["checksum"] = model_file._digest(members)
        with zipfile.ZipFile(path := written("model", b""), "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
    emofast.score(["I am not happy but so sad", "got the job"], model=path, explain=True)


def fuzz_lexicon(data):
    read, name = [
        (lexicon.read_lexicon, "a.csv"),
        (lexicon.read_lexicon, "a.dic"),
        (lambda path: lexicon.read_lexicon(path.parent), "joy.txt"),
        (norms.read_norms, "a.tsv"),
    ][data[0] % 4]
    read(written(name, data[1:]))


def fuzz_iemocap(data):
    iemocap.read_evaluations([written("Ses01F_impro01.txt", data)])


def main():
    target = globals()[f"fuzz_{sys.argv.pop(1)}"]

    def attempt(data):
        with contextlib.suppress(emofast.InputError):
            target(data or b" ")

    atheris.Setup(sys.argv, attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
