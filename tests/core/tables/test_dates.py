"""Dates and times: their spellings, and what only the whole column can tell."""

import pandas as pd
import pytest

from core.tables import column_kind, strings
from tests.core.tables.test_columns import read


def dates(cells, **options):
    return list(read(cells, **options).frame["v"])


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        ("2024-01-31", "2024-01-31"),
        ("2024/1/31 7:05", "2024-01-31 07:05"),
        ("2024-01-31T10:00:00.25+02:00", "2024-01-31 08:00:00.25"),
        ("Wed, 31 Jan 2024 10:00:00 -0530", "2024-01-31 15:30"),
        ("31/01/24", "2024-01-31"),
        ("1/31/1999 12:05 AM", "1999-01-31 00:05"),
        ("03.04.2024", "2024-04-03"),
        ("31-Jan-99", "1999-01-31"),
        ("January 31st, 2024", "2024-01-31"),
        ("2024年1月31日", "2024-01-31"),
        ("Sept 2024", "2024-09-01"),
        ("2024-03", "2024-03-01"),
        ("2024Q3", "2024-07-01"),
        ("3. Mrz 2024", "2024-03-03"),
        ("3 févr. 2024", "2024-02-03"),
        ("2024年", "2024-01-01"),
        ("2024/1/31 下午 3:00:00", "2024-01-31 15:00"),
        ("2024/01/31 3:00:00 PM GMT+1", "2024-01-31 14:00"),
        ("2024/01/31 3:00:00 PM EST", "2024-01-31 15:00"),
        ("Wed Jan  3 10:00:00 2024", "2024-01-03 10:00"),
        ("Wed Jan 31 2024 10:00:00 GMT+0100 (Central European Time)", "2024-01-31 09:00"),
        ("20240131T1200", "2024-01-31 12:00"),
        ("2024-01-31_10:00:01:250", "2024-01-31 10:00:01.25"),
        ("09:30.5", "1970-01-01 00:09:30.5"),
        ("13:45", "1970-01-01 13:45"),
        ("1:45:30 pm", "1970-01-01 13:45:30"),
    ],
)
def test_dates(cell, meant):
    assert dates([cell, "", cell]) == [pd.Timestamp(meant), pd.NaT, pd.Timestamp(meant)]


def test_a_date_order_makes_no_dates_of_other_cells():
    assert dates(["18.00.00", "19.00.00"], date_order="day-first") == ["18.00.00", "19.00.00"]


def test_a_day_that_does_not_exist_is_listed():
    assert read(["2023-02-28", "2023-02-30", "2023-03-01"]).unreadable == {"v": {1: "2023-02-30"}}


@pytest.mark.parametrize("cell", ["20240131", "45322"])
def test_numbers_are_dates_only_under_a_name_that_says_so(cell):
    assert read([cell], name="Order date").frame["Order date"][0] == pd.Timestamp("2024-01-31")
    assert read([cell], name="sales to date").frame["sales to date"][0] == int(cell)


@pytest.mark.parametrize("cell", ["2024", "20240101", "45292", "1704067200", "1704067200000"])
def test_numbers_can_be_set_to_be_dates(cell):
    assert read([cell], kinds=[("v", "date")]).frame["v"][0] == pd.Timestamp("2024-01-01")


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["01.2024", "02.2024", "10.2024"], ["2024-01", "2024-02", "2024-10"]),
        (["2010-11", "2011-12", "2012-13"], ["2010", "2011", "2012"]),
        (["2010-11", "2010-12", "2011-01"], ["2010-11", "2010-12", "2011-01"]),
        (["1/15/62", "1/15/70", "1/15/24"], ["1962-01-15", "1970-01-15", "2024-01-15"]),
        (["1/15/25", "1/15/35", "1/15/45"], ["2025-01-15", "2035-01-15", "2045-01-15"]),
        (["58:10", "1:02:30"], ["1970-01-01 00:58:10", "1970-01-01 01:02:30"]),
        (["99:00:00", "120:00:00"], ["1970-01-05 03:00", "1970-01-06"]),
        (["10:00", "10:00:01"], ["1970-01-01 10:00", "1970-01-01 10:00:01"]),
    ],
)
def test_the_column_decides_what_a_cell_means(cells, meant):
    assert dates(cells) == list(map(pd.Timestamp, meant))


@pytest.mark.parametrize(("days", "step"), [(20, "D"), (300, "D"), (30, "7D")])
def test_days_with_no_year_are_not_taken_for_years(days, step):
    cells = pd.date_range("2024-01-01", periods=days, freq=step).strftime("%b-%d")
    assert '"Jan-01" on line 2 could be a day with no year' in read(cells).doubts["v"]
    assert dates(cells, kinds=[("v", "date")])[0] == pd.Timestamp("2001-01-01")


@pytest.mark.parametrize(("style", "days"), [("%d-%b", 20), ("%B %d", 300)])
def test_a_missing_year_is_named(style, days):
    cells = pd.date_range("2024-01-01", periods=days).strftime(style)
    assert f'"{cells[0]}" on line 2 has no year' in read(cells).doubts["v"]


@pytest.mark.parametrize(("first", "step"), [("2001-01", "MS"), ("2003-12", "3MS"), ("1995-01", "12MS")])
def test_months_with_short_years(first, step):
    months = pd.date_range(first, periods=30, freq=step)
    assert dates(months.strftime("%b-%y")) == list(months)


@pytest.mark.parametrize("style", ["%y-%m-%d", "%d-%m-%y", "%m/%d/%y"])
def test_a_log_with_short_years_is_read_in_the_order_that_keeps_it_running(style):
    days = pd.date_range("2024-01-20", periods=20)
    assert dates(days.strftime(style)) == list(days)


@pytest.mark.parametrize("cells", [["10.2024", "11.2025"], ["9:00-10:00", "10:00-11:00"]])
def test_what_only_looks_like_a_date(cells):
    assert column_kind(read(cells).frame["v"]) != "date"


@pytest.mark.parametrize(
    ("name", "cell", "meant"),
    [
        ("Month", "202403", "2024-03"),
        ("MESS_DATUM", "2024013113", "2024-01-31 13:00"),
        ("TIMESTAMP_START", "202401311330", "2024-01-31 13:30"),
    ],
)
def test_digits_that_run_together(name, cell, meant):
    assert read([cell], name=name).frame[name][0] == pd.Timestamp(meant)


@pytest.mark.parametrize("odd", [None, "", "31/02/2024 1:00", " 1/1/2024 0:00"])
def test_a_long_column_of_many_shapes(odd, monkeypatch):
    monkeypatch.setattr(strings, "BATCH", 64)
    times = list(pd.date_range("2024-01-01", periods=1_000, freq="437min"))
    cells = [f"{time.day}/{time.month}/{time.year} {time.hour}:{time:%M}" for time in times]
    if odd is not None:
        cells[1], times[1] = odd, times[0] if odd.startswith(" ") else pd.NaT
    assert dates(cells) == times


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("v", ["2020-52", "2020-53", "2021-01"]),
        ("v", ["2020-W52", "2020-W53", "2021W01"]),
        ("KW", ["2021-01", "2021-02"]),
        ("week", ["202152", "202201"]),
    ],
)
def test_weeks_are_their_mondays(name, cells):
    mondays = [pd.Timestamp.fromisocalendar(int(cell[:4]), int(cell[-2:]), 1) for cell in cells]
    assert read(cells, name).frame[name].tolist() == mondays


def test_one_thirteenth_month_is_a_slip():
    assert read(["2021-01", "2021-13", "2021-03"]).unreadable == {"v": {1: "2021-13"}}


def test_several_zone_names_are_brought_to_utc_or_else_named():
    assert dates(["2024-10-27 02:30 CEST", "2024-10-27 02:30 CET"]) == list(
        pd.date_range("2024-10-27 00:30", periods=2, freq="h")
    )
    assert "time zones" in read(["2024-10-27 02:30 IST", "2024-10-27 02:30 GMT"]).doubts["v"]
    assert "time zones" in read(["2024-10-27 02:30+02:00", "2024-10-27 03:30"]).doubts["v"]


@pytest.mark.parametrize(
    ("name", "cells"), [("v", ["3:45", "4:15", "2:30"]), ("v", ["58:45", "44:15"]), ("pace", ["7:15", "8:30"])]
)
def test_durations_are_numbers(name, cells):
    assert read(cells, name).frame[name].tolist() == [int(cell[:-3]) + int(cell[-2:]) / 60 for cell in cells]


@pytest.mark.parametrize(
    "cells", [["7:45", "19:10", "9:05"], ["8:00", "8:30", "9:00"], ["22:00", "23:00", "0:00", "1:00"]]
)
def test_times_of_day_are_not(cells):
    assert dates(cells)[0] == pd.Timestamp(f"1970-01-01 {cells[0]}")


def test_a_morning_has_no_thirteenth_hour():
    assert read(["1/13/2024 13:05 AM", "1/14/2024 13:05 PM", "1/15/2024 0:05 AM"]).unreadable["v"].keys() == {0}
