"""Cells → the calendar day and the time that each spells, before the column has decided what they mean.

Cells that differ only in their digits have one shape. A pattern is matched once for each shape, and the digits of all
its cells are then read from the same places at once.
"""

import re
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.support.threads import in_threads
from core.tables.date_spelling import MONTHS, match_date
from core.tables.strings import Strings, by_shape

BATCH = 65_536  # cells, few enough to stay in the processor's cache
SHORT_YEAR = 10_000  # added to a year of two digits
PACKING = (8, 2 * SHORT_YEAR, 100, 100)  # form, year, month and day make one number


class Form(IntEnum):
    NO_DATE = 0
    CLOCK = 1
    SHORT_CLOCK = 2  # 12:30
    DAY = 3
    MONTH = 4  # 2024-03
    EITHER_ORDER = 5  # 03/04/2024, held as if the day came first
    DOTTED = 6  # the same, with points
    NAMED_MONTH = 7  # Mar-24, held as if 24 were the year


class Days(NamedTuple):
    """The distinct days of a column, in the order in which they first occur."""

    form: np.ndarray
    year: np.ndarray
    month: np.ndarray
    day: np.ndarray


def date_parts(text: Strings) -> tuple[Days, np.ndarray, np.ndarray]:
    """The distinct days, each cell's place among them, and its microseconds since midnight in UTC."""
    packed, clock = np.zeros(len(text), np.int32), np.zeros(len(text), np.int64)

    def read(start: int) -> None:
        batch = slice(start, start + BATCH)
        for found, rows, digits in by_shape(text[batch], match_date):
            cells = _Shape(found, digits)
            clock[batch][rows], exists = cells.time()
            packed[batch][rows] = cells.packed_day() * exists

    in_threads(read, range(0, len(text), BATCH))
    codes, distinct = pd.factorize(packed, size_hint=1_024)
    return Days(*np.unravel_index(distinct, PACKING)), codes, clock


class _Shape:
    """The cells of one shape."""

    def __init__(self, found: re.Match[str], digits: np.ndarray) -> None:
        self.found, self.digits = found, digits
        self.part = {name: text for name, text in found.groupdict().items() if text}

    def number(self, name: str, default: int = 0) -> np.ndarray | np.int32:
        if name not in self.part:
            return np.int32(default)
        start = len(self.found.string[: self.found.start(name)].encode())
        number = self.digits[:, start].astype(np.int32)
        for place in range(start + 1, start + len(self.part[name])):
            number = number * 10 + self.digits[:, place]
        return number

    def packed_day(self) -> np.ndarray | np.int32:
        part = self.part
        year = self.number("year") + SHORT_YEAR * (len(part.get("year", "")) == 2)
        form, month, day = Form.DAY, self.number("month", 1), self.number("day", 1)
        if "year" not in part:
            form = Form.CLOCK if part.keys() & {"second", "fraction"} else Form.SHORT_CLOCK
        elif "first" in part:
            form = Form.DOTTED if "dotted" in part else Form.EITHER_ORDER
            month, day = self.number("other"), self.number("first")
        elif "name" in part:
            month = np.int32(MONTHS[part["name"].lower()])
            if "day" not in part and len(part["year"]) == 2:
                form = Form.NAMED_MONTH
        elif "quarter" in part:
            month = np.maximum(3 * self.number("quarter") - 2, 0)
        elif "day" not in part:
            form = Form.MONTH
        return ((int(form) * PACKING[1] + year) * PACKING[2] + month) * PACKING[3] + day

    def time(self) -> tuple[np.ndarray | np.int64, np.ndarray | np.bool_]:
        """Microseconds, and whether there is such a time. Hours may pass 24 where there is no date."""
        part = self.part
        hour, minute, second = (self.number(name) for name in ("hour", "minute", "second"))
        exists = (minute < 60) & (second <= 60) & ((hour <= 24) | ("year" not in part))
        if half := part.get("half") or part.get("chinese_half"):
            hour = hour % 12 + 12 * (half in "pP下")
        if "fraction" in part and "second" not in part:  # 09:30.5, as a stopwatch shows it
            hour, minute, second = np.int32(0), hour, minute
            exists = exists & ("year" not in part)
        zone_sign = -1 if part.get("zone_sign") == "-" else 1
        zone = zone_sign * (self.number("zone_hour") * 60 + self.number("zone_minute"))
        fraction = self.number("fraction") * 10 ** (6 - len(part.get("fraction", "")))
        return ((hour * 60 + minute - zone) * 60 + second) * np.int64(10**6) + fraction, exists
