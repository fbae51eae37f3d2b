"""A column of text → naive UTC dates, with one order of day and month for the whole column."""

import contextlib
from operator import methodcaller

import numpy as np
import pyarrow as pa

from core.support.threads import in_threads
from core.tables.date_parts import SHORT_YEAR, Days, Form, date_parts
from core.tables.numbers import Parsed
from core.tables.options import DAY_FIRST, MONTH_FIRST
from core.tables.strings import Strings

NOT_A_DATE = np.datetime64("NaT", "us")
HOUR = 3_600 * 10**6  # microseconds
LEAP_YEAR = 2000


def parse_dates(text: Strings, order: str | None) -> Parsed:
    """Read stripped, non-empty cells. A time of day with no date falls on 1 January 1970."""
    for zone in (None, "UTC"):
        with contextlib.suppress(pa.ArrowInvalid):  # ISO 8601 throughout, which Arrow reads faster still
            text[:1].cast(pa.timestamp("us", zone))  # failing on every cell would be slow
            pieces = in_threads(methodcaller("cast", pa.timestamp("us", zone)), text.chunks)
            return Parsed(np.concatenate([piece.to_numpy() for piece in pieces]))

    days, codes, clock = date_parts(text)
    counts = np.bincount(codes)
    if counts[np.isin(days.form, (Form.CLOCK, Form.SHORT_CLOCK))].sum() > len(text) / 2:
        return Parsed(_times(days.form[codes], clock))
    settled = _settled(days, counts, order)
    values = settled.values[codes]
    values += clock.view("timedelta64[us]")
    doubtful = None if settled.doubtful is None else int(np.argmax(codes == settled.doubtful))
    return Parsed(values, settled.proven, doubtful, _may_lack_year(days))


def calendar_days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    """Midnight of each day, or NaT where there is no such day."""
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    exists = (year >= 1) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(exists, days, NOT_A_DATE)


def _settled(days: Days, counts: np.ndarray, order: str | None) -> Parsed:
    """The distinct days, read the one way that suits them all. `counts` has the number of cells of each."""
    form, year, month, day = days
    year = _full_years(year)
    is_month = form == Form.MONTH
    if is_month.sum() > 1 and (month == (year + 1) % 100)[is_month].all():  # 2010-11 and 2011-12 are seasons
        month = np.where(is_month, 1, month)
    is_open = np.isin(form, (Form.EITHER_ORDER, Form.DOTTED))
    day_first = calendar_days(year, month, day)
    month_first = np.where(is_open, calendar_days(year, day, month), day_first)
    if not order and (year_first := _year_first(days, is_open, day_first, month_first)) is not None:
        return Parsed(year_first)

    only_day = counts[~np.isnat(day_first) & np.isnat(month_first)].sum()
    only_month = counts[np.isnat(day_first) & ~np.isnat(month_first)].sum()
    # A stray cell in the other order is a typing error. More than that, and the column has no one order.
    proven = DAY_FIRST if only_day > 4 * only_month else MONTH_FIRST if only_month > 4 * only_day else None
    if Form.DOTTED in form and not only_month:  # countries that write dates with points put the day first
        proven = DAY_FIRST
    differing = np.flatnonzero(day_first.view(np.int64) != month_first.view(np.int64))
    if order or proven or not len(differing):
        return Parsed(month_first if (order or proven) == MONTH_FIRST else day_first, proven)
    return Parsed(np.where(np.isnat(day_first), month_first, day_first), doubtful=int(differing[0]))


def _may_lack_year(days: Days) -> bool:
    """The smaller unit changes more often: the month in Jan-24, Feb-24, and the day in Jan-24, Jan-25."""
    is_named = days.form == Form.NAMED_MONTH
    month, number = days.month[is_named], days.year[is_named] - SHORT_YEAR
    could_be_days = not np.isnat(calendar_days(np.full_like(month, LEAP_YEAR), month, number)).any()
    return could_be_days and bool(np.count_nonzero(np.diff(number)) > np.count_nonzero(np.diff(month)))


def _full_years(year: np.ndarray) -> np.ndarray:
    """Two digits up to 29 are 20xx, and from 69 on 19xx. In between, the century turns in the column's widest gap."""
    short = year - SHORT_YEAR
    known = np.union1d(short[(short > 29) & (short < 69)], [29, 69])
    first = known[np.diff(known).argmax() + 1]
    return np.where(short < 0, year, short + np.where(short < first, 2000, 1900))


def _year_first(days: Days, is_open: np.ndarray, *other_readings: np.ndarray) -> np.ndarray | None:
    """24-01-30, 24-01-31, 24-02-01: a log that is in order only with the year first, and runs through a month's end."""
    first, last = days.day[is_open], days.year[is_open] - SHORT_YEAR
    if not len(last) or last.min() < 1 or last.max() < 28 or len(set(last)) < max(5, len(set(first)) + 1):
        return None
    dates = calendar_days(_full_years(days.day + SHORT_YEAR), days.month, days.year - SHORT_YEAR)
    if _in_order(dates[is_open]) and not any(_in_order(reading[is_open]) for reading in other_readings):
        return np.where(is_open, dates, other_readings[0])
    return None


def _in_order(dates: np.ndarray) -> bool:
    return bool((dates[1:] > dates[:-1]).all() or (dates[1:] < dates[:-1]).all())


def _times(form: np.ndarray, clock: np.ndarray) -> np.ndarray:
    """A column of times of day, or of durations."""
    is_long, is_short = form == Form.CLOCK, form == Form.SHORT_CLOCK
    if is_long.any() and is_short.any() and clock[is_short].max() > max(24 * HOUR, clock[is_long].max()):
        clock[is_short] //= 60  # 58:10 beside 1:02:30 is minutes and seconds
    known = is_long | is_short
    steps = np.diff(clock[known])
    # A log that runs steadily through midnight, once, goes on into the next day.
    if (steps < 0).sum() == 1 and len(steps) >= 3 and (steps % (24 * HOUR) <= 3 * HOUR).all():
        clock[known] += np.append(0, (steps < 0).cumsum()) * 24 * HOUR
    return np.where(known, clock.view(NOT_A_DATE.dtype), NOT_A_DATE)
