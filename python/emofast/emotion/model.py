"""The one frozen model behind the built-in scores and all that is fitted."""

import os
import zipfile
import zlib
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

import numpy as np

from emofast._kernels.arrays import Array
from emofast.emotion.categories import NEUTRAL, Groups, choose_groups
from emofast.emotion.heads.rows import Head
from emofast.emotion.heads.word_table import WordTable
from emofast.emotion.model_file import (
    FORMAT_VERSION,
    Contents,
    ModelPart,
    digest,
    read_file,
    write_file,
)
from emofast.errors import InputError

BUILTIN_PATH = Path(__file__).with_name("builtin.emofast")
_TABLE_NAMES = ("fast", "builtin")
MODEL_NAMES = (*_TABLE_NAMES, "accurate", "fine")
MOST_TOP_WORDS = 500  # for each emotion, in `Model.about`; more would swell the file

# What a file calls each kind of head, and its class, which is imported only for such a model.
_HEADS = {
    "table": "emofast.emotion.heads.word_table:WordTable",
    "topics": "emofast.emotion.heads.projections:TopicProjection",
    "points": "emofast.emotion.heads.projections:NormProjection",
    "blend": "emofast.emotion.heads.blend:Blend",
    "learnt": "emofast.emotion.heads.learnt:Learnt",
    "contextual": "emofast.emotion.heads.contextual:Contextual",
}
_KINDS = {name.partition(":")[2]: kind for kind, name in _HEADS.items()}


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A frozen model, as `emofast.correct` gives it and as a fitted classifier holds it.

    Pass it wherever ``model=`` is taken. It is not meant to be constructed.

    Attributes
    ----------
    categories : tuple of str
        What it has scores for, beside neutral.
    groups : dict of str to list of str
        The emotions that it answers with, and the categories that make up each.
    neutral : bool
        Whether it answers ``neutral`` unless told otherwise.
    threshold : float
        The least score that an emotion needs.
    about : dict
        How it was fitted, in plain JSON values.

    Examples
    --------
    >>> import emofast
    >>> emofast.correct({"sick": "joy"}).classes
    ('anger', 'disgust', 'fear', 'joy', 'sadness', 'surprise', 'neutral')
    """

    head: Head = field(repr=False)  # scores sentences; the rest makes a label of its scores
    categories: tuple[str, ...]
    groups: Groups
    neutral: bool = True
    threshold: float = 0.0
    about: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Model of {', '.join(self.groups)}>"

    @property
    def classes(self) -> tuple[str, ...]:
        """Its emotions, and then neutral."""
        return (*self.groups, NEUTRAL)

    @property
    def table(self) -> WordTable:
        """The head, or the word table that it builds on.

        :meta private:
        """
        return cast(WordTable, getattr(self.head, "table", self.head))

    def with_table(self, table: WordTable, corrected: Array) -> "Model":
        """With a table in which the entries `corrected` have new meanings.

        :meta private:
        """
        head: Any = self.head
        if hasattr(head, "corrected"):
            head = replace(head, corrected=np.union1d(head.corrected, corrected))
        return replace(self, head=table if head is self.table else replace(head, table=table))

    @cached_property
    def checksum(self) -> str:
        """The SHA-256 of what `save` writes, or of the file that it was opened from."""
        return digest(self._contents().packed())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file, whole or not at all.

        Parameters
        ----------
        path : path
            The file, which `emofast.load` opens and every ``model=`` takes. It is replaced.

        Examples
        --------
        >>> import emofast
        >>> emofast.correct({"sick": "joy"}).save("skating.emofast")
        >>> emofast.score("That trick was sick", model="skating.emofast")["emotion"].to_pylist()
        ['joy']
        """
        write_file(self._contents(), path)

    def _contents(self) -> Contents:
        assert isinstance(self.head, ModelPart)
        members: dict[str, bytes] = {}
        head = {
            "kind": _KINDS[type(self.head).__name__],
            "head": self.head.describe("head", members),
        }
        names = "categories", "groups", "neutral", "threshold", "about"
        return Contents(head | {name: getattr(self, name) for name in names}, members)


def _open(path: Path) -> Model:
    contents, checksum = read_file(path)
    if contents.header["version"] < FORMAT_VERSION:
        from emofast.emotion.migration import from_version_1

        contents = from_version_1(contents)
    header, members = contents
    model = Model(
        resolve_name(_HEADS[header["kind"]]).restore(header["head"], "head", members),
        tuple(header["categories"]),
        header["groups"],
        bool(header["neutral"]),
        float(header["threshold"]),
        header["about"],
    )
    if not (
        model.head.n_classes == len(model.categories) + 1
        and choose_groups(model.groups, model.categories) == model.groups
        and "".join(model.groups).encode()  # refuses a lone surrogate, as Arrow would
        and isinstance(model.about, dict)
    ):
        raise ValueError("its parts do not fit together")
    vars(model)["checksum"] = checksum
    return model


def load_model(path: str | os.PathLike[str]) -> Model:
    try:
        return _open(Path(path))
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        names = "" if Path(path).suffix else ", or name a built-in model: fast, accurate or fine"
        raise InputError(
            f"{path} cannot be read: {error.strerror}. Check the path{names}."
        ) from error
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
        *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
    ) as error:
        reason = " ".join(str(error).split())[:100]
        raise InputError(
            f"{path} is damaged or is not an emofast model ({reason}). Copy or fit it again."
        ) from error


@cache
def builtin_model() -> Model:
    return load_model(BUILTIN_PATH)


@cache
def _encoder_model(name: str) -> Model:
    from emofast.emotion.encoder.runtime import open_encoder
    from emofast.emotion.heads.blend import Blend
    from emofast.emotion.tuning import shipped_tuning

    fast, tuning = builtin_model(), shipped_tuning()
    open_encoder(tuning.adapters)  # so that what is missing is said before any work is done
    categories = tuple(tuning.fine_categories) if name == "fine" else fast.categories
    head = Blend(fast.table, tuning.adapters, getattr(tuning, name))
    return Model(head, categories, {category: [category] for category in categories})


def is_model_name(model: Any) -> bool:
    """Only a string is a name: a file that is called so is ``./fast``, or ``Path("fast")``."""
    return isinstance(model, str) and model in MODEL_NAMES


def resolve_model(model: Any) -> Model:
    """The model meant by None, a name, a path, a fitted classifier or a `Model`."""
    if model is None:
        return builtin_model()
    if isinstance(model, Model):
        return model
    if is_model_name(model):
        return builtin_model() if model in _TABLE_NAMES else _encoder_model(model)
    if isinstance(model, str | os.PathLike):
        return load_model(model)
    if hasattr(type(model), "_fitted_model"):
        return resolve_model(model._fitted_model())
    raise TypeError(
        f"model is {type(model).__name__}; expected a built-in model's name, a path, a Model, or a "
        "fitted EmotionClassifier or SupervisedClassifier."
    )
