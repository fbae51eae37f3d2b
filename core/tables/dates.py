"""A column of text → naive dates, in one order and one zone for the whole column."""

import contextlib
import re
from dataclasses import replace
from operator import methodcaller

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.lib.stride_tricks import sliding_window_view

from core.support.threads import in_threads
from core.tables.date_spelling import MONTHS, ZONE_HOURS, match_date
from core.tables.grid import Cells, Column
from core.tables.options import DAY_FIRST, MONTH_FIRST
from core.tables.strings import MOST_SHAPES, PADDING, as_bytes, batches, shapes, spread_sample
from core.tables.table import ColumnFormat

NOT_A_DATE = np.datetime64("NaT", "us")
HOUR = 3_600 * 10**6  # microseconds
DURATION = "m:ss"  # the unit of a column in which 3:45 is 3.75
YEAR_FIRST, WEEKS, SEASONS = "year-first", "weeks", "seasons"
WEEK_NAME = re.compile(r"week|(?<![a-z])(?:wk|kw)(?![a-z])|woche|semaine|semana", re.IGNORECASE)
DURATION_NAME = re.compile(r"(?<![a-z])(?:lap|pace|split|duration|length|elapsed|dauer|min|sec|m+:ss)", re.IGNORECASE)

# What a cell's numbers are. EITHER (03/04/2024) and DOTTED are held as if the day came first, and NAMED_MONTH (Mar-24)
# as if 24 were the year.
NO_DATE, CLOCK, SHORT_CLOCK, DAY, MONTH, WEEK, EITHER, DOTTED, NAMED_MONTH = range(9)
SHORT_YEAR = 10_000  # added to a year of two digits
PACKING = (9, 2 * SHORT_YEAR, 100, 100)  # form, year, month and day make one number


def parse_dates(cells: Cells, order: str | None, kind: str | None) -> Column:
    """NaT where a cell is no date. A time of day with no date falls on 1 January 1970. `kind` is the user's choice."""
    name, text, known = cells.name, cells.text, cells.known
    for zone in (None, "UTC"):
        with contextlib.suppress(pa.ArrowInvalid):  # ISO 8601 throughout
            spread_sample(text).cast(pa.timestamp("us", zone))  # to fail on every cell would be slow
            pieces = in_threads(methodcaller("cast", pa.timestamp("us", zone)), text.chunks)
            return Column(np.concatenate([piece.to_numpy() for piece in pieces]), ColumnFormat(unit=zone))

    packed, clocks, zoned = zip(*in_threads(_parts, batches(text)), strict=True)
    codes, distinct = pd.factorize(np.concatenate(packed), size_hint=1_024)
    form, year, month, day = np.unravel_index(distinct, PACKING)
    counts = np.bincount(codes)

    # A zone's name alone is the column's own time. Several are brought to UTC.
    zones = {own for rows in zoned for own, _ in rows}
    names = zones - {""}
    zone = known.unit if known.unit != DURATION else None
    zone = zone or ("UTC" if len(names) > 1 else next(iter(names), None))
    for clock, rows in zip(clocks, zoned, strict=True):
        for own, positions in rows:
            if own != zone and {own, zone} <= ZONE_HOURS.keys():
                clock[positions] -= round((ZONE_HOURS[own] - ZONE_HOURS[str(zone)]) * HOUR)
    clock = np.concatenate(clocks)

    if counts[np.isin(form, (CLOCK, SHORT_CLOCK))].sum() > counts[form != NO_DATE].sum() / 2:
        column = _times(name, form[codes], clock, known.unit == DURATION or kind == "number", bool(kind))
    else:
        order = known.date_order if known.date_order in (YEAR_FIRST, WEEKS, SEASONS) and not order else order
        column = _days(form, year, month, day, counts, order, bool(WEEK_NAME.search(name)))
        example = int(np.argmax(codes == column.example)) if column.doubt else 0
        column = replace(column, values=column.values[codes] + clock.view("timedelta64[us]"), example=example)
    is_unknown = names - {zone} and not names | {zone} <= ZONE_HOURS.keys()
    if is_unknown or (names and "" in zones and zone == "UTC" and not known.unit):  # 10:00 beside 10:00+02:00
        return replace(column, doubt="zones")
    return replace(column, format=replace(column.format, unit=column.format.unit or zone))


def calendar_days(year: np.ndarray, month: np.ndarray | int, day: np.ndarray | int) -> np.ndarray:
    """Midnight of each day, or NaT where there is no such day."""
    digits = pa.array(np.where(year >= 1_000, (year * 100 + month) * 100 + day, 0)).cast(pa.string())
    return pd.to_datetime(digits.to_pylist(), format="%Y%m%d", errors="coerce").as_unit("us").to_numpy()


def _parts(cells: pa.StringArray) -> tuple[np.ndarray, np.ndarray, list[tuple[str, np.ndarray]]]:
    """Each cell's packed day and its microseconds since midnight, and the times in each zone, or in none."""
    packed, clock, zoned = np.zeros(len(cells), np.int32), np.zeros(len(cells), np.int64), []
    data, starts = as_bytes(cells)
    encoded = shapes(data, starts)
    codes = encoded.indices.to_numpy()
    groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:MOST_SHAPES])
    for shape, rows in zip(encoded.dictionary[:MOST_SHAPES].to_pylist(), groups, strict=False):
        if found := match_date(shape.strip(PADDING)):
            margin = len(shape.encode()) - len(shape.lstrip(PADDING).encode())
            if len(rows) == len(cells):  # all alike, and so nothing to gather
                digits = data.reshape(len(cells), -1)[:, margin:] - ord("0")
            else:
                digits = sliding_window_view(data, len(found.string.encode()))[starts[rows] + margin] - ord("0")
            packed[rows], clock[rows] = _read_shape(found, digits)
            if (part := found.groupdict("")).get("hour"):
                zoned.append(("UTC" if part.get("zone_sign") else part.get("zone", "").upper(), rows))
    return packed, clock, zoned


def _read_shape(found: re.Match[str], digits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    part = {name: text for name, text in found.groupdict().items() if text}

    def number(name: str, default: int = 0) -> np.ndarray:
        value = np.int32(0 if name in part else default)
        start = len(found.string[: found.start(name)].encode()) if name in part else 0
        for place in range(start, start + len(part.get(name, ""))):
            value = value * 10 + digits[:, place]
        return np.asarray(value)

    year = number("year") + SHORT_YEAR * (len(part.get("year", "")) == 2)
    form, month, day = DAY, number("month", 1), number("day", 1)
    if "year" not in part:
        form = CLOCK if part.keys() & {"second", "fraction", "half", "zone"} else SHORT_CLOCK
    elif "first" in part:
        form, month, day = DOTTED if "dotted" in part else EITHER, number("other"), number("first")
    elif "name" in part:
        month = np.asarray(MONTHS[part["name"].lower()])
        form = NAMED_MONTH if "day" not in part and len(part["year"]) == 2 else DAY
    elif "quarter" in part:
        month = np.maximum(3 * number("quarter") - 2, 0)
    elif "day" not in part:
        form = WEEK if "week" in part else MONTH

    hour, minute, second = number("hour"), number("minute"), number("second")
    exists = (minute < 60) & (second <= 60) & ((hour <= 24) | ("year" not in part))  # a duration may pass 24 hours
    if half := part.get("half") or part.get("chinese_half"):
        is_late = half in "pP下"
        hour, exists = hour % 12 + 12 * is_late, exists & (is_late | (hour <= 12))
    if "fraction" in part and "second" not in part:  # 09:30.5, as a stopwatch shows it
        hour, minute, second, exists = 0 * hour, hour, minute, exists & ("year" not in part)
    zone = (number("zone_hour") * 60 + number("zone_minute")) * (-1 if part.get("zone_sign") == "-" else 1)
    fraction = number("fraction") * 10 ** (6 - len(part.get("fraction", "")))
    clock = ((hour * 60 + minute - zone) * 60 + second) * np.int64(10**6) + fraction
    return (((form * PACKING[1] + year) * 100 + month) * 100 + day) * exists, clock


def _days(
    form: np.ndarray,
    short: np.ndarray,
    month: np.ndarray,
    day: np.ndarray,
    counts: np.ndarray,
    order: str | None,
    weekly: bool,
) -> Column:
    """The distinct days, read the one way that suits them all. `counts` has the number of cells of each."""
    year, is_month, is_open = _full_years(short), form == MONTH, np.isin(form, (EITHER, DOTTED))
    day_first = calendar_days(year, month, day)
    if order == SEASONS or (is_month.sum() > 1 and (month == (year + 1) % 100)[is_month].all()):  # 2010-11, 2011-12
        return Column(np.where(is_month, calendar_days(year, 1, 1), day_first), ColumnFormat(date_order=SEASONS))
    # 2021-01 is a week where the name says so, or the count goes on past 12.
    is_late = is_month & (month > 12)
    is_weekly = is_month.any() and (weekly or is_late.sum() > 1 or (np.diff(month)[is_late[1:]] == 1).any())
    if order == WEEKS or is_weekly or WEEK in form:
        fourth = calendar_days(year, 1, 4)  # always in week 1
        mondays = fourth + (7 * (month - 1) - np.nan_to_num(pd.DatetimeIndex(fourth).day_of_week)).astype(
            "timedelta64[D]"
        )
        values = np.where(is_month | (form == WEEK), np.where(month <= 53, mondays, NOT_A_DATE), day_first)
        return Column(values, ColumnFormat(date_order=WEEKS), note="holds weeks: each is read as its Monday")
    if not is_open.any():
        # The smaller unit changes more often: the month in Jan-24, Feb-24, and the day in Jan-24, Jan-25.
        named = np.flatnonzero(form == NAMED_MONTH)
        months, numbers = month[named], short[named] - SHORT_YEAR
        are_days = np.count_nonzero(np.diff(numbers)) > np.count_nonzero(np.diff(months))
        if are_days and not np.isnat(calendar_days(np.full_like(months, 2000), months, numbers)).any():
            return Column(day_first, doubt="day_or_year", example=named[0])
        return Column(day_first)

    month_first = np.where(is_open, calendar_days(year, day, month), day_first)
    # 24-01-30, 24-01-31, 24-02-01: a log that is in order only with the year first, and runs through a month's end.
    last = short[is_open] - SHORT_YEAR
    is_log = not order and last.min() > 0 and last.max() >= 28 and len(set(last)) > max(4, len(set(day[is_open])))
    if is_log or (order == YEAR_FIRST and last.min() > 0):
        year_first = np.where(is_open, calendar_days(_full_years(day + SHORT_YEAR), month, short % 100), day_first)
        if order or [_in_order(each[is_open]) for each in (year_first, day_first, month_first)] == [True, False, False]:
            return Column(year_first, ColumnFormat(date_order=YEAR_FIRST))

    only_day = counts[~np.isnat(day_first) & np.isnat(month_first)].sum()
    only_month = counts[np.isnat(day_first) & ~np.isnat(month_first)].sum()
    # A stray cell in the other order is a typing error. More than that, and the column has no one order.
    proven = DAY_FIRST if only_day > 4 * only_month else MONTH_FIRST if only_month > 4 * only_day else None
    if DOTTED in form and not only_month:  # countries that write dates with points put the day first
        proven = DAY_FIRST
    order = order if order in (DAY_FIRST, MONTH_FIRST) else proven
    differing = np.flatnonzero(day_first.view(np.int64) != month_first.view(np.int64))
    if order or not len(differing):
        return Column(month_first if order == MONTH_FIRST else day_first, ColumnFormat(date_order=order))
    return Column(np.where(np.isnat(day_first), month_first, day_first), doubt="date_order", example=differing[0])


def _full_years(year: np.ndarray) -> np.ndarray:
    """Two digits up to 29 are 20xx, and from 69 on 19xx. In between, the century turns in the column's widest gap."""
    short = year - SHORT_YEAR
    known = np.union1d(short[(short > 29) & (short < 69)], [29, 69])
    first = known[np.diff(known).argmax() + 1]
    return np.where(short < 0, year, short + np.where(short < first, 2000, 1900))


def _in_order(values: np.ndarray) -> bool:
    return bool((values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all())


def _times(name: str, form: np.ndarray, clock: np.ndarray, is_duration: bool, is_forced: bool) -> Column:
    """A column of times of day, or of durations."""
    is_long, is_short = form == CLOCK, form == SHORT_CLOCK
    known = is_long | is_short
    if is_duration:
        clock[is_long] *= np.where(clock[is_long] % (HOUR // 60), 60, 1)  # 3:45.5 is on the scale of 3:45
    elif is_long.any() and is_short.any() and clock[is_short].max() > max(24 * HOUR, clock[is_long].max()):
        clock[is_short] //= 60  # 58:10 beside 1:02:30 is minutes and seconds
    hours = clock[known] / HOUR
    steps = np.diff(hours)
    # A log that runs steadily through midnight, once, goes on into the next day.
    passes_midnight = (steps < 0).sum() == 1 and len(steps) >= 3 and (steps % 24 <= 3).all()
    # 3:45 may be hours or minutes. It is 3.75 of either, unless the column runs like a clock or spreads over a day.
    is_clock = passes_midnight or (6 <= hours.max() <= 24 and (_in_order(hours) or np.ptp(hours) >= 8))
    is_named = bool(DURATION_NAME.search(name)) and not (clock[is_long] % (HOUR // 60)).any()
    if is_duration or (not is_forced and (is_named or not (is_long.any() or is_clock))):
        note = "holds times such as 3:45, read as 3.75"
        return Column(np.where(known, clock / HOUR, np.nan), ColumnFormat(DURATION), note=note)
    if passes_midnight:
        clock[known] += np.append(0, (steps < 0).cumsum()) * 24 * HOUR
    return Column(np.where(known, clock.view(NOT_A_DATE.dtype), NOT_A_DATE))
