"""Deciding the outputs and their columns, before any row is scored."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa

from emofast.batch.jobs import Job
from emofast.batch.request import Request
from emofast.batch.text_column import text_column
from emofast.emotion.frame_scoring import added_names
from emofast.emotion.scoring import Scorer
from emofast.errors import InputError
from emofast.tables.columns import find_column
from emofast.tables.formats import COMPRESSION_OF, DOCUMENTS, JSON_FORMATS, split_format
from emofast.tables.scanning import Scan
from emofast.tables.schemas import spelled_as, unite
from emofast.tables.sources import Source
from emofast.tables.writing import WRITTEN_AS, Writer

PART_MARK = re.compile(r"\.part-\d{5,}(?!.*\.part-\d{5})")
# Other tools' metadata, such as Spark's, lists the columns and would hide the new ones.
_KEPT_METADATA = (b"pandas", b"geo")


@dataclass(frozen=True)
class Target:
    """One output: its path (None for standard output), its sources by index, and its job."""

    path: Path | None
    sources: range
    job: Job


@dataclass(frozen=True)
class _Columns:
    """What all outputs of a run share."""

    text: str
    keep: list[str]  # the input's columns that are to be written
    reported: list[str]  # those that a report reads
    scores: list[str]  # the scorer's names for the new columns
    added: list[pa.Field]  # the new columns, as the outputs name them


def plan(request: Request, scan: Scan, scorer: Scorer) -> list[Target]:
    """The outputs of a run, or an error if it cannot succeed."""
    job = partial(_job, request, scan, scorer, _choose_columns(request, scan, scorer))
    if request.output is None or not request.mirror:
        format = request.output_format or ("csv" if request.is_streamed else None)
        writer = Writer.of(request.output or Path(), format, verbatim=request.verbatim)
        sources = range(len(scan.sources))
        return [Target(request.output, sources, job(sources, writer))]

    targets: dict[Path, Target] = {}
    for index, file in enumerate(scan.sources):
        is_rewritten = file.member or file.format in WRITTEN_AS
        format = request.output_format or WRITTEN_AS.get(file.format, file.format)
        name = _mirrored_name(file, format if is_rewritten else request.output_format)
        if (path := request.output / _numbered(name, file)) in targets:
            raise InputError(
                f"The output of {file.name} would replace another input's output. "
                "Score them apart, or into one file."
            )
        writer = Writer.of(path, format, verbatim=request.verbatim)
        # The folders already hold the Hive keys, and readers of data sets refuse them twice.
        hidden = () if writer.is_text or writer.is_json else file.partitions
        sources = range(index, index + 1)
        targets[path] = Target(path, sources, job(sources, writer, hidden))
    return list(targets.values())


def _choose_columns(request: Request, scan: Scan, scorer: Scorer) -> _Columns:
    text, names = text_column(scan, request.text), scan.sample.column_names
    reported = []
    if request.question:
        from emofast.batch.run_report import reported_columns

        reported = reported_columns(request.question, scan, text)
    if request.keep is None:
        keep = [n for n in names if n not in scan.derived or (request.split and n == text)]
    else:
        keep = [find_column(names, n, source=scan.name, parameter="keep") for n in request.keep]
    fields = [field for field in scorer.schema if request.explain or field.name != "evidence"]
    scores = [field.name for field in fields]
    renamed = zip(fields, added_names(scores, names, request.prefix), strict=True)
    return _Columns(
        text, keep, reported, scores, [field.with_name(name) for field, name in renamed]
    )


def _job(
    request: Request,
    scan: Scan,
    scorer: Scorer,
    columns: _Columns,
    sources: range,
    writer: Writer,
    hidden: Collection[str] = (),
) -> Job:
    """The job for the output of some sources, which has only the columns that these have."""
    own = unite(scan.schemas[index] for index in sources)
    spelled = zip(own, spelled_as(own.names, scan.sample.column_names), strict=True)
    fields = {name: field.with_name(name) for field, name in spelled}
    needed = columns.reported or [columns.text]
    for name in needed:
        fields.setdefault(name, pa.field(name, pa.string()))
    keeps_all = request.keep is None
    order = fields if keeps_all else dict.fromkeys(columns.keep)
    kept = [
        name for name in order if name in fields and name in columns.keep and name not in hidden
    ]
    extends = writer.is_json and keeps_all
    if extends and all(scan.sources[index].format in JSON_FORMATS for index in sources):
        kept = [name for name in kept if name in scan.derived]  # The records hold the rest.
    read = pa.schema(fields[name] for name in dict.fromkeys(kept + needed))
    if request.split:
        fields[columns.text] = pa.field(columns.text, pa.string())
    metadata = {key: value for key, value in (own.metadata or {}).items() if key in _KEPT_METADATA}
    written = [fields[name] for name in kept] + columns.added
    return Job(
        scorer,
        writer,
        columns=read,
        text=columns.text,
        kept=kept,
        scores=columns.scores,
        schema=pa.schema(written, metadata if keeps_all else None),
        reported=columns.reported,
        extends=extends,
        unsure=request.unsure,
    )


def _numbered(path: Path, source: Source) -> Path:
    """With the number of the piece, if the source is a piece of a file."""
    if not source.span:
        return path
    stem = source.relative.stem if path.name.startswith(source.relative.stem) else path.stem
    return path.with_name(f"{stem}.part-{source.span.number:05}{path.name[len(stem) :]}")


def _mirrored_name(source: Source, format: str | None) -> Path:
    if source.format == DOCUMENTS or source.relative.name in ("", "-"):
        raise InputError(f"{source.name} gives one table, with no name. Give `output=` a file.")
    path = source.relative
    if not format:
        return path
    if path.suffix[1:].lower() in (*COMPRESSION_OF, "zip"):
        path = path.with_suffix("")
    stem = path.stem if split_format(path.name)[0] else path.name
    return path.with_name(f"{stem}.{format.lstrip('.')}")
