"""Options that go together. A command takes a group as one argument, and shows each as a flag."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from emofast.cli.options import for_fitting, for_input, for_model, for_report

if TYPE_CHECKING:
    from emofast.findings.breakdown import Question
    from emofast.tables import ReadOptions


def with_groups_as_flags(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it, which knows no groups: with a parameter for each field."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {n: p.annotation for n, p in own.items() if is_dataclass(p.annotation)}

    @wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        command(**given)

    flags = [
        flag.replace(kind=flag.KEYWORD_ONLY)
        for name, parameter in own.items()
        for flag in (
            inspect.signature(groups[name]).parameters.values() if name in groups else [parameter]
        )
    ]
    vars(run)["__signature__"] = inspect.Signature(flags)
    return run


@dataclass(frozen=True)
class FormatFlags:
    """How a file is spelt."""

    input_format: Annotated[
        str | None,
        for_input(
            metavar="FORMAT",
            help='An extension, such as csv or jsonl, or "documents" for a row per text file.',
        ),
    ] = None
    encoding: Annotated[
        str | None, for_input(metavar="NAME", help="The encoding, if not UTF-8, UTF-16 or cp1252.")
    ] = None
    separator: Annotated[
        str | None, for_input(metavar="CHARACTER", help='What stands between cells, or "tab".')
    ] = None
    sheet: Annotated[str | None, for_input(metavar="NAME", help="The sheet of a workbook.")] = None

    def read_options(self) -> "ReadOptions":
        from emofast.tables import ReadOptions

        header = not getattr(self, "no_header", False)
        return ReadOptions(self.input_format, self.encoding, self.separator, self.sheet, header)


@dataclass(frozen=True)
class InputFlags(FormatFlags):
    """The same for files of texts, which may lack a header."""

    no_header: Annotated[
        bool,
        for_input("--no-header", help="The first row is data. Columns are column_1, column_2, ..."),
    ] = False


@dataclass(frozen=True)
class ModelFlags:
    """A group whose fields are keyword arguments of a classifier or a scorer."""

    def parameters(self) -> dict[str, Any]:
        """Those that were given."""
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class EmotionFlags(ModelFlags):
    """The labels that a model may give."""

    emotions: Annotated[
        str | None,
        for_model(metavar="LIST", help="Only these emotions, as in joy,anger+disgust. + merges."),
    ] = None
    neutral: Annotated[
        bool | None, for_model(help="Allow the label neutral, or always choose an emotion.")
    ] = None

    def parameters(self) -> dict[str, Any]:
        from emofast.emotion.categories import parse_emotions

        parsed = {} if self.emotions is None else {"emotions": parse_emotions(self.emotions)}
        return super().parameters() | parsed


@dataclass(frozen=True)
class WordListFlags(ModelFlags):
    """The word lists that a fit starts from."""

    lexicon: Annotated[
        Path | None,
        for_fitting(
            metavar="PATH",
            help="Seed words: a word-emotion table, a folder of EMOTION.txt lists, or a .dic file.",
        ),
    ] = None
    norms: Annotated[
        Path | None,
        for_fitting(metavar="FILE", help="A table of words' valence, arousal and dominance."),
    ] = None
    stop_words: Annotated[Path | None, for_fitting(metavar="FILE", help="Words to ignore.")] = None

    @property
    def files(self) -> list[Path | None]:
        return [self.lexicon, self.norms, self.stop_words]


@dataclass(frozen=True)
class FittingFlags(WordListFlags):
    """The parameters of `EmotionClassifier` that only a fit has a use for."""

    preset: Annotated[
        str | None, for_fitting(metavar="NAME", help='"paper" for the recipe of Kim et al. (2010).')
    ] = None
    n_components: Annotated[
        int | None, for_fitting(metavar="N", help="The rank of the factorisation.")
    ] = None
    threshold: Annotated[
        float | None, for_fitting(metavar="SCORE", help="The cut-off between emotion and neutral.")
    ] = None


@dataclass(frozen=True)
class BreakdownFlags:
    """How a report divides the rows."""

    by: Annotated[
        list[str] | None,
        for_report(metavar="COLUMN", help="Compare this column's groups. Repeatable."),
    ] = None
    time: Annotated[
        str | None, for_report(metavar="COLUMN", help="Follow the emotions over these dates.")
    ] = None
    every: Annotated[
        str | None,
        for_report(metavar="PERIOD", help="hour, day, week, month or year. By default, what fits."),
    ] = None
    date_order: Annotated[
        str | None, for_report(metavar="ORDER", help="dmy, mdy or ymd, for dates like 01/02/2024.")
    ] = None
    time_zone: Annotated[
        str | None,
        for_report(metavar="NAME", help="Show times with an offset in a zone like Europe/Paris."),
    ] = None

    def question(self) -> "Question":
        from emofast.findings.breakdown import Question

        by = tuple(self.by or ())
        return Question(by, self.time, self.every, self.date_order, self.time_zone)
