"""A column of text → naive UTC dates, with one order of day and month for the whole column."""

import contextlib
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.tables.numbers import Parsed
from core.tables.options import DAY_FIRST, MONTH_FIRST
from core.tables.spelling import CALENDAR_DATES, CLOCK_TIME, MONTHS
from core.tables.strings import Strings, among, groups, matches

DATE = "datetime64[us]"
NOT_A_DATE = np.datetime64("NaT", "us")
SPREADSHEET_DAY_ZERO = np.datetime64("1899-12-30", "us")
FIRST_SHORT_YEAR = 1969  # two digits are a year from here on, as in POSIX


def parse_dates(text: Strings, order: str | None) -> Parsed:
    """Read stripped, non-empty cells. A time of day with no date falls on 1 January 1970."""
    for zone in (None, "UTC"):
        with contextlib.suppress(pa.ArrowInvalid):  # ISO 8601 throughout, which Arrow reads many times faster
            text[:1].cast(pa.timestamp("us", zone))  # failing on every cell would be slow
            return Parsed(text.cast(pa.timestamp("us", zone)).to_numpy().copy())

    encoded = text.dictionary_encode().combine_chunks()  # dates recur, and each spelling is read once
    codes, text = encoded.indices.to_numpy(), pa.chunked_array([encoded.dictionary])

    readings = {name: np.full(len(text), NOT_A_DATE) for name in (DAY_FIRST, MONTH_FIRST)}
    left, is_dotted = np.arange(len(text)), False
    mostly_clocks = matches(text, CLOCK_TIME)[codes].mean() > 0.5
    for pattern in (CLOCK_TIME,) if mostly_clocks else CALENDAR_DATES:
        found, part = groups(text.take(left), pattern)
        if found.any():
            readings[DAY_FIRST][left[found]], readings[MONTH_FIRST][left[found]] = _both_readings(part)
            is_dotted |= "dotted" in part
            left = left[~found]

    day_first, month_first = readings[DAY_FIRST][codes], readings[MONTH_FIRST][codes]
    if mostly_clocks:
        return Parsed(_past_midnight(day_first))
    only_day = np.count_nonzero(~np.isnat(day_first) & np.isnat(month_first))
    only_month = np.count_nonzero(np.isnat(day_first) & ~np.isnat(month_first))
    # A stray cell in the other order is a typing error. More than that, and the column has no one order.
    proven = DAY_FIRST if only_day > 4 * only_month else MONTH_FIRST if only_month > 4 * only_day else None
    if is_dotted and not only_month:  # countries that write dates with points put the day first
        proven = DAY_FIRST
    differing = np.flatnonzero(day_first.view(np.int64) != month_first.view(np.int64))
    if order or proven or not len(differing):
        return Parsed(month_first if (order or proven) == MONTH_FIRST else day_first, proven)
    return Parsed(np.where(np.isnat(day_first), month_first, day_first), doubtful=int(differing[0]))


def _past_midnight(times: np.ndarray) -> np.ndarray:
    """A log that runs steadily through midnight, once, goes on into the next day."""
    known, hour = ~np.isnat(times), np.timedelta64(1, "h")
    steps = np.diff(times[known])
    backwards = steps < 0 * hour
    if backwards.sum() == 1 and len(steps) >= 3 and (steps % (24 * hour) <= 3 * hour).all():
        times[known] += np.append(0, backwards.cumsum()) * 24 * hour
    return times


def dates_from_numbers(numbers: np.ndarray) -> np.ndarray:
    """Numbers that are known to be dates: years, 20240131, Unix seconds, or a spreadsheet's count of days."""
    known = numbers[~np.isnan(numbers)]
    typical = np.median(known) if len(known) else 0
    if 1_000 <= typical < 3_000:
        return _compact_dates(np.where(np.abs(numbers) < 1e4, numbers, np.nan) * 10_000 + 101)
    if 1e7 <= typical < 1e8:
        return _compact_dates(numbers)
    is_unix = typical >= 1e8
    origin, unit = (
        (np.datetime64(0, "us"), 1e3 if typical >= 1e11 else 1e6) if is_unix else (SPREADSHEET_DAY_ZERO, 864e8)
    )
    in_range = np.abs(numbers) < 2.5e17 / unit  # up to the year 9999
    ticks = np.round(np.where(in_range, numbers, 0) * unit).astype("timedelta64[us]")
    return np.where(in_range, origin + ticks, NOT_A_DATE)


def could_be_dates(numbers: np.ndarray) -> bool:
    """Whether the numbers are all like 20240131, or all a spreadsheet's count of days from about 1970 to 2060."""
    known = numbers[~np.isnan(numbers)]
    if not len(known):
        return False
    is_compact = known.min() > 18e6 and known.max() < 22e6 and not np.isnat(_compact_dates(known)).any()
    return bool(is_compact or (known.min() > 25_000 and known.max() < 60_000))


def _compact_dates(numbers: np.ndarray) -> np.ndarray:
    """20240131 as a date."""
    usable = (numbers >= 1e7) & (numbers < 1e8) & (numbers == np.round(numbers))
    whole = np.where(usable, numbers, 0).astype(np.int64)
    return _days(whole // 10_000, whole // 100 % 100, whole % 100)


def _both_readings(part: dict[str, Strings]) -> tuple[np.ndarray, np.ndarray]:
    """The matched cells read day first and month first, which is the same thing in most patterns."""
    count = len(next(iter(part.values())))
    field: dict[str, np.ndarray] = defaultdict(lambda: np.ones(count, np.int64))  # a month with no day is its first day
    for name in part.keys() & {"year", "quarter", "month", "day", "first", "other"}:
        field[name] = _integers(part[name], default=1)
    clock = _time_of_day(part) if "hour" in part else np.timedelta64(0, "us")
    if "year" not in part:
        return (np.zeros(count, DATE) + clock,) * 2

    is_short = pc.utf8_length(part["year"]).to_numpy() == 2
    year = np.where(is_short, FIRST_SHORT_YEAR + (field["year"] - FIRST_SHORT_YEAR) % 100, field["year"])
    if "first" in part:
        first, other = field["first"], field["other"]
        return _days(year, other, first) + clock, _days(year, first, other) + clock
    if "name" in part:
        field["month"] = pc.index_in(pc.utf8_lower(part["name"]), pa.array(MONTHS)).fill_null(-1).to_numpy() + 1
    if "quarter" in part:
        field["month"] = 3 * field["quarter"] - 2
    return (_days(year, field["month"], field["day"]) + clock,) * 2


def _days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    exists = (year >= 1) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(exists, days.astype(DATE), NOT_A_DATE)


def _time_of_day(part: dict[str, Strings]) -> np.ndarray:
    """The time since midnight in UTC. Hours may pass 24 where there is no date, as in a duration."""
    hour, minute, second, zone_hour, zone_minute = (
        _integers(part[name]) for name in ("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    exists = (minute < 60) & (second <= 60) & ((hour <= 24) | ("year" not in part))
    hour = np.where(matches(part["half"], "[ap]"), hour % 12 + 12 * matches(part["half"], "p"), hour)
    zone = np.where(among(part["zone_sign"], ["-"]), -1, 1) * (zone_hour * 60 + zone_minute)
    microseconds = ((hour * 60 + minute - zone) * 60 + second) * 10**6 + _integers(
        pc.utf8_rpad(part["fraction"], 6, "0")
    )
    return np.where(exists, microseconds.astype("timedelta64[us]"), np.timedelta64("NaT", "us"))


def _integers(digits: Strings, default: int = 0) -> np.ndarray:
    return pc.if_else(pc.equal(digits, ""), str(default), digits).cast(pa.int64()).to_numpy()
