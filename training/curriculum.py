"""What the encoder is shown: how often each source is drawn, and in which batches."""

from collections.abc import Iterator
from typing import NamedTuple

import corpora
import numpy as np
from drills import drills
from examples import examples
from sources import CLASSES, Labelled, read_context
from tokenizers import Tokenizer

from emofast.emotion.encoder import base
from emofast.emotion.encoder.respelling import respell

ROUND = 16_000  # examples; each round has every source in its share
BATCH = 32

# Of a round. The model-labelled real sentences share the rest with the teacher's.
_SHARE_OF = {"goemotions": 0.3, "written": 0.24, "context": 0.1, "brighter": 0.03, "drills": 0.05}
_TAUGHT_WEIGHT = 0.35  # beside a model-labelled sentence: the teacher errs more often
_BALANCE = 0.4  # an example is drawn by its class's rarity to this power
_CLEAR_CASES = ("drills", "context")  # written to make one point each
# Those must hold under any prior, and comments really have GoEmotions' shares of the classes.
_AT_FACE_VALUE = (*_CLEAR_CASES, "goemotions")
_PRIOR_SMOOTHING = 0.03  # keeps a class that a source lacks from being excused there altogether
_DILUTED = 0.06  # of single sentences are set among plain ones, which must not outvote them
_MOST_TOKENS = 64
_SORTED_BATCHES = 50  # so many are sorted by length together, which spares the padding
_ABSENT = 0.05  # a clear case with less of an emotion than this has none of its finer kinds


class Source(NamedTuple):
    texts: list[str]
    targets: np.ndarray  # shares of CLASSES
    fine_targets: np.ndarray  # 0 or 1 for each of GoEmotions' labels, or NaN if unknown
    draws: np.ndarray  # how often a round shows each
    log_prior: np.ndarray  # added to the logits, so that style need not stand in for it


class Batch(NamedTuple):
    tokens: list[list[int]]
    targets: np.ndarray
    fine_targets: np.ndarray
    log_priors: np.ndarray


def _fine_targets(name: str, source: Labelled) -> np.ndarray:
    coarse = [CLASSES.index(parent) for parent in corpora.fine_classes().values()]
    targets = np.full((len(source.texts), len(coarse)), np.nan, np.float32)
    if name in _CLEAR_CASES:
        targets[source.targets[:, coarse] < _ABSENT] = 0
    if name == "goemotions":
        lines = (corpora.DATA / name / "train.tsv").read_text(encoding="utf-8").splitlines()
        for row, line in zip(targets, lines, strict=True):
            row[:] = np.isin(range(len(coarse)), [int(i) for i in line.split("\t")[1].split(",")])
    return targets


def read_sources() -> dict[str, Source]:
    labelled = examples() | {"drills": drills(), "context": read_context()}
    sizes = {
        name: len(source.texts) * (_TAUGHT_WEIGHT if name.endswith("taught") else 1)
        for name, source in labelled.items()
        if name not in _SHARE_OF
    }
    rest = (1 - sum(_SHARE_OF.values())) / sum(sizes.values())
    sources = {}
    for name, source in labelled.items():
        fine = _fine_targets(name, source)
        kinds = fine / fine.sum(axis=1, keepdims=True) if name == "goemotions" else source.targets
        draws = kinds @ (kinds.mean(axis=0) + 1 / len(kinds) ** 0.5) ** -_BALANCE
        if name in _CLEAR_CASES:  # they are balanced as they should be
            draws[:] = 1
        draws *= ROUND * (_SHARE_OF.get(name) or rest * sizes[name]) / draws.sum()
        targets = source.targets / source.targets.sum(axis=1, keepdims=True)
        log_prior = np.log(np.average(targets, axis=0, weights=draws) + _PRIOR_SMOOTHING)
        log_prior *= name not in _AT_FACE_VALUE
        sources[name] = Source(source.texts, targets, fine, draws, log_prior)
    return sources


def _drawn(source: Source, number: int) -> np.ndarray:
    """Evenly: over the rounds, no example comes again before its turn."""
    phases = np.random.default_rng(0).random(len(source.texts))
    before, after = (np.floor(phases + source.draws * n) for n in (number, number + 1))
    return np.arange(len(phases)).repeat((after - before).astype(int))


def batches(sources: dict[str, Source], number: int) -> Iterator[Batch]:
    """Those of the round with this number."""
    rng = np.random.default_rng(number)
    written = sources["written"]
    plain = [written.texts[i] for i in np.flatnonzero(written.targets[:, -1] == 1)]

    def diluted(text: str) -> str:
        if rng.random() > _DILUTED or not text.endswith((".", "!")):
            return text
        others = [plain[i] for i in rng.integers(len(plain), size=rng.integers(1, 3))]
        return " ".join(rng.permutation([text, *others]))

    rows = [
        (
            source.texts[i] if name in ("goemotions", "brighter") else diluted(source.texts[i]),
            source.targets[i],
            source.fine_targets[i],
            source.log_prior,
        )
        for name, source in sources.items()
        for i in _drawn(source, number)
    ]
    texts, *columns = zip(*rows, strict=True)
    columns = [np.array(column, np.float32) for column in columns]
    tokenizer = Tokenizer.from_buffer(base.read_checked(base.TOKENIZER))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)
    tokens = [tokenizer.encode(respell(text)).ids for text in texts]
    for run in np.array_split(rng.permutation(len(rows)), ROUND // (BATCH * _SORTED_BATCHES)):
        alike = np.array_split(sorted(run, key=lambda i: len(tokens[i])), _SORTED_BATCHES)
        for batch in (alike[i] for i in rng.permutation(len(alike))):
            yield Batch([tokens[i] for i in batch], *(column[batch] for column in columns))
