"""Dates that are written as plain numbers: 2024, 20240131, Unix time, or a spreadsheet's count of days."""

import re

import numpy as np

from core.tables.dates import NOT_A_DATE, calendar_days

DATE_NAME = re.compile(r"(?<![a-z])(?<!to.)(?:date|datum|fecha)(?![a-z])|^(?:day|datetime)$|日期", re.IGNORECASE)
PERIOD_NAME = re.compile(r"^(?:timestamp|yyyymm)|^(?:time|period|(?:year.?)?month)$", re.IGNORECASE)


def are_dates(name: str, numbers: np.ndarray) -> bool:
    """Whether the name speaks of dates, and the numbers are all like 20240131 or all days from about 1970 to 2060."""
    if not (DATE_NAME.search(name) or PERIOD_NAME.search(name)) or not len(known := numbers[~np.isnan(numbers)]):
        return False
    if DATE_NAME.search(name) and known.min() > 25_000 and known.max() < 60_000:
        return True
    digits = _length(known.min())
    return digits >= 6 and digits == _length(known.max()) and not np.isnat(_run_together(known, digits)).any()


def dates_from_numbers(numbers: np.ndarray) -> np.ndarray:
    """Numbers that are known to be dates, in the form that most of them have."""
    known = numbers[~np.isnan(numbers)]
    typical = np.median(known) if len(known) else 0
    if digits := _length(typical):
        dates = _run_together(numbers, digits)
        if digits < 10 or np.count_nonzero(~np.isnat(dates)) > len(known) / 2:  # else Unix time in the 2030s
            return dates
    origin, unit = ("1899-12-30", 864e8) if typical < 1e8 else ("1970", 1e3 if typical >= 1e11 else 1e6)
    in_range = np.abs(numbers) < 2.5e17 / unit  # up to the year 9999
    ticks = np.round(np.where(in_range, numbers, 0) * unit).astype("timedelta64[us]")
    return np.where(in_range, np.datetime64(origin, "us") + ticks, NOT_A_DATE)


def _length(number: float) -> int:
    """The digits in a number such as 2024, 202401 or 202401311200, and 0 for one that starts with no likely year."""
    likely = (digits for digits in range(6, 15, 2) if 1_800 <= number / 10 ** (digits - 4) < 2_200)
    return 4 if 1_000 <= number < 3_000 else next(likely, 0)


def _run_together(numbers: np.ndarray, digits: int) -> np.ndarray:
    usable = (numbers >= 10 ** (digits - 1)) & (numbers < 10**digits) & (numbers == np.floor(numbers))
    full = np.where(usable, numbers, 0).astype(np.int64) * 10 ** (14 - digits) + {4: 101, 6: 1}.get(digits, 0) * 10**6
    days, codes = np.unique_inverse(full // 10**6)
    hour, minute, second = (full // 10**power % 100 for power in (4, 2, 0))
    dates = calendar_days(days // 10_000, days // 100 % 100, days % 100)[codes]
    clock = ((hour * 60 + minute) * 60 + second).astype("timedelta64[s]")
    return np.where((hour <= 24) & (minute < 60) & (second < 60), dates + clock, NOT_A_DATE)
