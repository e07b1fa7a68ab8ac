"""What MTurk, Label Studio and Prodigy export, as tables of one rating a row."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast.agreement import cell_values
from emofast.agreement.roles import RATED, USUAL_NAMES, Columns, each_column, listed, role_of
from emofast.errors import InputError
from emofast.tables.buffers import strings
from emofast.tables.columns import distinct, fold
from emofast.tables.stringify import as_text

HEADER_NAMES = ("HITId", "annotation_id", "_input_hash")
_MTURK_FIELDS = ("HITId", "WorkerId", "AssignmentStatus", "Answer", "Reject")
_LABEL_STUDIO_FIELDS = {
    "id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement",
    "history", "was_cancelled",
}  # fmt: skip


@dataclass(frozen=True)
class Export:
    """A tool's export, with one rating a row.

    Attributes
    ----------
    tool : str
    table : pyarrow.Table
    row : ndarray
        The row of the file that each came from.
    roles : dict of str to str
        The columns that the tool fixes.
    answers : list of str
        The columns that the raters filled in.
    is_plain : bool
        False if `answers` may hold data that came with the items, so that none may be guessed.
    notes : tuple of str
    """

    tool: str
    table: pa.Table
    row: np.ndarray
    roles: dict[str, str] = field(default_factory=dict)
    answers: list[str] = field(default_factory=list)
    is_plain: bool = True
    notes: tuple[str, ...] = ()

    def without(self, unwanted: np.ndarray, what: str) -> "Export":
        """The other rows, and a note that counts these."""
        if not unwanted.any():
            return self
        notes = (*self.notes, f"{what}, left out: {unwanted.sum():,}.")
        return replace(
            self, table=self.table.filter(~unwanted), row=self.row[~unwanted], notes=notes
        )

    def latest(self, key: Sequence[str], time: str) -> "Export":
        """Of the rows with one `key`, only the last by `time`, or else by their order."""
        names = self.table.column_names
        keys = [cell_values.names(self.table[name])[1] for name in key if name in names]
        times = [pc.rank(_text(self.table, time), tiebreaker="first").to_numpy()]
        order = np.lexsort([*times, *keys])
        ordered = np.array(keys)[:, order]
        is_replaced = np.zeros(len(order), bool)
        is_replaced[order[:-1]] = np.all((np.diff(ordered) == 0) & (ordered[:, 1:] >= 0), axis=0)
        return self.without(is_replaced, "Answers that their rater gave again later")

    def columns(self, given: Columns, source: str) -> dict[str, str | Sequence[str]]:
        """The column of each role: as `given`, else as the tool has it, else a likely answer."""
        names = self.table.column_names
        chosen: dict[str, str | Sequence[str]] = {**self.roles}
        for role, wanted in given.items():
            parts = [_full_name(names, part) for part in each_column(wanted)]
            chosen[role] = parts[0] if len(parts) == 1 else parts
        free = [name for name in self.answers if name not in chosen.values()]
        texts = [name for name in names if name not in self.answers]
        for role in "text", *RATED:
            pool = texts if role == "text" else free if self.is_plain else []
            if len(found := [name for name in pool if _is_named(name, role)]) == 1:
                chosen.setdefault(role, found[0])
        if not any(chosen.get(role) for role in RATED):
            if len(free) != 1 or "label" in chosen:
                raise InputError(
                    f"{source} comes from {self.tool}, and its answers may be in "
                    f"{listed(self.answers or names, 40)}. Choose one with `label=` or `valence=`."
                )
            chosen["label"] = free[0]
        return {**dict.fromkeys(RATED, ""), **chosen}


def recognise(table: pa.Table, given: Collection[str]) -> Export | None:
    """The table as a tool's export, if it has the columns that mark one.

    `given` are the roles whose columns the user chose.
    """
    names, rows = set(table.column_names), np.arange(len(table))
    own_key = "item" not in given and "rater" not in given
    as_mturk = [_in_mturks_case(name) for name in table.column_names]
    if {"HITId", "WorkerId"} <= {*as_mturk} and any(n.startswith("Answer.") for n in as_mturk):
        return _mturk(Export("MTurk", table.rename_columns(distinct(as_mturk)), rows))
    if "annotations" in names and any(name.partition(".")[0] == "data" for name in names):
        export = _label_studio_tasks(table)
    elif {"id", "annotator", "annotation_id"} <= names:
        export = _label_studio_rows(Export("Label Studio", table, rows))
    elif "answer" in names and names & {"_input_hash", "_task_hash"}:
        export = _prodigy(Export("Prodigy", table, rows))
        if own_key and "rater" in export.roles:
            export = export.latest([*export.roles.values(), "_task_hash"], "_timestamp")
        return export
    else:
        return None
    return export.latest(["id", "annotator"], "updated_at") if own_key else export


def _in_mturks_case(name: str) -> str:
    head, dot, rest = name.partition(".")
    return next((own for own in _MTURK_FIELDS if own.lower() == head.lower()), head) + dot + rest


def _mturk(export: Export) -> Export:
    """The CSV of a batch's results."""
    is_rejected = pc.or_(
        pc.equal(_text(export.table, "AssignmentStatus"), "rejected"),
        pc.not_equal(_text(export.table, "Reject"), ""),
    )
    table = export.table
    if "Answer.taskAnswers" in table.column_names:  # The whole form, as a list of one object.
        forms = [_decode_form(index, cell) for index, cell in _cells(table, "Answer.taskAnswers")]
        table = _beside(table.drop_columns("Answer.taskAnswers"), forms)
    table = _join_boxes(table)
    answers = [name for name in table.column_names if name.partition(".")[0] == "Answer"]
    roles = {"item": "HITId", "rater": "WorkerId"}
    export = replace(export, table=table, roles=roles, answers=answers)
    return export.without(is_rejected.to_numpy(False), "Rejected assignments")


def _decode_form(index: int, cell: str) -> dict[str, str]:
    try:
        [form] = json.loads(cell or "[{}]")
        return dict(_fields("Answer", {**form}))
    except (ValueError, TypeError, RecursionError):
        raise cell_values.BadCell(index, "Answer.taskAnswers is not as MTurk writes it") from None


def _join_boxes(table: pa.Table) -> pa.Table:
    """One column for each question whose boxes or buttons each have one of true and false."""
    questions: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for name in table.column_names:
        prefix, question, option = [*name.split(".", 2), "", ""][:3]
        if prefix == "Answer" and option:
            ticks = _text(table, name)
            if set(ticks.unique().to_pylist()) - {""} in ({"true"}, {"false"}, {"true", "false"}):
                # A box with a name and no value is a label in itself.
                has_value = option not in ("on", question)
                joined, label = (f"Answer.{question}", option) if has_value else (prefix, question)
                questions[joined][label] = pc.equal(ticks, "true").to_numpy(False)
                table = table.drop_columns(name)
    for name, boxes in questions.items():
        patterns, pattern = np.unique(np.array([*boxes.values()]).T, axis=0, return_inverse=True)
        lists = [json.dumps(np.array([*boxes])[ticked].tolist()) for ticked in patterns]
        table = table.append_column(name, strings(lists).take(pattern.ravel()))
    return table


def _label_studio_tasks(tasks: pa.Table) -> Export:
    """The JSON export: a task a row, with its data and a list of annotations."""
    rows, data, annotations, skipped = [], [], [], []
    task_data = dict(_cells(tasks, "data"))
    for index, cell in _cells(tasks, "annotations"):
        try:
            for annotation in json.loads(cell or "[]"):
                annotations.append(_annotation(annotation))
                skipped.append(bool(annotation.get("was_cancelled")))
                data.append(dict(_fields("data", json.loads(task_data[index] or "{}"))))
                rows.append(index)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise cell_values.BadCell(index, "the task is not as Label Studio writes it") from None
    row = np.array(rows, np.intp)
    if "id" not in tasks.column_names:
        tasks = tasks.append_column("id", [np.arange(len(tasks)) + 1])
    own = [name for name in tasks.column_names if name == "id" or name.startswith("data.")]
    table = _beside(tasks.select(own).take(row), data)
    answers = [*{name: None for fields in annotations for name in fields}]
    export = Export("Label Studio", _beside(table, annotations), row)
    export = replace(export, answers=[name for name in answers if name not in _LABEL_STUDIO_FIELDS])
    return export.without(np.array(skipped, bool), "Skipped tasks")


def _annotation(annotation: Mapping[str, Any]) -> dict[str, str]:
    rater = annotation.get("completed_by")
    rater = rater.get("email") or rater["id"] if isinstance(rater, dict) else rater
    values = defaultdict(list)
    for result in annotation.get("result") or ():
        if "from_name" in result:  # A relation between two regions has none.
            values[result["from_name"]].append(result["value"])
    fields = {"annotator": rater, "updated_at": annotation.get("updated_at")}
    return dict(_fields("", values | fields))


def _label_studio_rows(export: Export) -> Export:
    """The CSV, TSV and JSON-MIN exports. Answers vary within a task, and its data do not."""
    table = export.table
    task = cell_values.names(table["id"])[1] + 1
    rest = [name for name in table.column_names if name not in _LABEL_STUDIO_FIELDS]
    varied = [name for name in rest if cell_values.varies(table[name], task).any()]
    answers = varied or [name for name in rest if role_of(name) not in ("item", "group", "text")]
    # A label that never varies may be the known answer, or one on which all raters agree.
    doubtful = [name for name in rest if name not in answers and role_of(name) in RATED]
    return replace(export, answers=[*answers, *doubtful], is_plain=not doubtful)


def _prodigy(export: Export) -> Export:
    """What ``db-out`` writes: options chosen under ``accept``, or a label accepted or rejected."""
    table = export.table
    names = table.column_names
    roles = {"item": "_input_hash" if "_input_hash" in names else "_task_hash"}
    if raters := [name for name in ("_annotator_id", "_session_id") if name in names]:
        roles["rater"] = raters[0]
    answer = _text(table, "answer")
    if "accept" in names:
        is_skipped = pc.is_in(answer, strings(["ignore", "reject"])).to_numpy(False)
        export = replace(export, roles=roles, answers=["accept"])
        return export.without(is_skipped, "Ignored or rejected tasks")
    if "label" in names:  # Each label that is put to the raters is a question of its own.
        table, roles["item"] = cell_values.join_columns(table, [roles["item"], "label"])
    export = replace(export, table=table, roles=roles, answers=["answer"])
    return export.without(pc.equal(answer, "ignore").to_numpy(False), "Ignored tasks")


def _is_named(column: str, role: str) -> bool:
    return any(fold(part) in USUAL_NAMES[role] for part in column.split("."))


def _full_name(names: Sequence[str], wanted: str) -> str:
    """``Answer.mood.label`` for ``mood`` or ``Answer.mood``, where only one column fits."""
    found = [name for name in names if f".{fold(wanted)}." in f".{fold(name)}."]
    return found[0] if wanted and len(found) == 1 else wanted


def _cells(table: pa.Table, name: str) -> Iterator[tuple[int, str]]:
    column = as_text(table[name]) if name in table.column_names else pa.nulls(len(table))
    return enumerate(column.to_pylist())


def _text(table: pa.Table, name: str) -> pa.Array:
    """A column in lower case, without spaces or nulls; empty cells if there is no such column."""
    column = table[name] if name in table.column_names else pa.nulls(len(table))
    return pc.utf8_lower(pc.utf8_trim_whitespace(as_text(column).fill_null("")))


def _fields(prefix: str, value: object) -> Iterator[tuple[str, str]]:
    """The leaves of nested objects, under dotted names. A leaf that is no string is its JSON."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(f"{prefix}.{key}" if prefix else key, inner)
    elif value is not None:
        yield prefix, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _beside(table: pa.Table, records: Sequence[Mapping[str, str]]) -> pa.Table:
    """The table with a column for each new key of `records`, of which there is one per row."""
    for name in {name: None for record in records for name in record}:
        if name not in table.column_names:
            table = table.append_column(name, strings([record.get(name) for record in records]))
    return table
