"""Header detection in the first rows of a sheet or a text file."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.tables.cells import is_number, is_prose
from dravidian_sarcasm_data.tables.names import deduplicate_names, format_names, generate_column_name
from dravidian_sarcasm_data.tables.types import TableOptions, check_column_count

HEAD_ROW_COUNT = 50
MAX_NAME_LENGTH = 200

type Rows = Sequence[Sequence[str]]


class Header(NamedTuple):
    data_start: int  # the index of the first row below the header
    names: list[str]
    known_name_count: int = 0
    title_row_count: int = 0
    is_generated: bool = False  # the table has no header row
    is_ambiguous: bool = False  # the row could equally be data

    @property
    def notes(self) -> list[str]:
        notes = (
            [f"skipped {self.title_row_count} title row(s) above the table"] if self.title_row_count else []
        )
        return [*notes, "there is no header row, so the first row is data"] if self.is_generated else notes


def _get_used_width(row: Sequence[str]) -> int:
    return next((end for end in range(len(row), 0, -1) if row[end - 1].strip()), 0)


def _follows_title(head: Rows, index: int) -> bool:
    """Whether a blank row or a "# comment" line is directly above the row."""
    previous = "".join(head[index - 1]).strip() if index else ""
    return not previous or previous.startswith("# ")


def _select_header_row(head: Rows, cell_counts: dict[int, int], options: TableOptions) -> tuple[int, int]:
    """Return the row with most known names, else the first that is no title, and its known-name count."""
    best_index = next((index for index, count in cell_counts.items() if count > 1), min(cell_counts))
    best_known_count = max_cell_count = 0
    for rank, (index, cell_count) in enumerate(cell_counts.items()):
        if best_known_count > 1 and index > best_index + 1:
            break  # a later header belongs to a concatenated file
        known_count = sum(options.is_known_name(cell) for cell in head[index] if len(cell) < MAX_NAME_LENGTH)
        # A data cell that reads "text" must not turn the rows above it into titles.
        has_number = any(cell.strip().isdigit() for cell in head[index])
        is_wider = cell_count > max_cell_count and not (best_known_count and has_number)
        # In a single column, the width cannot tell a title from the header.
        is_near_top = rank < (2 if best_known_count else 6)
        follows_title = max_cell_count == 1 and is_near_top and _follows_title(head, index)
        is_candidate = (is_wider or follows_title) and known_count >= max(best_known_count, 1)
        if is_candidate or known_count > max(best_known_count, 1):
            best_index, best_known_count = index, known_count
        max_cell_count = max(max_cell_count, cell_count)
    return best_index, best_known_count


def _classify_first_row(rows: Rows, options: TableOptions) -> str:
    """Return "header", "data" or "ambiguous" for a first row that holds no known name."""
    first = [cell.strip() for cell in rows[0]]
    if first == list(map(str, range(len(first)))):  # pandas' default column names
        return "header"
    has_sentence = any(is_prose(cell) and (len(cell.split()) > 2 or not cell.isascii()) for cell in first)
    if max(map(_get_used_width, rows)) == 1:
        return "data" if has_sentence else "ambiguous"
    matches_body = False
    for index, cell in enumerate(first):
        body = [row[index].strip() for row in rows[1:] if row != rows[0] and index < len(row)]
        if not cell or not (body := list(filter(None, body))):
            continue
        if all(map(is_number, body)):
            if not is_number(cell):
                return "header"
            matches_body = True
        elif cell in body or all(map(options.is_category, [cell, *body])):
            matches_body = True
    if matches_body:
        return "data" if any(is_prose(cell) or re.search(r"\d", cell) for cell in first) else "ambiguous"
    return "ambiguous" if has_sentence else "header"


def find_header(head: Rows, options: TableOptions) -> Header | None:
    """Find the header in `head`, the table's first rows. Return None if they are all blank."""
    counts = (sum(bool(cell.strip()) for cell in row) for row in head)
    cell_counts = {index: count for index, count in enumerate(counts) if count}
    if not cell_counts:
        return None
    index, known_count = _select_header_row(head, cell_counts, options)
    row_type = {"yes": "header", "no": "data"}.get(options.header or "")
    row_type = row_type or ("header" if known_count else _classify_first_row(head[index:], options))
    title_row_count = sum(other < index for other in cell_counts)
    if row_type == "data":
        # A narrower row above could be a data row that omits its last cells.
        if options.header or not _follows_title(head, index):
            index, title_row_count = min(cell_counts), 0
        names = list(map(generate_column_name, range(max(map(_get_used_width, head[index:])))))
        return Header(index, names, title_row_count=title_row_count, is_generated=True)
    # Trailing separators leave columns with no name and no cells.
    width = min(len(head[index]), max(map(_get_used_width, head[index:])))
    names = deduplicate_names(cell.replace("\ufeff", "").strip() for cell in head[index][:width])
    return Header(index + 1, names, known_count, title_row_count, is_ambiguous=row_type == "ambiguous")


def check_header(name: str, header: Header) -> None:
    check_column_count(name, len(header.names))
    if header.is_ambiguous:
        raise InputError(
            f"{name} starts with {format_names(header.names, 5)}, which could be column names or data; "
            f"set {PARAMETER} to yes if they are column names, or to no",
            parameter="header",
        )
