"""Fitting the table to the sentences, through the same sums that the scoring kernel makes."""

from dataclasses import dataclass

import numpy as np
import torch
from entries import Entries
from features import Features
from scipy import sparse
from sources import CLASSES, EMOTIONS, Sentences

from emofast.emotion.table import LENGTH, NORM_WEIGHT, NORMS, SCORES, Table
from emofast.text.strings import pack


@dataclass(frozen=True)
class Recipe:
    """Penalties are on sums of squares, beside the summed loss of the sentences."""

    on_rated: float = 1.0
    on_vectors: float = 1.0
    on_lemma: float = 1.0
    on_form: float = 2.0
    probe_weight: float = 0.2
    steps: int = 200
    length: float = 0.05


class _Product(torch.autograd.Function):
    """A SciPy matrix times a tensor; torch's own sparse product is far slower."""

    @staticmethod
    def forward(context, matrix, dense):
        context.matrix = matrix
        return torch.from_numpy(matrix @ dense.numpy())

    @staticmethod
    def backward(context, gradient):
        return None, torch.from_numpy(context.matrix.T @ gradient.numpy())


class _Sums:
    """Texts as sparse matrices over the entries that they use."""

    def __init__(self, table: Table, texts: list[str]):
        (ids, ends, _), weights = table.read(pack(texts))
        self.used, columns = np.unique(ids, return_inverse=True)
        indptr = np.append(0, ends)
        self.plain, self.negated, self.counted = (
            sparse.csr_array((data.astype(np.float32), columns, indptr))
            for data in (np.maximum(weights, 0), np.maximum(-weights, 0), weights != 0)
        )

    def weighted(self, rows, negation):
        return _Product.apply(self.plain, rows) + _Product.apply(self.negated, rows) @ negation

    def total(self, rows):
        return _Product.apply(self.counted, rows)


def _minimise(loss, parameters, steps: int) -> None:
    optimiser = torch.optim.LBFGS(
        parameters, max_iter=steps, history_size=20, line_search_fn="strong_wolfe"
    )

    def evaluate():
        optimiser.zero_grad()
        (value := loss()).backward()
        return value

    optimiser.step(evaluate)


class _Rows:
    """Each entry's row: linear in its features, plus its lemma's residual, plus its own."""

    def __init__(self, entries: Entries, features: Features, used, width: int, penalties):
        self.scored = torch.from_numpy(entries.scored)[:, None]
        self.rated = torch.from_numpy(features.rated)
        self.vectors = torch.from_numpy(features.vectors)
        self.groups = [self._numbered(names, used) for names in (entries.lemma, entries.spelling)]
        sizes = (
            self.rated.shape[1],
            self.vectors.shape[1],
            *(int(g.max()) + 1 for g in self.groups),
        )
        self.parameters = [torch.zeros(size, width, requires_grad=True) for size in sizes]
        # The optimiser works on parameters whose penalties are all 1, which suits it better.
        self.scales = [penalty**-0.5 for penalty in penalties]

    @staticmethod
    def _numbered(names: list[str], used) -> torch.Tensor:
        """Names that no sentence uses share 0, whose residual stays zero."""
        number = {name: i for i, name in enumerate(dict.fromkeys(names[u] for u in used), 1)}
        return torch.tensor([number.get(name, 0) for name in names])

    def of(self, ids):
        """A function that gives the current rows of these entries."""
        rated, vectors, scored = self.rated[ids], self.vectors[ids], self.scored[ids]
        lemmas, forms = (group[ids] for group in self.groups)

        def rows():
            a, b, by_lemma, by_form = (
                p * s for p, s in zip(self.parameters, self.scales, strict=True)
            )
            own = by_lemma.index_select(0, lemmas) + by_form.index_select(0, forms)
            return scored * (rated @ a + vectors @ b + own)

        return rows

    def penalty(self):
        return sum(parameter.square().sum() for parameter in self.parameters)


def _probes(entries: Entries) -> tuple[list[str], np.ndarray]:
    """Each rated entry in a bare frame, with the classes that it may then be given.

    The sentences say little about such texts, and they are the first that anyone tries.
    """
    grades = entries.ratings[:, : len(EMOTIONS)]
    texts, allowed = [], []
    for i in np.flatnonzero(entries.scored & (grades.max(axis=1) >= 3.5)):
        entry, own = entries.table.entries[i], np.append(grades[i] == grades[i].max(), False)
        if entry == entries.spelling[i]:
            texts.append(entry)
            allowed.append(own)
            if entry == entries.lemma[i] and entry.isalpha():
                texts.append(("I am not ", "I don't feel ", "they were never ")[i % 3] + entry)
                allowed.append(np.append(grades[i] == 0, True))
    return texts, np.array(allowed)


def fit_scores(entries: Entries, features: Features, sentences: Sentences, recipe: Recipe):
    """Each entry's scores and length, and the matrix of negation."""
    probes, allowed = _probes(entries)
    sums, n, k = _Sums(entries.table, sentences.texts + probes), len(sentences.texts), len(CLASSES)
    penalties = recipe.on_rated, recipe.on_vectors, recipe.on_lemma, recipe.on_form
    model = _Rows(entries, features, sums.used, k, penalties)
    negation = torch.zeros(k, k, requires_grad=True)
    targets, barred, used_rows = (
        torch.from_numpy(sentences.targets),
        torch.from_numpy(~allowed),
        model.of(sums.used),
    )
    lengths = recipe.length * model.scored.float()
    scale = 1 / (1 + sums.total(lengths[sums.used]))

    def loss():
        logs = (sums.weighted(used_rows(), negation) * scale).log_softmax(1)
        probed = logs[n:].masked_fill(barred, -1e4).logsumexp(1).sum()
        fit = (targets * logs[:n]).sum() + recipe.probe_weight * probed
        return model.penalty() + 20 * negation.square().sum() - fit

    _minimise(loss, [*model.parameters, negation], recipe.steps)
    with torch.no_grad():
        scores = model.of(slice(None))()
        return (
            (scores - scores.mean(1, keepdim=True)).numpy(),
            lengths.numpy()[:, 0],
            negation.detach().numpy(),
        )


def fit_norm_weights(entries: Entries, features: Features, sentences: Sentences, recipe: Recipe):
    """Each entry's weight in a text's mean norms, and what negation does to valence."""
    sums = _Sums(entries.table, sentences.texts)
    model = _Rows(entries, features, sums.used, 1, (10.0, 10.0, 3.0, 6.0))
    negation = torch.zeros(1, 1, requires_grad=True)
    valences, used_rows = torch.from_numpy(features.norms[sums.used, :1]), model.of(sums.used)
    targets = torch.from_numpy(sentences.valences - 5)[:, None]

    def loss():
        weights = used_rows().clamp(-5, 5).exp() * model.scored[sums.used]
        means = sums.weighted(weights * valences, negation) / (sums.total(weights) + 1e-6)
        return model.penalty() + (1.3 * means - targets).square().sum() / 2

    _minimise(loss, [*model.parameters, negation], recipe.steps)
    with torch.no_grad():
        return (model.of(slice(None))().clamp(-5, 5).exp() * model.scored).numpy(), negation.item()


def fit_table(
    entries: Entries, features: Features, sentences: Sentences, recipe: Recipe, norms=True
) -> Table:
    values, negation = entries.table.values.astype(np.float32), entries.table.negation.copy()
    fitted = fit_scores(entries, features, sentences, recipe)
    values[:, SCORES:], values[:, LENGTH], negation[SCORES:, SCORES:] = fitted
    if norms:
        weights, on_valence = fit_norm_weights(entries, features, sentences, recipe)
        values[:, NORMS], values[:, NORM_WEIGHT] = weights * features.norms, weights[:, 0]
        negation[NORMS, NORMS] = np.diag([on_valence, 0, on_valence])
    from dataclasses import replace

    return replace(entries.table.with_values(values), negation=negation)
