"""A report on a run: which cells the run keeps for it, and their way to the findings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa

from emofast.batch.jobs import Job
from emofast.batch.request import Request
from emofast.emotion.scoring import Scorer
from emofast.errors import InputError
from emofast.findings.arcs import DOCUMENT_COLUMNS
from emofast.findings.breakdown import Question
from emofast.findings.gathering import Findings, NamedRows, gather
from emofast.findings.score_columns import ScoreColumns
from emofast.tables.columns import fold
from emofast.tables.scanning import Scan
from emofast.tables.schemas import conform
from emofast.tables.sources import Source


@dataclass(frozen=True)
class Reported:
    """What a page on a run is made from. `scorer` explains whole texts as the run scored them."""

    findings: Findings
    sources: list[Source]
    scorer: Scorer


def reported_columns(question: Question, scan: Scan, text: str) -> list[str]:
    """The input's columns that a report reads, or an error if the question has no answer."""
    names = scan.sample.column_names
    question = question.resolve(names, scan.name)
    of_documents = (name for name in names if fold(name) in DOCUMENT_COLUMNS)
    return list(dict.fromkeys([text, *question.asked_columns, *of_documents]))


def report_on_run(
    request: Request, scan: Scan, job: Job, kept: Iterable[tuple[int, pa.Table]]
) -> Reported:
    """Answer the request's question from the kept rows, which come with their sources' indices."""
    first_rows = scan.sample.select(job.reported)
    first_rows = first_rows.set_column(0, job.text, pa.nulls(len(first_rows), pa.string()))
    for field in job.score_fields:
        first_rows = first_rows.append_column(field, pa.nulls(len(first_rows), field.type))

    def read(columns: list[str]) -> Iterator[NamedRows]:
        schema = first_rows.select(columns).schema
        for index, table in kept:
            yield scan.sources[index].relative.stem, conform(table, schema)

    prefix = job.score_fields[0].name.removesuffix(job.scores[0])
    scores = ScoreColumns(tuple(first_rows.column_names), prefix)
    try:
        question = (request.question or Question()).resolve(job.reported, scan.name)
        findings = gather(read, first_rows, scores, job.text, question, quotes=request.quotes)
    except InputError as error:
        raise InputError(f"The scores are written, but not the report. {error}") from None
    return Reported(
        findings,
        scan.sources,
        Scorer(job.scorer.model, explain=True, emotions=request.emotions, neutral=request.neutral),
    )
