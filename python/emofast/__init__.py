"""Find the emotions in text, fast.

>>> import emofast
>>> emofast.score(["We got the job!", "My dog passed away."])["emotion"].to_pylist()
['joy', 'sadness']
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from emofast import accel, agreement, datasets, evaluation, reports
    from emofast._kernels import backend
    from emofast.decomposition.nmf import NMF
    from emofast.decomposition.plsa import PLSA
    from emofast.decomposition.svd import TruncatedSVD
    from emofast.emotion.classifier import EmotionClassifier, load
    from emofast.emotion.corrections import correct
    from emofast.emotion.frame_scoring import score_batches, score_frame
    from emofast.emotion.scoring import score
    from emofast.emotion.supervised import SupervisedClassifier
    from emofast.errors import InputError
    from emofast.findings.summarizing import summarize
    from emofast.findings.topic_model import topics
    from emofast.text.vectorizers import CountVectorizer, TfidfVectorizer
    from emofast.text.weighting import LogEntropyTransformer, TfidfTransformer

__all__ = [
    "NMF",
    "PLSA",
    "CountVectorizer",
    "EmotionClassifier",
    "InputError",
    "LogEntropyTransformer",
    "SupervisedClassifier",
    "TfidfTransformer",
    "TfidfVectorizer",
    "TruncatedSVD",
    "accel",
    "agreement",
    "backend",
    "correct",
    "datasets",
    "evaluation",
    "load",
    "reports",
    "score",
    "score_batches",
    "score_frame",
    "summarize",
    "topics",
]
__version__ = "0.2.0"

# Everything loads on first use: importing scikit-learn takes longer than scoring a million texts.
_MODULE_OF = {
    "NMF": "decomposition.nmf",
    "PLSA": "decomposition.plsa",
    "CountVectorizer": "text.vectorizers",
    "EmotionClassifier": "emotion.classifier",
    "InputError": "errors",
    "LogEntropyTransformer": "text.weighting",
    "SupervisedClassifier": "emotion.supervised",
    "TfidfTransformer": "text.weighting",
    "TfidfVectorizer": "text.vectorizers",
    "TruncatedSVD": "decomposition.svd",
    "backend": "_kernels",
    "correct": "emotion.corrections",
    "load": "emotion.classifier",
    "score": "emotion.scoring",
    "score_batches": "emotion.frame_scoring",
    "score_frame": "emotion.frame_scoring",
    "summarize": "findings.summarizing",
    "topics": "findings.topic_model",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'emofast' has no attribute {name!r}")
    if name not in _MODULE_OF:
        return import_module(f"emofast.{name}")
    found = globals()[name] = getattr(import_module(f"emofast.{_MODULE_OF[name]}"), name)
    return found


def __dir__() -> list[str]:
    return __all__
