"""Uniting the columns of several tables by name."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables.cells import as_text
from emofast.tables.columns import fold


def unite(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """Every column once, under its first spelling, in the type to which all its types widen."""
    united, *others = schemas
    for schema in others:
        if schema.equals(united):
            continue
        fields = {field.name: field.with_nullable(True) for field in united}
        for field, name in zip(schema, spelled_as(schema.names, united.names), strict=True):
            kind = _common_type(fields[name].type, field.type) if name in fields else field.type
            fields[name] = pa.field(name, kind)
        united = pa.schema(fields.values())
    return united


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The table under a schema from `unite`, with nulls in the columns that it lacks."""
    if table.schema.equals(schema):
        return table.replace_schema_metadata(schema.metadata)
    own = dict(zip(spelled_as(table.column_names, schema.names), table.columns, strict=True))
    columns = []
    for field in schema:
        column = own.get(field.name, pa.nulls(len(table), field.type))
        try:
            column = as_text(column) if field.type == pa.string() else column.cast(field.type)
        except pa.ArrowInvalid as error:
            raise InputError(
                f'The column "{field.name}" differs in type between the files, and {field.type} '
                f"cannot hold all its values ({error}). Give it one type, or take one at a time."
            ) from error
        columns.append(column)
    return pa.Table.from_arrays(columns, schema=schema)


def spelled_as(names: Sequence[str], known: Sequence[str]) -> list[str]:
    """Each name as `known` spells it, where they differ only in case and spacing."""
    exact, given = set(known), set(names)
    spelling = {fold(name): name for name in known if name not in given}
    return [name if name in exact else spelling.pop(fold(name), name) for name in names]


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    try:
        pair = [pa.schema([("column", kind)]) for kind in (first, second)]
        return pa.unify_schemas(pair, promote_options="permissive").field(0).type
    except (pa.ArrowTypeError, pa.ArrowInvalid):
        return pa.string()
