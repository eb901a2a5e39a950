"""Finds the date column, and parses the date spellings of exports and spreadsheets."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dravidian_sarcasm.labeling.options import DATE_ORDERS
from dravidian_sarcasm_data.comments.columns import ColumnRole, find_column
from dravidian_sarcasm_data.tables.cells import cast_to_text

DATE = ColumnRole(
    "date",
    (
        "commentdate commenttime commenttimestamp commentcreatetimestamp commentcreationtimestamp"
        " commentpublishedat commentedat",
        "date datetime timestamp published publishedat publisheddate publishdate publishedtime created"
        " createdat createdon createddate createdtime createdutc createtime creationdate creationtime"
        " creationtimestamp datecreated datepublished dateposted posted postedat postedon posteddate",
        "timeparsed createtimeiso timestampms",
        "time day",
    ),
)
_TIME_ZONE_SUFFIX = re.compile(r"(?i)\s*\(.*\)$|[\s_]+(utc|ist|gmt)$")
_YEAR_RANGE = range(1990, 2100)  # excludes placeholders such as 0001-01-01 and epoch 0
_CLOCK_TIME = (
    r"(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::\d\d(?:[.,]\d+)?)?[\s\pZ]*(?:(?P<meridiem>[ap])\.?m\b\.?)?"
    r"\s*(?:z\b|utc|gmt|[a-z]{1,2}[sd]t\b|cet\b)?\s*"
)
_UTC_OFFSET = r"(?P<sign>[+-])(?P<offset_hours>\d{1,2})(?::?(?P<offset_minutes>\d\d))?\b"
_TIME_OF_DAY = (
    rf"(?i)(t|\bat )?{_CLOCK_TIME}({_UTC_OFFSET})?(\s*\([a-z ]+\))?"
    r"|\s\d{1,2}\.\d\d(\.\d\d)?(\s*[ap]m)?$|t\d{6}\S*$"
)
# Appended to a date text whose day in UTC is the previous or the next one.
DAY_SHIFT_SUFFIXES = {-1: " [UTC: previous day]", 0: "", 1: " [UTC: next day]"}
# Scientific notation is accepted only if it is precise enough: spreadsheets round an epoch to 1.77E+09.
_NUMBER = r"^([0-9]+([.,][0-9]+)?|[0-9]\.[0-9]{7,}[eE]\+?[0-9]{1,2})$"
_GROUPED_NUMBER = "^[0-9]{1,3}([,. '\xa0\u202f][0-9]{2,3}){2,}[,. '\xa0\u202f][0-9]{3}$"
_UNIX_EPOCH_SERIAL = 25_569  # the spreadsheet serial number of 1970-01-01
_IGNORED_WORDS = re.compile(
    r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(st|nd|rd|th)\b|\b(the|of|edited)\b"
)
_FORMATS_BY_ORDER = {
    "dmy": ("%d %m %Y", "%d %m %y"),
    "mdy": ("%m %d %Y", "%m %d %y"),
    "ymd": ("%y %m %d",),
}
_UNAMBIGUOUS_FORMATS = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y")


def find_date_column(file: str, columns: Sequence[str]) -> str | None:
    """Return the column with a usual date name, ignoring a suffix such as "(UTC)", or None."""
    names = [_TIME_ZONE_SUFFIX.sub("", column[:100]) for column in columns]
    name = find_column(file, names, DATE)
    return None if name is None else columns[names.index(name)]


def extract_date_texts(column: pa.ChunkedArray) -> pa.Array:
    """Return the cells without their time of day, so that few are distinct. Numbers become ISO dates."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_finite(column), pc.floor(column), None).cast(pa.int64(), safe=False)
    texts = pc.utf8_trim_whitespace(cast_to_text(column).fill_null(""))
    if pc.any(is_grouped := pc.match_substring_regex(texts, _GROUPED_NUMBER)).as_py():
        texts = pc.if_else(is_grouped, pc.replace_substring_regex(texts, "[^0-9]", ""), texts)
    if pc.any(is_number := pc.match_substring_regex(texts, _NUMBER)).as_py():
        texts = pc.replace_with_mask(texts, is_number, _convert_numbers(texts.filter(is_number)))
    date_texts = pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, _TIME_OF_DAY, " "))
    if pc.any(pc.match_substring_regex(texts, r":\d\d.*[+-]\d")).as_py():
        suffixes = pa.array(DAY_SHIFT_SUFFIXES.values()).take(_compute_utc_day_shifts(texts) + 1)
        date_texts = pc.binary_join_element_wise(date_texts, suffixes, "")
    # A time without a date stays, so that it is reported as unreadable and not as empty.
    return pc.if_else(pc.equal(date_texts, ""), texts, date_texts)


def _compute_utc_day_shifts(texts: pa.Array) -> np.ndarray:
    """Return the UTC day minus the written day: -1, 0 or 1. It is 0 for a time without an offset."""
    matches = pc.extract_regex(pc.ascii_lower(texts), _CLOCK_TIME + _UTC_OFFSET)
    fields = {name: pc.struct_field(matches, name).fill_null("") for name in matches.type.names}
    hours, minutes, offset_hours, offset_minutes = (
        pc.utf8_lpad(fields[name], 1, "0").cast(pa.int32()).to_numpy()
        for name in ("hour", "minute", "offset_hours", "offset_minutes")
    )
    is_am, is_pm = (np.asarray(pc.equal(fields["meridiem"], letter)) for letter in "ap")
    hours = np.where(is_am | is_pm, hours % 12 + 12 * is_pm, hours)
    offsets = np.where(pc.equal(fields["sign"], "-"), -1, 1) * (60 * offset_hours + offset_minutes)
    return np.clip((60 * hours + minutes - offsets) // (24 * 60), -1, 1)


def _convert_numbers(texts: pa.Array) -> pa.Array:
    """Convert spreadsheet serial numbers, and epoch times in any unit from seconds to nanoseconds."""
    numbers = pc.replace_substring(texts, ",", ".").cast(pa.float64()).to_numpy()
    first_day, last_day = (
        (date(year, 1, 1) - date(1970, 1, 1)).days for year in (_YEAR_RANGE.start, _YEAR_RANGE.stop)
    )
    days = np.zeros(len(numbers), np.int32)
    # The ranges of the units do not overlap, so at most one gives a day in `_YEAR_RANGE`.
    for candidates in (numbers - _UNIX_EPOCH_SERIAL, *(numbers / (86_400 * 1000.0**n) for n in range(4))):
        is_in_range = (candidates >= first_day) & (candidates < last_day)
        days[is_in_range] = candidates[is_in_range]
    return pc.if_else(days > 0, pa.array(days).cast(pa.date32()).cast(pa.string()), texts)


def _parse_first_format(fields: str, formats: Sequence[str]) -> date | None:
    for date_format in formats:
        with suppress(ValueError):
            if (parsed := date.strptime(fields, date_format)).year in _YEAR_RANGE:
                return parsed
    return None


@lru_cache(maxsize=20_000)
def parse_date(text: str) -> dict[str, date]:
    """Return the date that `text` means in each of the `DATE_ORDERS` in which it is valid."""
    for shift, suffix in DAY_SHIFT_SUFFIXES.items():
        if suffix and text.endswith(suffix):
            return {order: day + timedelta(shift) for order, day in parse_date(text[: -len(suffix)]).items()}
    text = unicodedata.normalize("NFKC", text[:100]).lower()
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(\d{6}|\.0)?", text):
        text = "-".join(compact.groups()[:3])
    tokens = re.findall(r"\d+|[^\W\d]+", _IGNORED_WORDS.sub(" ", text))
    fields = " ".join(token[:3] if token.isalpha() else token for token in tokens)
    if len(tokens) != 3:
        return {}
    if parsed := _parse_first_format(fields, _UNAMBIGUOUS_FORMATS):
        return dict.fromkeys(DATE_ORDERS, parsed)
    dates = {order: _parse_first_format(fields, formats) for order, formats in _FORMATS_BY_ORDER.items()}
    return {order: parsed for order, parsed in dates.items() if parsed}
