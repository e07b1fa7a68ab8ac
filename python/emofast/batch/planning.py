"""Deciding the outputs and their columns, before any row is scored."""

import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from emofast.batch.jobs import Job
from emofast.batch.request import Request
from emofast.batch.text_column import text_column
from emofast.emotion.frame_scoring import added_names
from emofast.emotion.scoring import Scorer
from emofast.errors import InputError
from emofast.tables.atomic import is_device
from emofast.tables.columns import find_column
from emofast.tables.formats import COMPRESSION_OF, DOCUMENTS, split_format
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


def plan(request: Request, scan: Scan, scorer: Scorer) -> list[Target]:
    """The outputs of a run, or an error if it cannot succeed."""
    text, names = text_column(scan, request.text), scan.sample.column_names
    source = scan.name
    reported = []
    if request.question:
        from emofast.batch.run_report import reported_columns

        reported = reported_columns(request.question, scan, text)
    keep = [name for name in names if name not in scan.derived or (request.split and name == text)]
    if request.keep is not None:
        keep = [find_column(names, name, source=source, parameter="keep") for name in request.keep]
    scores = [field for field in scorer.schema if request.explain or field.name != "evidence"]
    score_names = [field.name for field in scores]
    added = added_names(score_names, names, request.prefix)
    new_fields = [field.with_name(name) for field, name in zip(scores, added, strict=True)]

    def target(path: Path | None, sources: range, writer: Writer, hidden: set[str]) -> Target:
        own = unite(scan.schemas[index] for index in sources)
        spelled = zip(own, spelled_as(own.names, names), strict=True)
        fields = {name: field.with_name(name) for field, name in spelled}
        needed = reported or [text]
        for name in needed:
            fields.setdefault(name, pa.field(name, pa.string()))
        order = fields if request.keep is None else dict.fromkeys(keep)
        kept = [name for name in order if name in fields and name in keep and name not in hidden]
        from_json = all(scan.sources[index].format in ("json", "jsonl") for index in sources)
        extends = writer.is_json and request.keep is None
        if extends and from_json:  # No other key need become a column.
            kept = [name for name in kept if name in scan.derived]
        columns = pa.schema(fields[name] for name in dict.fromkeys(kept + needed))
        if request.split:
            fields[text] = pa.field(text, pa.string())
        metadata = {k: v for k, v in (own.metadata or {}).items() if k in _KEPT_METADATA}
        schema = pa.schema(
            [fields[name] for name in kept] + new_fields, metadata if request.keep is None else None
        )
        layout = columns, text, kept, score_names, schema
        job = Job(scorer, writer, *layout, reported, extends, request.unsure)
        return Target(path, sources, job)

    if request.output is None or not request.mirror:
        plain = request.output is None or is_device(request.output)
        format = request.output_format or ("csv" if plain else None)
        writer = Writer.of(request.output or Path(), format, verbatim=request.verbatim)
        return [target(request.output, range(len(scan.sources)), writer, set())]

    targets: dict[Path, Target] = {}
    for index, file in enumerate(scan.sources):
        is_rewritten = file.member or file.format in WRITTEN_AS
        format = request.output_format or WRITTEN_AS.get(file.format, file.format)
        path = request.output / _mirrored_name(
            file, format if is_rewritten else request.output_format
        )
        if file.span:
            stem = file.relative.stem if path.name.startswith(file.relative.stem) else path.stem
            path = path.with_name(f"{stem}.part-{file.span.number:05}{path.name[len(stem) :]}")
        if path in targets:
            raise InputError(
                f"The output of {file.name} would replace another input's output. "
                "Score them apart, or into one file."
            )
        writer = Writer.of(path, format, verbatim=request.verbatim)
        # The folders already hold the Hive keys, and readers of data sets refuse them twice.
        hidden = set() if writer.is_text or writer.is_json else set(file.partitions)
        targets[path] = target(path, range(index, index + 1), writer, hidden)
    return list(targets.values())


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
