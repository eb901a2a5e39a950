"""Unites the columns of several tables."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from dravidian_sarcasm_data.tables.cells import cast_to_text
from dravidian_sarcasm_data.tables.names import deduplicate_names, normalize_column_name


def _get_column_keys(schema: pa.Schema) -> list[tuple[str, int]]:
    """Key each column by its normalized name and its rank among the columns that share that name."""
    counts: Counter[str] = Counter()
    keys = []
    for name in map(normalize_column_name, schema.names):
        keys.append((name, counts[name]))
        counts[name] += 1
    return keys


def unite_schemas(schemas: Sequence[pa.Schema]) -> tuple[pa.Schema, list[dict[str, str]]]:
    """Return the union, and for each schema a map from its column names to those of the union.

    Names that differ only in case or spacing are one column. A column whose types differ becomes text.
    """
    schema_keys = list(map(_get_column_keys, schemas))
    fields: dict[tuple[str, int], pa.Field] = {}
    for schema, keys in zip(schemas, schema_keys, strict=True):
        for key, field in zip(keys, schema, strict=True):
            if fields.setdefault(key, field).type != field.type:
                fields[key] = fields[key].with_type(pa.string())
    names = dict(zip(fields, deduplicate_names(field.name for field in fields.values()), strict=True))
    mappings = [
        {name: names[key] for name, key in zip(schema.names, keys, strict=True)}
        for schema, keys in zip(schemas, schema_keys, strict=True)
    ]
    return pa.schema([(names[key], field.type) for key, field in fields.items()]), mappings


def conform_rows(rows: pa.Table, schema: pa.Schema, name_mapping: dict[str, str]) -> pa.Table:
    """Convert `rows` to the united `schema`. Columns that they lack are null."""
    columns = {
        name_mapping[name]: column for name, column in zip(rows.column_names, rows.columns, strict=True)
    }
    arrays = []
    for field in schema:
        column = columns.get(field.name)
        if column is None:
            arrays.append(pa.nulls(len(rows), field.type))
        else:
            arrays.append(column if column.type == field.type else cast_to_text(column))
    return pa.table(arrays, schema=schema)
