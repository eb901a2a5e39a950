"""The documented limits on input and output files."""

MAX_CELL_CHARACTERS = 1_000_000
MAX_COLUMNS = 16_384
MAX_JSON_DEPTH = 100
# A JSON document, or one line of a text file, is held in memory.
MAX_IN_MEMORY_BYTES = 250_000_000
MAX_WORKBOOK_UNPACKED_BYTES = 500_000_000
MAX_WORKBOOK_CELLS = 30_000_000
# These apply to each archive or compressed file, with the archives inside it.
MAX_ARCHIVE_UNPACKED_BYTES = 2_000_000_000
MAX_ARCHIVE_DEPTH = 3
# This applies to each archive and each directory.
MAX_MEMBER_COUNT = 100_000
# Excel's own limits. The header takes one of its rows.
MAX_XLSX_ROWS = 1_048_575
MAX_XLSX_CELL_UTF16_UNITS = 32_767
