"""The study of Kim, Valitutti and Calvo (2010), run again beside its published figures."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from emofast import datasets
from emofast.datasets.corpus_files import FilePath, MissingFiles, find_files
from emofast.emotion.classifier import EmotionClassifier
from emofast.emotion.scoring import score
from emofast.errors import InputError
from emofast.evaluation.measures import evaluate
from emofast.evaluation.results import Evaluation
from emofast.tables.json_figures import as_json

BASELINE = "MCB"
METHODS = {"CLSA": "lsa", "CPLSA": "plsa", "CNMF": "nmf", "DIM": "vad"}


class Published(NamedTuple):
    """Macro scores from the paper's Table 4, and kappa where its section 5.2 states one."""

    precision: float
    recall: float
    f1: float
    kappa: float | None = None


PUBLISHED = {
    "SemEval": {
        "MCB": Published(0.077, 0.250, 0.118, 0.0),
        "CLSA": Published(0.363, 0.348, 0.340),
        "CPLSA": Published(0.189, 0.282, 0.219),
        "CNMF": Published(0.523, 0.506, 0.505, 0.382),
        "DIM": Published(0.446, 0.422, 0.386),
    },
    "ISEAR": {
        "MCB": Published(0.100, 0.250, 0.143, 0.0),
        "CLSA": Published(0.484, 0.282, 0.228, 0.031),
        "CPLSA": Published(0.260, 0.317, 0.270, 0.099),
        "CNMF": Published(0.461, 0.258, 0.166, 0.011),
        "DIM": Published(0.528, 0.417, 0.372, 0.210),
    },
    "Fairy tales": {
        "MCB": Published(0.102, 0.250, 0.145, 0.0),
        "CLSA": Published(0.662, 0.640, 0.630, 0.506),
        "CPLSA": Published(0.282, 0.307, 0.280),
        "CNMF": Published(0.747, 0.731, 0.733, 0.652),
        "DIM": Published(0.530, 0.404, 0.419, 0.304),
    },
}
# The paper's Table 1: anger, fear, joy and sadness.
PUBLISHED_COUNTS = {
    "SemEval": [62, 124, 148, 145],
    "ISEAR": [2168, 1090, 1090, 1082],
    "Fairy tales": [218, 166, 445, 264],
}


@dataclass(frozen=True)
class Rerun:
    r"""The results on one corpus.

    Attributes
    ----------
    counts : dict of str to int
        Its texts per emotion.
    recipe : dict of str to Evaluation
        The baseline and the four methods, with ``preset="paper"``.
    defaults : dict of str to Evaluation
        The four methods with emofast's defaults, made to choose among the four emotions.
    builtin : Evaluation
        The built-in model, made to choose likewise.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> lines = "1@2@He was furious\n2@3@She was afraid\n3@4@They were happy\n4@6@It was sad"
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "made-up.agree").write_text(lines)
    ...     study = reproduce(folder)
    >>> study.corpora["Fairy tales"].builtin.accuracy
    1.0
    """

    counts: dict[str, int]
    recipe: dict[str, Evaluation]
    defaults: dict[str, Evaluation]
    builtin: Evaluation


@dataclass(frozen=True)
class Study:
    r"""The result of `reproduce`.

    Attributes
    ----------
    corpora : dict of str to Rerun
        The results on each corpus that was found.
    resources : dict of str to path or None
        The ``lexicon``, ``norms`` and ``stop_words`` of the recipe. None is the built-in one.
    notes : list of str
        What was missing, and what stood in for it.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> lines = "1@2@He was furious\n2@3@She was afraid\n3@4@They were happy\n4@6@It was sad"
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "made-up.agree").write_text(lines)
    ...     study = reproduce(folder)
    >>> list(study.corpora)
    ['Fairy tales']
    """

    corpora: dict[str, Rerun]
    resources: dict[str, Path | None]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        r"""Give every figure, and the paper's, as JSON values.

        Returns
        -------
        dict
            With None for what is undefined.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> lines = "1@2@He was furious\n2@3@She was afraid\n3@4@They were happy\n4@6@It was sad"
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     _ = pathlib.Path(folder, "made-up.agree").write_text(lines)
        ...     study = reproduce(folder)
        >>> study.to_dict()["corpora"]["Fairy tales"]["paper"]["CNMF"]["f1"]
        0.733
        """
        corpora = {
            name: {"paper": {method: row._asdict() for method, row in PUBLISHED[name].items()}}
            | vars(rerun)
            for name, rerun in self.corpora.items()
        }
        return dict(as_json(vars(self) | {"corpora": corpora}))


def reproduce(
    folder: FilePath,
    *,
    lexicon: FilePath | None = None,
    norms: FilePath | None = None,
    stop_words: FilePath | None = None,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> Study:
    r"""Run the baseline and the four methods on SemEval-2007, ISEAR and the fairy tales.

    Parameters
    ----------
    folder : path
        Holds the corpora, at any depth. One that is missing is left out, with a note.
    lexicon, norms, stop_words : path, optional
        By default these are looked for in `folder`: WordNet-Affect's lists, ANEW or else
        Warriner's norms, and TMG's ``common_words``. Built-in ones stand in, with a note.
    random_state : int, default=0
        Seeds the factorisations and the bootstrap.
    n_jobs : int, optional
        The number of threads. It never changes the result.

    Returns
    -------
    Study

    Examples
    --------
    >>> import pathlib, tempfile
    >>> lines = "1@2@He was furious\n2@3@She was afraid\n3@4@They were happy\n4@6@It was sad"
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "made-up.agree").write_text(lines)
    ...     study = reproduce(folder)
    >>> study.corpora["Fairy tales"].recipe["MCB"].accuracy
    0.25
    """
    corpora, notes = [], []
    for load in datasets.load_semeval, datasets.load_isear, datasets.load_tales:
        try:
            corpora.append(load(folder))
        except MissingFiles as error:
            notes.append(str(error))
    if not corpora:
        raise InputError(
            f"{folder} holds none of SemEval-2007, ISEAR and Alm's tales. Unpack them into it."
        )
    given = {"lexicon": lexicon, "norms": norms, "stop_words": stop_words}
    resources = _find_resources(folder) | {name: Path(path) for name, path in given.items() if path}
    for name, path in resources.items():
        if path is None:
            notes.append(f"The recipe ran on the built-in {name}, not the paper's. Give `{name}=`.")
    if (used := resources["norms"]) and "anew" not in used.name.lower():
        notes.append(f"DIM ran on the norms in {used.name}. The paper used ANEW.")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*not the paper's")  # the notes say so
        reruns = {each.name: _rerun(each, resources, random_state, n_jobs) for each in corpora}
    return Study(reruns, resources, notes)


def _find_resources(folder: FilePath) -> dict[str, Path | None]:
    def first(*patterns: str) -> Path | None:
        return next((path for pattern in patterns for path in find_files(folder, pattern)), None)

    tables = [f"*{name}*.{ending}" for name in ("anew", "warriner") for ending in ("csv", "txt")]
    sadness = first("sadness.txt")
    return {
        "lexicon": sadness and sadness.parent,
        "norms": first(*tables),
        "stop_words": first("*common_words*"),
    }


def _rerun(
    corpus: datasets.Corpus, resources: dict[str, Path | None], seed: int, n_jobs: int | None
) -> Rerun:
    def measure(predicted: Any) -> Evaluation:
        return evaluate(corpus.labels, predicted, random_state=seed)

    def each_method(norms: Path | None = None, **options: Any) -> dict[str, Evaluation]:
        results = {}
        for name, method in METHODS.items():
            needed = norms if method == "vad" else None  # reading them takes longer than a fit
            model = EmotionClassifier(
                method, norms=needed, random_state=seed, n_jobs=n_jobs, **options
            )
            results[name] = measure(model.fit_predict(corpus.texts))
        return results

    forced: dict[str, Any] = {"emotions": datasets.EMOTIONS, "neutral": False}
    builtin = measure(score(corpus.texts, n_jobs=n_jobs, **forced)["emotion"])
    majority = measure([builtin.baseline.label] * len(corpus))
    recipe = {BASELINE: majority, **each_method(preset="paper", **resources)}
    return Rerun(corpus.counts, recipe, each_method(**forced), builtin)
