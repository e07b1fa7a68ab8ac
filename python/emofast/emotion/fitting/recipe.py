"""From a classifier's parameters and some texts to a fitted model."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from emofast._kernels.arrays import Array
from emofast._kernels.blas import serial_blas
from emofast.emotion.categories import NEUTRAL, Emotions, Groups, choose_groups
from emofast.emotion.fitting import anchored, paper, seeds
from emofast.emotion.fitting.shards import Shards
from emofast.emotion.fitting.terms import Terms, choose_terms
from emofast.emotion.heads.projections import NormProjection, TopicProjection
from emofast.emotion.heads.word_table import WordTable
from emofast.emotion.lexicon import Lexicon, read_lexicon, read_stop_words
from emofast.emotion.model import MOST_TOP_WORDS, Model, builtin_model
from emofast.emotion.norms import Norms, read_norms
from emofast.errors import InputError

_SENTIMENTS = {"positive", "negative"}
_CLEAR_LEAD = 0.1  # of the strongest word's lead; a word with less is listed for no emotion
# A word list knows less than the built-in model, so the corpus counts for more.
_TRUST_OVER_A_LEXICON = 4.0
_BUILTIN_LIST_SIZE = 200  # words for each emotion, where the paper's lists are not given
_FARTHEST = 16.0  # beyond any two points on scales of 1 to 9


@dataclass(frozen=True)
class Recipe:
    """The parameters of `EmotionClassifier`, with its files read."""

    method: str
    lexicon: Lexicon | None
    norms: Norms | None
    emotions: Emotions | None
    neutral: bool
    preset: str | None
    stop_words: list[str] | None
    n_components: int | None
    threshold: float | None
    random_state: int

    @classmethod
    def read(
        cls, lexicon: Any, norms: Any, emotions: Any, stop_words: Any, **others: Any
    ) -> "Recipe":
        return cls(
            lexicon=None if lexicon is None else read_lexicon(lexicon),
            norms=None if norms is None else read_norms(norms),
            emotions=list(emotions) if isinstance(emotions, Iterator) else emotions,
            stop_words=None if stop_words is None else read_stop_words(stop_words),
            **others,
        )

    def plain(self) -> dict[str, Any]:
        """Parameters in JSON's types that give the same model, and name no file."""
        lexicon: Any = {
            emotion: dict(entries) if any(w != 1 for _, w in entries) else [e for e, _ in entries]
            for emotion, entries in (self.lexicon or {}).items()
        }
        norms = self.norms and dict(zip(self.norms.words, self.norms.points.tolist(), strict=True))
        return vars(self) | {"lexicon": lexicon or None, "norms": norms}

    def groups(self, available: list[str]) -> Groups:
        if self.emotions is not None:
            return choose_groups(self.emotions, available)
        if self.preset and set(paper.EMOTIONS) <= set(available):
            return choose_groups(paper.EMOTIONS, available)
        emotions = [name for name in available if name not in {*_SENTIMENTS, NEUTRAL}]
        return choose_groups(emotions or available, available)

    def merged(self, lexicon: Lexicon) -> Lexicon:
        groups = self.groups(list(lexicon)).items()
        return {
            name: [entry for part in parts for entry in lexicon[part]] for name, parts in groups
        }


def _top_words(model: Model, terms: Terms) -> dict[str, list[str]]:
    """The corpus's best evidence of each emotion: by their lead, and by their use."""
    table, ids = model.table, np.flatnonzero(terms.term_of >= 0)
    ids = ids[np.unique(terms.term_of[ids], return_index=True)[1]]  # a stem's commonest form
    scores = table.scores[ids].astype(np.float32)
    use = np.log1p(terms.totals[terms.term_of[ids]])
    top = {}
    for emotion, parts in model.groups.items():
        own = np.isin([*model.categories, NEUTRAL], parts)
        lead = scores[:, own].max(axis=1) - scores[:, ~own].max(axis=1)
        clear = np.flatnonzero(lead > _CLEAR_LEAD * lead.max(initial=0))
        order = np.argsort(-(lead * use)[clear], kind="stable")[:MOST_TOP_WORDS]
        top[emotion] = [table.entries[entry] for entry in ids[clear[order]]]
    return top


def _without(table: WordTable, stop_words: list[str]) -> WordTable:
    table, ids = table.with_entries(stop_words)
    blank = dict.fromkeys(["scores", "norms", "norm_weights", "known", "lengths"], 0)
    return table.redefined(ids, **blank)


def _fit_anchored(recipe: Recipe, shards: Shards) -> tuple[Model, Terms]:
    start = builtin_model()
    if recipe.lexicon:
        lexicon = recipe.merged(recipe.lexicon)
        start = Model(
            seeds.with_lexicon(start.table, lexicon), tuple(lexicon), {e: [e] for e in lexicon}
        )
    else:
        start = replace(start, groups=recipe.groups(list(start.categories)))
    table = seeds.with_norms(start.table, recipe.norms) if recipe.norms else start.table
    table = _without(table, recipe.stop_words) if recipe.stop_words else table
    k = recipe.n_components
    k = anchored.default_components(recipe.method, table) if k is None else k
    if recipe.method in ("nmf", "plsa") and 0 < k < table.n_classes:
        raise InputError(
            f"n_components is {k}, but each of the {table.n_classes} classes, neutral included, "
            "needs a topic. Give that many or more."
        )
    if k and recipe.method != "vad":
        table = anchored.with_corpus_words(table, shards)
    terms = anchored.learnable_terms(table, shards)
    if recipe.method == "vad":
        points = anchored.place_classes(shards, table, adapt=k > 0)
        distance = _FARTHEST if recipe.threshold is None else recipe.threshold
        return replace(start, head=points, threshold=-distance), terms
    trust = _TRUST_OVER_A_LEXICON if recipe.lexicon else 1.0
    table = anchored.refine_scores(recipe.method, shards, terms, k, recipe.random_state, trust)
    # LSA's regression has taken in the shares, and a lexicon's would only reflect its lists' sizes.
    if k and recipe.method != "lsa" and not recipe.lexicon:
        table = anchored.favour_common_classes(table, shards, terms.table)
    return replace(start, head=table, threshold=recipe.threshold or 0.0), terms


def _builtin_resources(
    recipe: Recipe, english: list[str], ids: Array
) -> tuple[Lexicon, Norms, list[str]]:
    """The user's lexicon, norms and stop list, or emofast's own in their place."""
    needed = ("lexicon", "stop_words", *(["norms"] if recipe.method == "vad" else []))
    if lacking := [name for name in needed if getattr(recipe, name) is None]:
        warnings.warn(
            f'preset="paper" is running on the built-in {" and ".join(lacking)}, which are not the '
            "paper's: it used WordNet-Affect, ANEW and the TMG stop list.",
            stacklevel=6,  # whoever called `fit`
        )
    model, lexicon = builtin_model(), recipe.lexicon
    if lexicon is None:
        strongest = (
            model.table.strongest(c, ids, _BUILTIN_LIST_SIZE) for c in range(len(model.categories))
        )
        lists = ([(model.table.entries[entry], 1.0) for entry in best] for best in strongest)
        lexicon = dict(zip(model.categories, lists, strict=True))
    norms = recipe.norms or Norms(
        english,
        5 + model.table.norms[ids] / model.table.norm_weights[ids, np.newaxis].astype(np.float32),
    )
    stop_words = read_stop_words("english") if recipe.stop_words is None else recipe.stop_words
    return lexicon, norms, stop_words


def _fit_published(recipe: Recipe, shards: Shards) -> tuple[Model, Terms]:
    builtin = builtin_model().table
    is_word = [entry.isalpha() and entry.isascii() and len(entry) > 2 for entry in builtin.entries]
    ids = np.flatnonzero(is_word & (builtin.lengths > 0))
    english = [builtin.entries[entry] for entry in ids.tolist()]
    lexicon, norms, stop_words = _builtin_resources(recipe, english, ids)
    lexicon = recipe.merged(lexicon)
    documents = paper.emotion_documents(lexicon, english)
    extended = shards.extended(documents)
    table, stem_ids = paper.stem_table(extended, english, norms, set(stop_words), list(lexicon))

    projection: NormProjection | TopicProjection
    if recipe.method == "vad":
        projection = paper.fit_points(table, dict(zip(lexicon, documents, strict=True)))
        terms = choose_terms(shards, projection.table, stem_ids, least_count=1)
        threshold = -(paper.GREATEST_DISTANCE if recipe.threshold is None else recipe.threshold)
    elif recipe.n_components == 0:
        raise InputError('preset="paper" needs a factorisation. Give n_components of 1 or more.')
    else:
        k, seed = recipe.n_components or len(lexicon), recipe.random_state
        terms, projection = paper.fit_topics(
            recipe.method, extended, table, stem_ids, documents, k, seed
        )
        threshold = paper.LEAST_COSINE if recipe.threshold is None else recipe.threshold
        projection = replace(projection, least_cosine=threshold)
    groups = {emotion: [emotion] for emotion in lexicon}
    return Model(projection, tuple(lexicon), groups, threshold=threshold), terms


def fit_model(recipe: Recipe, shards: Shards) -> Model:
    if not shards.total(len):
        raise InputError("There are no texts to fit on. Give at least one.")
    with serial_blas():
        model, terms = (_fit_published if recipe.preset else _fit_anchored)(recipe, shards)
    parameters = recipe.plain()
    if recipe.emotions is not None:
        parameters["emotions"] = recipe.groups(list(recipe.lexicon or builtin_model().categories))
    about = {"parameters": parameters, "top_words": _top_words(model, terms)}
    return replace(model, neutral=recipe.neutral, about=about)
