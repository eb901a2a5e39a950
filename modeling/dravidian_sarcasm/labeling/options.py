"""The options of a labelling summary. This module imports no Arrow, so that commands start quickly."""

from collections.abc import Sequence
from dataclasses import dataclass

from dravidian_sarcasm_data.errors import PARAMETER, InputError

PERIODS = ("day", "week", "month")
DATE_ORDERS = {"dmy": "day/month/year", "mdy": "month/day/year", "ymd": "year/month/day"}
REPORT_COMMENT_COUNT = 20


@dataclass(frozen=True, kw_only=True)
class SummaryOptions:
    """What to summarize besides the totals.

    Args:
        group_by: Columns to group by. Each gives its own table.
        period: `day`, `week` or `month`, to group by date.
        date_column: The column of dates. The default is found by its name in each file.
        date_order: One of `DATE_ORDERS`, for dates such as 01/02/2026. The default is inferred for each file.
        top: The number of highest-scoring comments to keep.
        use_default_groups: Without `group_by`, group by the video or post column and by source file. Without
            `period`, choose one from the range of the dates, and report a date error as a note.

    Raises:
        InputError: `period` or `date_order` is not one of its choices, or `top` is negative.
    """

    group_by: Sequence[str] = ()
    period: str | None = None
    date_column: str | None = None
    date_order: str | None = None
    top: int = 0
    use_default_groups: bool = False

    def __post_init__(self) -> None:
        for parameter, choices in {"period": PERIODS, "date_order": tuple(DATE_ORDERS)}.items():
            if (value := getattr(self, parameter)) not in (None, *choices):
                message = f"{PARAMETER} must be one of {', '.join(choices)}, got {value!r}"
                raise InputError(message, parameter=parameter)
        if self.top < 0:
            raise InputError(f"{PARAMETER} must be 0 or more, got {self.top}", parameter="top")

    @property
    def columns(self) -> list[str | None]:
        """The named columns, for the `extra_columns` of `open_comment_tables`."""
        return [*self.group_by, self.date_column]
