"""Google Takeout's YouTube comments: CSV files whose text cells hold JSON segments."""

import json

from dravidian_sarcasm_data.platforms.types import PlatformAdapter, get_objects


def _decode_cell(cell: str) -> str | None:
    # A cell is comma-separated objects. Older exports wrap the list in "takeoutSegments".
    try:
        values = json.loads(cell if cell.lstrip().startswith("[") else f"[{cell}]", strict=False)
    except ValueError, RecursionError:
        return None
    if not all(isinstance(value, dict) for value in values):
        return None
    segments = (segment for value in values for segment in get_objects(value, "takeoutSegments") or [value])
    return "".join(text for segment in segments if isinstance(text := segment.get("text"), str))


TAKEOUT = PlatformAdapter(
    member_pattern=r"/YouTube[^/]*YouTube[^/]*/comments/[^/]*\.csv$|/Takeout/YouTube[^/]*/comments/[^/]*\.csv$",
    cell_pattern=r'^\s*\[?\s*\{\s*"(?:text|takeoutSegments|emoji|mention|videoLink|link)"\s*:',
    decode_cell=_decode_cell,
)
