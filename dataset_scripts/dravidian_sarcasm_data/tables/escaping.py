"""A leading apostrophe stops a spreadsheet from running a cell as a formula.

Arrow is imported on use, because `predict --text` starts faster without it.
"""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa

_FORMULA_START = r"(?:[\t\r\n]| *[=+\-@＝＋－＠])"
# A cell that only looks escaped gets an apostrophe too, so that unescaping restores it exactly.
_NEEDS_ESCAPE = f"^'*{_FORMULA_START}"
_NUMBER = r"[+-]?[0-9]+(?:[.,][0-9]+)?(?:[eE][+-]?[0-9]+)?"


def escape_cell(cell: str) -> str:
    return f"'{cell}" if re.match(_NEEDS_ESCAPE, cell) and not re.fullmatch(_NUMBER, cell) else cell


def escape_formulas(cells: pa.Array) -> pa.Array:
    import pyarrow.compute as pc

    needs_escape = pc.match_substring_regex(cells, _NEEDS_ESCAPE)
    if not pc.any(needs_escape).as_py():
        return cells
    needs_escape = pc.and_not(needs_escape, pc.match_substring_regex(cells, f"^{_NUMBER}$"))
    return pc.if_else(needs_escape, pc.binary_replace_slice(cells, 0, 0, "'"), cells)


def unescape_formulas(cells: pa.Array) -> pa.Array:
    import pyarrow.compute as pc

    is_escaped = pc.match_substring_regex(cells, f"^'+{_FORMULA_START}")
    if not pc.any(is_escaped).as_py():
        return cells
    return pc.if_else(is_escaped, pc.utf8_slice_codeunits(cells, 1), cells)
