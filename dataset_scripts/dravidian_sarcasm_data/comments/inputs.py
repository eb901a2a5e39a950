"""Expands input paths into files, selects their columns, and iterates over them one at a time."""

import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dravidian_sarcasm_data.comments import columns
from dravidian_sarcasm_data.comments.batches import CommentBatch, iterate_comment_batches
from dravidian_sarcasm_data.comments.options import ReadOptions
from dravidian_sarcasm_data.comments.sources import ColumnRequest, CommentSource, open_file, select_columns
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.platforms.registry import MEMBER_PATTERNS
from dravidian_sarcasm_data.tables.archives import ExpandedFile, PathExpander
from dravidian_sarcasm_data.tables.types import Table

type Paths = str | Path | Sequence[str | Path]


class InspectedFile(NamedTuple):
    file: ExpandedFile
    source: CommentSource
    schema: pa.Schema
    row_count: int | None
    table: Table | None  # kept only for a single file, since a workbook or a JSON document is in memory


@contextmanager
def expand_paths(
    paths: Paths, names: Sequence[str | None] | None = None, max_unpacked_bytes: int | None = None
) -> Iterator[tuple[list[ExpandedFile], PathExpander]]:
    paths = [paths] if isinstance(paths, str | Path) else paths
    with tempfile.TemporaryDirectory(prefix="dravidian-sarcasm-") as temp_directory:
        expander = PathExpander(Path(temp_directory), MEMBER_PATTERNS, max_unpacked_bytes)
        named_paths = zip(paths, names or [None] * len(paths), strict=True)
        yield [file for path, name in named_paths for file in expander.expand(path, name)], expander


def _check_output_paths(input_paths: Sequence[Path], output_paths: Collection[str | Path | None]) -> None:
    for output in output_paths:
        if output and Path(output).is_file() and any(map(Path(output).samefile, input_paths)):
            raise InputError(f"the output would replace the input {output}; write it somewhere else")


def _describe_selections(sources: Sequence[CommentSource]) -> list[str]:
    """Name the columns and the sheet that are used, once for all the files that share them."""
    names_by_selection = defaultdict(list)
    for source in sources:
        roles = ("text", "context", "label", "score")
        parts = [f"{role} column {name!r}" for role in roles if (name := getattr(source, f"{role}_column"))]
        parts += [] if source.sheet is None else [f"sheet {source.sheet!r}"]
        names_by_selection[", ".join(parts)].append(source.name)
    return [
        f"{names[0]}{f' and {len(names) - 1:,} more file(s)' * (len(names) > 1)}: {selection}"
        for selection, names in names_by_selection.items()
        if selection
    ]


def _inspect_files(
    files: Sequence[ExpandedFile], options: ReadOptions, request: ColumnRequest, notes: list[str]
) -> list[InspectedFile]:
    """Select each file's columns. Skip, with a note, the files that hold no comments."""
    inspected, skip_reasons = [], []
    for file in files:
        if file.is_member and not file.path.stat().st_size:
            skip_reasons.append(f"{file.name} is empty")
            continue
        opened = open_file(file, options, request.extra_columns)
        table = opened.table
        if table.row_count == 0 and (table.notes or len(files) > 1):
            skip_reasons.append(f"{file.name}: {'; '.join(table.notes) or 'it has no rows'}")
            continue
        try:
            source = select_columns(opened, options, request)
        except columns.ColumnError:
            # Only a member that cannot hold comments is skipped: any other would lose rows.
            has_known_name = any(columns.get_name_role(name) not in (None, "id") for name in table.columns)
            if not file.is_member or len(files) == 1 or has_known_name or opened.sample.has_prose():
                raise
            skip_reasons.append(f"{file.name} has no column of comments, and is skipped")
            continue
        inspected.append(
            InspectedFile(file, source, table.schema, table.row_count, table if len(files) == 1 else None)
        )
    if not inspected:
        raise InputError(skip_reasons[0] if skip_reasons else "no input file was given")
    notes[:0] = _describe_selections([each.source for each in inspected])
    notes += skip_reasons
    return inspected


@contextmanager
def open_comment_files(
    paths: Paths,
    options: ReadOptions,
    request: ColumnRequest,
    *,
    repair_text: bool = True,
    names: Sequence[str | None] | None = None,
    output_paths: Collection[str | Path | None] = (),
    max_unpacked_bytes: int | None = None,
) -> Iterator[tuple[list[InspectedFile], Iterator[tuple[int, CommentBatch]], list[str]]]:
    """Yield the files, their (file index, batch) pairs, and the notes. Rows keep their file's schema."""
    with expand_paths(paths, names, max_unpacked_bytes) as (files, expander):
        _check_output_paths(expander.visited_paths, output_paths)
        notes = expander.notes
        inspected = _inspect_files(files, options, request, notes)
        offsets = np.cumsum([0, *(max(each.file.path.stat().st_size, 1) for each in inspected)])

        def iterate_batches() -> Iterator[tuple[int, CommentBatch]]:
            for index, (file, source, schema, _, table) in enumerate(inspected):
                table = table or open_file(file, options, request.extra_columns).table
                if table.schema != schema:
                    raise InputError(f"{file.name} changed while it was read; run the command again")
                for batch in iterate_comment_batches(table, source, repair_text):
                    offset = offsets[index] + batch.progress * (offsets[index + 1] - offsets[index])
                    yield index, replace(batch, progress=min(float(offset / offsets[-1]), 1))
                notes.extend(f"{file.name}: {note}" for note in table.notes)

        yield inspected, iterate_batches(), notes
