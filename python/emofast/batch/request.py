"""What a run is asked to do."""

import hashlib
import os
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import emofast
from emofast.emotion.scoring import Scorer, Split
from emofast.tables.atomic import is_device
from emofast.tables.formats import BLOCK_BYTES
from emofast.tables.locations import Location, locate
from emofast.tables.read_options import ReadOptions
from emofast.tables.sources import Source

if TYPE_CHECKING:
    from emofast.findings.breakdown import Question

_CHECKED_BYTES = 1 << 16  # at each end of an input; to check it all would cost a pass


@dataclass(frozen=True)
class Request:
    """The options of ``emofast score``, under the names of its flags.

    Attributes
    ----------
    output : Path or None
        None for standard output.
    store : Location or None
        Where the output goes in an object store. `output` is then its local twin.
    mirror : bool
        Whether `output` is a folder, to hold one file for each input.
    question : Question or None
        What the report is to answer, if there is one.
    side_files : tuple of Path
        Other files of the run, which are written when it is over.
    """

    inputs: tuple[str, ...]
    output: Path | None = None
    store: Location | None = None
    mirror: bool = False
    read_options: ReadOptions = field(default_factory=ReadOptions)
    output_format: str | None = None
    text: str | None = None
    keep: tuple[str, ...] | None = None
    prefix: str | None = None
    verbatim: bool = False
    model: Path | str | None = None  # a file, or a built-in model's name
    corrections: Path | None = None
    emotions: dict[str, list[str]] | None = None
    neutral: bool | None = None
    threshold: float | None = None
    unsure: int | None = None
    explain: bool = False
    split: Split | None = None
    question: "Question | None" = None
    quotes: bool = False
    rejects: Path | None = None
    side_files: tuple[Path, ...] = ()
    jobs: int | None = None
    resume: bool = False
    scheduler: str | None = None

    @property
    def is_streamed(self) -> bool:
        """Whether the rows go to a pipe or a device, where they cannot be taken back."""
        return self.output is None or is_device(self.output)

    @property
    def in_parts(self) -> bool:
        """Whether workers read and write the files themselves, one output for each piece."""
        return self.mirror and self.scheduler is not None

    @property
    def asked_columns(self) -> list[str]:
        """Those by which the report divides the rows."""
        return self.question.asked_columns if self.question else []

    @property
    def expected_columns(self) -> list[str]:
        """The column that marks the header, and the nested fields that are to be columns."""
        named = *self.asked_columns, *(self.keep or ())
        return [self.text or "text", *(name for name in named if "." in name)]

    def destination(self, path: Path) -> Location:
        """Where `output`, or a file below it, ends up."""
        if self.store and self.output:
            return self.store / path.relative_to(self.output)
        return Location(path)

    def files_read(self, sources: list[Source]) -> list[Location]:
        """All that the run reads."""
        files = [file.path for source in sources for file in source.files]
        others = self.model, self.corrections
        return files + [locate(path) for path in others if isinstance(path, Path)]

    def scorer(self) -> Scorer:
        """The scorer, on one thread: the run spreads whole pieces over the threads instead."""
        model = emofast.correct(self.corrections, self.model) if self.corrections else self.model
        return Scorer(
            model,
            emotions=self.emotions,
            neutral=self.neutral,
            threshold=self.threshold,
            explain=self.explain,
            split=self.split,
            n_jobs=1,
        )

    def fingerprint(self, sources: list[Source], scorer: Scorer) -> dict[str, str]:
        """All that decides the rows, by the name under which a change is reported."""
        files = [file for source in sources for file in source.files]
        deciding = replace(
            self,
            inputs=(),
            output=None,
            store=None,
            model=None,
            corrections=None,
            rejects=self.rejects and Path(),
            quotes=False,
            side_files=(),
            jobs=None,
            resume=False,
            scheduler="any" if self.in_parts else None,
        )
        return {
            "the version of emofast": f"{emofast.__version__} {BLOCK_BYTES}",
            "the input": hashlib.sha256("".join(map(_identify, files)).encode()).hexdigest(),
            "the model": scorer.model.checksum,
            "the options": repr(deciding),
        }


def _identify(source: Source) -> str:
    if source.is_pipe:  # There is no telling what comes through it, so it never matches.
        return os.urandom(8).hex()
    with source.path.open() as file:
        checksum = zlib.crc32(file.read(_CHECKED_BYTES))
        file.seek(max(source.size - _CHECKED_BYTES, 0))
        checksum = zlib.crc32(file.read(), checksum)
    # Not the time of the last change of status, which restoring a disk moves.
    return ascii((str(source.path.absolute()), source.relative, source.stamp[:2], checksum))
