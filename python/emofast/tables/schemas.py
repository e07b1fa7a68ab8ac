"""Uniting the columns of several tables by name."""

from collections.abc import Callable, Iterable, Sequence

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables.columns import fold
from emofast.tables.stringify import as_text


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
    return retyped(united, with_wide_indices) if others else united


def retyped(schema: pa.Schema, change: Callable[[pa.DataType], pa.DataType]) -> pa.Schema:
    """With every type changed, however deep it lies."""

    def changed(field: pa.Field) -> pa.Field:
        kind = field.type
        if pa.types.is_dictionary(kind):
            kind = pa.dictionary(kind.index_type, change(kind.value_type), kind.ordered)
        elif pa.types.is_struct(kind):
            kind = pa.struct(map(changed, kind))
        elif pa.types.is_map(kind):
            kind = pa.map_(changed(kind.key_field), changed(kind.item_field), kind.keys_sorted)
        elif pa.types.is_large_list(kind):
            kind = pa.large_list(changed(kind.value_field))
        elif pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
            kind = pa.list_(changed(kind.value_field), getattr(kind, "list_size", -1))
        return field.with_type(change(kind))

    return pa.schema(map(changed, schema), schema.metadata)


def with_wide_indices(kind: pa.DataType) -> pa.DataType:
    """With room for the categories of many dictionaries."""
    is_narrow = pa.types.is_dictionary(kind) and kind.index_type.bit_width < 32
    return pa.dictionary(pa.int32(), kind.value_type, kind.ordered) if is_narrow else kind


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The table under a schema from `unite`, with nulls in the columns that it lacks."""
    if table.schema.equals(schema):
        return table.replace_schema_metadata(schema.metadata) if schema.names else table
    own = dict(zip(spelled_as(table.column_names, schema.names), table.columns, strict=True))
    columns = []
    for field in schema:
        column = own.get(field.name, pa.nulls(len(table), field.type))
        try:
            column = as_text(column) if field.type == pa.string() else column.cast(field.type)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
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
        common = pa.unify_schemas(pair, promote_options="permissive").field(0).type
    except (pa.ArrowTypeError, pa.ArrowInvalid):
        return pa.string()
    # Arrow would round a decimal to the float beside it.
    *own, kept = (str(kind).count("decimal") for kind in (first, second, common))
    return common if kept >= max(own) else pa.string()
