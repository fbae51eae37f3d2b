"""Dates that are written as plain numbers: 2024, 20240131, Unix time, or a spreadsheet's count of days."""

import re

import numpy as np

from core.tables.dates import NOT_A_DATE, calendar_days

DATE_NAME = re.compile(r"(?<![a-z])(?<!to.)(?:date|datum|fecha)(?![a-z])|^(?:day|datetime)$|日期", re.IGNORECASE)
PERIOD_NAME = re.compile(r"^(?:timestamp|yyyymm)|^(?:time|period|(?:year.?)?month)$", re.IGNORECASE)
SPREADSHEET_DAY_ZERO = np.datetime64("1899-12-30", "us")
RUN_TOGETHER_DIGITS = 14  # yyyymmddhhmmss


def are_dates(name: str, numbers: np.ndarray) -> bool:
    """Whether the name speaks of dates, and the numbers are all like 20240131 or all days from about 1970 to 2060."""
    if not (DATE_NAME.search(name) or PERIOD_NAME.search(name)):
        return False
    known = numbers[~np.isnan(numbers)]
    if not len(known):
        return False
    if DATE_NAME.search(name) and known.min() > 25_000 and known.max() < 60_000:
        return True
    digits = _run_together_digits(known.min())
    if digits < 6 or digits != _run_together_digits(known.max()):
        return False
    return not np.isnat(_run_together(known, digits)).any()


def dates_from_numbers(numbers: np.ndarray) -> np.ndarray:
    """Numbers that are known to be dates, in the form that most of them have."""
    known = numbers[~np.isnan(numbers)]
    typical = np.median(known) if len(known) else 0
    if digits := _run_together_digits(typical):
        dates = _run_together(numbers, digits)
        if digits < 10 or np.count_nonzero(~np.isnat(dates)) > len(known) / 2:  # else Unix time in the 2030s
            return dates
    origin, unit = SPREADSHEET_DAY_ZERO, 864e8
    if typical >= 1e8:
        origin, unit = np.datetime64(0, "us"), 1e3 if typical >= 1e11 else 1e6
    in_range = np.abs(numbers) < 2.5e17 / unit  # up to the year 9999
    ticks = np.round(np.where(in_range, numbers, 0) * unit).astype("timedelta64[us]")
    return np.where(in_range, origin + ticks, NOT_A_DATE)


def _run_together_digits(number: float) -> int:
    """The length of a number such as 2024, 202401 or 202401311200, and 0 for one that starts with no likely year."""
    if 1_000 <= number < 3_000:
        return 4
    lengths = range(6, RUN_TOGETHER_DIGITS + 1, 2)
    return next((digits for digits in lengths if 1_800 <= number / 10 ** (digits - 4) < 2_200), 0)


def _run_together(numbers: np.ndarray, digits: int) -> np.ndarray:
    usable = (numbers >= 10 ** (digits - 1)) & (numbers < 10**digits) & (numbers == np.floor(numbers))
    whole = np.where(usable, numbers, 0).astype(np.int64)
    month, day, hour, minute, second = (
        whole // 10 ** (digits - end) % 100 if end <= digits else np.full(len(whole), int(end <= 8))
        for end in range(6, RUN_TOGETHER_DIGITS + 1, 2)
    )
    dates = calendar_days(whole // 10 ** (digits - 4), month, day)
    clock = ((hour * 60 + minute) * 60 + second).astype("timedelta64[s]")
    return np.where((hour <= 24) & (minute < 60) & (second < 60), dates + clock, NOT_A_DATE)
