import csv
import json
import zipfile
from pathlib import Path

import xlsxwriter

from dravidian_sarcasm_data.comments.options import ReadOptions
from dravidian_sarcasm_data.comments.streaming import open_comment_tables
from dravidian_sarcasm_data.tables.cells import convert_to_values

FIXTURES = Path(__file__).parents[1] / "fixtures"
# Model-written comments, in the shapes that people and platforms save them.
FILES = FIXTURES / "files"
with (FIXTURES.parents[1] / "examples/comments.csv").open(encoding="utf-8", newline="") as _file:
    EXAMPLE_TEXTS = [row["text"] for row in csv.DictReader(_file)]


class StreamedInput:
    """Everything that `open_comment_tables` yields, as Python values."""

    def __init__(self, paths, **options):
        with open_comment_tables(paths, ReadOptions(**options)) as table:
            self.table, self.batches = table, list(table.batches)
        self.notes = "\n".join(table.notes)
        self.rows = [
            dict(zip(table.columns, row, strict=True))
            for batch in self.batches
            for row in zip(*map(convert_to_values, batch.rows.columns), strict=True)
        ]
        self.texts, self.display_texts, self.problems = (
            [cell for batch in self.batches for cell in getattr(batch, name).to_pylist()]
            for name in ("texts", "display_texts", "problems")
        )

    def get_column(self, name):
        return [row[name] for row in self.rows]


def write_file(path, content):
    """Write bytes, text, or any other value as JSON."""
    content = content if isinstance(content, bytes | str) else json.dumps(content)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, bytes | str) else json.dumps(content))
    return path


def write_workbook(path, **sheets):
    """Each sheet maps row numbers to cells, which start in column B."""
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in rows.items():
                sheet.write_row(number - 1, 1, row)
    return path
