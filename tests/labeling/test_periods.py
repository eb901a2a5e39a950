from datetime import UTC, date, datetime, timedelta, timezone

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.labeling.helpers import run_pipeline, write_csv

from dravidian_sarcasm.labeling.dates import extract_date_texts, find_date_column, parse_date
from dravidian_sarcasm_data.errors import InputError

FORMATS_BY_ORDER = {
    "dmy": [
        *("%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%dT%H:%M:%S.%f+00:00", "%Y-%m-%d %H:%M:%S+0000"),
        *("%Y-%m-%d %H:%M:%S UTC", "%Y/%m/%d %H:%M", "%Y%m%d", "%Y%m%dT%H%M%SZ", "%Y%m%d%H%M%S"),
        *("%a %b %d %H:%M:%S +0000 %Y", "%a, %d %b %Y %H:%M:%S GMT", "%b %d, %Y %I:%M %p", "%d-%b-%y"),
        *("%A, %B %d, %Y at %I:%M\u202f%p", "%d %B %Y", "%b %d, %Y, %I:%M:%S %p IST", "%d%b%Y"),
        *("%a %b %d %Y %H:%M:%S GMT+0000 (Coordinated Universal Time)", "%I:%M %p · %b %d, %Y"),
        *("%d/%m/%Y", "%d.%m.%Y %H:%M", "%d-%m-%Y %H.%M", "%d/%m/%y", "%d/%m/%Y, %H:%M:%S"),
    ],
    "mdy": ["%m/%d/%Y %I:%M:%S %p", "%-m/%-d/%y"],
    "ymd": ["%y-%m-%d"],
}
TIMES = st.datetimes(datetime(2005, 1, 1), datetime(2060, 1, 1), timezones=st.just(UTC))


def parse_cells(cells, order="dmy"):
    return [parse_date(text).get(order) for text in extract_date_texts(pa.chunked_array([cells])).to_pylist()]


def write_dates(path, dates, column="date"):
    return write_csv(path, f"{column},text", [(cell, "nalla padam") for cell in dates])


def count_by_period(*paths, period="day", **options):
    periods = run_pipeline(*paths, period=period, **options).summary.dates.periods
    return [(each.name, each.counts.rows) for each in periods]


@given(TIMES)
def test_parse_date_reads_text_spellings(moment):
    for order, formats in FORMATS_BY_ORDER.items():
        cells = [format(moment, date_format) for date_format in formats]
        assert dict(zip(cells, parse_cells(cells, order), strict=True)) == dict.fromkeys(cells, moment.date())


@given(TIMES)
def test_parse_date_reads_numbers_and_typed_columns(moment):
    seconds = int(moment.timestamp())
    numbers = [seconds * 1000**power for power in range(4)]
    serial = 25_569 + seconds // 86_400 + 0.75
    texts = [*map(str, numbers), f"{seconds}.5", f"{seconds:,}", str(serial), str(serial).replace(".", ",")]
    for cells in (numbers, [float(seconds), seconds * 1e3, serial], texts, [moment], [moment.date()]):
        assert parse_cells(cells) == [moment.date()] * len(cells)


@given(TIMES, st.integers(-48, 56))
def test_parse_date_gives_the_utc_day_for_any_offset(moment, quarter_hours):
    local_time = moment.astimezone(timezone(timedelta(minutes=15 * quarter_hours)))
    formats = (
        "%Y-%m-%dT%H:%M:%S%:z",
        "%d/%m/%Y %I:%M %p %z",
        "%a %b %d %H:%M:%S %z %Y",
        "%d %b %Y %H:%M GMT%z",
    )
    cells = [str(moment.date()), *(format(local_time, date_format) for date_format in formats)]
    assert parse_cells(cells) == [moment.date()] * len(cells)
    assert parse_cells([local_time]) == [moment.date()]


@pytest.mark.parametrize("text", ["1st Sept. 2026", "Tuesday the 1st of September 2026", "２０２６-09-01"])
def test_parse_date_reads_typed_spellings(text):
    assert parse_cells([text]) == [date(2026, 9, 1)]


@pytest.mark.parametrize(
    "text",
    [
        "2 days ago",
        "March 2026",
        "5 March",
        "10:30",
        "2026",
        "0",
        "1.77E+09",
        "2026-02-30",
        "0001-01-01",
        "n/a",
    ],
)
def test_parse_date_rejects_incomplete_and_invalid_dates(text):
    assert parse_cells([text]) == [None]


@given(st.lists(st.text("0123456789-/:., TZe+marpó٣", max_size=30) | st.text(max_size=10), min_size=1))
def test_parse_date_gives_a_plausible_date_or_none(cells):
    assert all(parsed is None or 1990 <= parsed.year < 2100 for parsed in parse_cells(cells))


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (["publishedAt", "updatedAt"], "publishedAt"),
        (["time", "time_parsed"], "time_parsed"),
        (["Time", "Date"], "Date"),
        (["Time", "Date (UTC)"], "Date (UTC)"),
        (["created_utc", "edited"], "created_utc"),
        (["date", "Comment create timestamp"], "Comment create timestamp"),
        (["upload_date", "text"], None),
    ],
)
def test_find_date_column_prefers_the_comment_date(columns, expected):
    assert find_date_column("in.csv", columns) == expected


def test_periods_start_on_monday_and_on_the_first_of_the_month(tmp_path):
    path = write_dates(tmp_path / "in.csv", ["2026-01-05", "2025-12-29", "2026-01-04T23:59:00Z", ""])
    assert count_by_period(path, period="week") == [("2025-12-29", 2), ("2026-01-05", 1), ("(no date)", 1)]
    assert count_by_period(path, period="month") == [("2025-12", 1), ("2026-01", 2), ("(no date)", 1)]


def test_periods_use_each_files_own_column_and_order(tmp_path):
    day_first = write_dates(tmp_path / "a.csv", ["01/02/2026", "13/02/2026"])
    month_first = write_dates(tmp_path / "b.csv", ["2/1/26", "2/13/26"], "created_at")
    no_dates = write_dates(tmp_path / "c.csv", ["7"], "likes")
    pq.write_table(
        pa.table({"timestamp": [datetime(2026, 2, 1, 9)], "text": ["mass"]}), tmp_path / "d.parquet"
    )
    counts = count_by_period(day_first, month_first, no_dates, tmp_path / "d.parquet")
    assert counts == [("2026-02-01", 3), ("2026-02-13", 2), ("(no date)", 1)]


def test_date_order_is_decided_by_a_later_batch(tmp_path):
    path = write_dates(tmp_path / "in.csv", ["01/02/2026"] * 70_000 + ["01/13/2026"])
    assert count_by_period(path) == [("2026-01-02", 70_000), ("2026-01-13", 1)]


def test_date_order_is_needed_only_if_the_dates_depend_on_it(tmp_path):
    assert count_by_period(write_dates(tmp_path / "a.csv", ["03/03/2026"])) == [("2026-03-03", 1)]
    path = write_dates(tmp_path / "b.csv", ["01/02/2026"])
    assert count_by_period(path, date_order="dmy") == [("2026-02-01", 1)]
    assert count_by_period(path, date_order="mdy") == [("2026-01-02", 1)]


@pytest.mark.parametrize(
    ("dates", "parameter", "message"),
    [
        (
            ["2026-01-13", "01/02/2026"],
            "date_order",
            "order of '01/02/2026' (line 3) in the column 'date' is ambig",
        ),
        (["26-03-15"], "date_order", "dmy for 2015-03-26 or ymd for 2026-03-15"),
        (["13/01/2026", "01/14/2026"], "date_order", "'13/01/2026' (line 2) and '01/14/2026' (line 3)"),
        (["", "2 days ago"], "date_column", "'2 days ago' (line 3) in the column 'date' is not a date"),
        (["10:30", "11:45"], "date_column", "'10:30' (line 2) in the column 'date' is not a date"),
    ],
)
def test_periods_refuse_ambiguous_or_unreadable_dates(tmp_path, dates, parameter, message):
    with pytest.raises(InputError) as raised:
        count_by_period(write_dates(tmp_path / "in.csv", dates))
    assert raised.value.parameter == parameter and message in str(raised.value)


def test_periods_refuse_two_date_columns_until_one_is_named(tmp_path):
    path = write_csv(tmp_path / "in.csv", "date,created_at,text", [("2026-01-01", "2026-02-02", "mass")])
    with pytest.raises(InputError, match="'date', 'created_at'"):
        count_by_period(path)
    assert count_by_period(path, date_column="Created At") == [("2026-02-02", 1)]


def test_periods_report_some_unreadable_dates(tmp_path):
    pipeline = run_pipeline(write_dates(tmp_path / "in.csv", ["2026-03-01", "n/a", "n/a"]), period="day")
    assert [period.counts.rows for period in pipeline.summary.dates.periods] == [1, 2]
    assert pipeline.notes[-1].endswith("no readable date in 2 rows, such as 'n/a' (line 3)")


@pytest.mark.parametrize(
    ("end", "period"), [("2026-01-20", "day"), ("2026-09-01", "week"), ("2028-01-01", "month")]
)
def test_default_period_follows_the_date_range(tmp_path, end, period):
    path = write_dates(tmp_path / "in.csv", ["2026-01-01", end])
    assert run_pipeline(path, use_default_groups=True).summary.dates.period == period
