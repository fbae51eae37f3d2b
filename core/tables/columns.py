"""Giving each column its type: numbers, dates, a category or plain text."""

import contextlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from core.tables.date_numbers import are_dates, dates_from_numbers
from core.tables.date_spelling import is_date, lacks_year
from core.tables.dates import DURATION, WEEK_NAME, parse_dates
from core.tables.grid import Column
from core.tables.labels import as_str, parse_labels
from core.tables.numbers import parse_numbers
from core.tables.options import DAY_FIRST, MONTH_FIRST, ReadOptions
from core.tables.spelling import FAILED_NUMBER, MISSING_LOWERCASE, is_word
from core.tables.strings import GLANCE, Strings, among, cells_at, matches, spread_sample, stripped
from core.tables.table import MAX_LISTED, UNKNOWN, ColumnFormat, shortened

FEW_NUMBERS = 10
YEAR_AND_WEEK = re.compile("(?:19|20)[0-9]{2}[0-5][0-9]")
POSTCODE_NAME = re.compile(r"(?<![a-z])(?:zip|post(?:al)?.?code|zip.?code|plz|fips)(?![a-z])", re.IGNORECASE)
CLOCK_NAME = re.compile(r"year|month|week|day|hour|min|sec|time|date|doy|^(?:yy|mm|dd|hh|hr|hhmm)$", re.IGNORECASE)


@np.errstate(over="ignore")
def type_column(
    name: str, text: Strings, options: ReadOptions, known: ColumnFormat = UNKNOWN, stored: np.ndarray | None = None
) -> Column:
    """By its own cells. `known` is the format of the column that these cells are new values for."""
    kind = options.kind_of(name)
    if options.missing:
        text = pc.if_else(_is_marked(stripped(text), [mark.lower() for mark in options.missing]), "", text)
    if kind in ("category", "text"):
        labels = as_str(text := stripped(text), among(text, [""]))
        return Column(labels.astype("category") if kind == "category" else labels)

    glance = _glance(text)
    if kind != "number" and WEEK_NAME.search(name) and glance and all(map(YEAR_AND_WEEK.fullmatch, glance)):
        text, glance = pc.replace_substring_regex(text, r"(\d{4})(\d\d)", r"\1-\2"), ["2021-01"]
    dates = sum(map(is_date, glance))
    if (kind == "date" and dates) or (kind != "date" and dates > len(glance) / 2):
        column = _dates(name, text, options, replace(known, unit=DURATION) if kind == "number" else known)
    elif kind or (sum(map(is_word, glance)) <= 0.8 * len(glance) and not _are_codes(name, glance)):
        column = _numbers(name, text, options, known, stored)
    else:
        column = None
    if column is None and all(map(lacks_year, glance)) and len(set(glance)) > len(glance) / 2:
        return replace(parse_labels(text), doubt="year")
    return column or parse_labels(text)


def settle(
    columns: dict[str, Column],
    texts: Mapping[str, Strings],
    options: ReadOptions,
    known: Mapping[str, ColumnFormat],
    stored: Mapping[str, np.ndarray],
    may_assume: bool = True,
) -> ReadOptions:
    """Settle doubtful columns by what the rest of the file shows, then by their known format. Gives what it showed."""
    shown = shown_by(list(columns.values()), options)
    decimal, order = shown.decimal, shown.date_order
    # With no sign of a decimal comma, not even the semicolons or dotted dates that go with it, 1.234 is what it seems.
    two_ways = [name for name, column in columns.items() if column.doubt == "decimal"]
    dotted = (matches(text[:GLANCE], r"^\s*\d\d?\.\d\d?\.\d\d(?:\d\d)?\b[^.]*$").any() for text in texts.values())
    is_plain = may_assume and options.separator != ";" and not any(column.format.decimal for column in columns.values())
    is_plain = is_plain and bool(two_ways) and not any(dotted)
    is_plain = is_plain and all(_looks_decimal(name, texts[name]) for name in two_ways)

    for name, column in columns.items():
        own = known.get(name, UNKNOWN)
        mark, own_order = decimal or own.decimal, order or own.date_order
        if column.doubt == "decimal" and (mark == "." or (is_plain and not mark)):
            columns[name] = replace(column, doubt="", is_assumed=not mark)
        elif column.doubt == "decimal" and mark:
            columns[name] = type_column(name, texts[name], replace(options, decimal=mark), own, stored.get(name))
        elif column.doubt == "date_order" and own_order in (DAY_FIRST, MONTH_FIRST):
            columns[name] = type_column(name, texts[name], replace(options, date_order=own_order), own)
    return replace(shown, decimal=".") if is_plain else shown


def shown_by(columns: list[Column], options: ReadOptions) -> ReadOptions:
    """The options, with the decimal mark and the date order that these columns agree on."""
    decimal = _only(column.format.decimal for column in columns)
    order = _only(
        column.format.date_order for column in columns if column.format.date_order in (DAY_FIRST, MONTH_FIRST)
    )
    return replace(options, decimal=options.decimal or decimal, date_order=options.date_order or order)


def _only(values: Iterable[str | None]) -> str | None:
    distinct = set(values) - {None}
    return distinct.pop() if len(distinct) == 1 else None


def _looks_decimal(name: str, text: Strings) -> bool:
    """A program writes either three decimals always or no trailing zeros: 1.200 beside 850 is neither. Nor is money."""
    cells = _glance(text) + stripped(text[: 10 * GLANCE]).to_pylist()
    if "," in "".join(cells) or re.search(r"€|EUR\b", " ".join([name, *cells])):
        return False
    has_whole = any(re.fullmatch(r"[^.0-9]*+[0-9]++[^.]*", cell) for cell in cells)
    return not (has_whole and any(re.search(r"\.[0-9]{2}0", cell) for cell in cells))


def _is_marked(cells: Strings, marks: Iterable[str] = MISSING_LOWERCASE) -> np.ndarray:
    return among(pc.utf8_lower(cells), list(marks))


def _glance(text: Strings) -> list[str]:
    """Some of the cells that have a value."""
    cells = [cell for cell in stripped(spread_sample(text)).to_pylist() if cell.lower() not in MISSING_LOWERCASE]
    if len(text) > GLANCE and len(cells) < GLANCE / 10:
        return _glance(filled) if len(filled := text.filter(~_is_marked(stripped(text)))) else []
    return cells


def failures(text: Strings, values: np.ndarray | pd.Series) -> tuple[np.ndarray, Strings]:
    """The rows that gave no value and hold no missing mark, and their cells."""
    rows = np.flatnonzero(pd.isna(values))
    cells = stripped(cells_at(text, rows))
    is_bad = ~_is_marked(cells) if len(rows) else np.zeros(0, bool)
    return rows[is_bad], cells.filter(is_bad)


def _listed(rows: np.ndarray, cells: Strings) -> dict[int, str]:
    return dict(zip(rows[:MAX_LISTED].tolist(), map(shortened, cells[:MAX_LISTED].to_pylist()), strict=True))


def _dates(name: str, text: Strings, options: ReadOptions, known: ColumnFormat) -> Column | None:
    kind = options.kind_of(name)
    column = parse_dates(name, text, options.date_order, known, is_forced=bool(kind))
    if kind == "number" and column.values.dtype != float:
        column = Column(np.full(len(text), np.nan))
    rows, bad = failures(text, column.values)
    read = np.count_nonzero(~pd.isna(column.values))
    if len(bad) > read and not (kind or (options.date_order and read)):
        return None
    return replace(
        column, unreadable=_listed(rows, bad), doubt="" if kind and column.doubt == "day_or_year" else column.doubt
    )


def _numbers(
    name: str, text: Strings, options: ReadOptions, known: ColumnFormat, stored: np.ndarray | None
) -> Column | None:
    kind = options.kind_of(name)
    column = parse_numbers(name, text, options.decimal, known if kind != "date" else UNKNOWN, stored)
    values = column.values
    if np.isinf(values).any():
        values = np.where(np.isinf(values), np.nan, values)
    rows, bad = failures(text, values)
    if not kind and (len(bad) or column.format.unit) and _are_labels(text, values, bad, column):
        return None
    for mark in options.missing:  # so that -200 also finds -200.0 and -200,0
        with contextlib.suppress(ValueError):
            values = np.where(values == float(mark.replace(",", ".")), np.nan, values)
    if kind == "date" or (not kind and are_dates(name, values)):
        dates = dates_from_numbers(values)
        return Column(dates, unreadable=_listed(*failures(text, dates)))
    return replace(
        column,
        values=values,
        unreadable=_listed(rows, bad),
        doubt="" if kind and column.doubt == "units" else column.doubt,
    )


def _are_codes(name: str, glance: list[str]) -> bool:
    """02134 is a label, unlike the 02 of a month or the 007 of a row that is counted."""
    if not glance or not all(re.fullmatch(r"[0-9]{1,20}", cell) for cell in glance) or CLOCK_NAME.search(name):
        return False
    padded = [cell for cell in glance if cell[0] == "0" and len(cell) > 1]
    steps = np.diff([float(cell) for cell in glance])
    is_count = (steps > 0).all() and np.ptp(steps if len(steps) else 0) <= 1
    is_padded = any(len(cell) > 2 for cell in padded) or (bool(padded) and len(set(glance)) <= min(12, len(glance) / 2))
    return bool(POSTCODE_NAME.search(name)) or (is_padded and not is_count)


def _are_labels(text: Strings, values: np.ndarray, bad: Strings, column: Column) -> bool:
    """Whether the cells that read as numbers are too few, or are labels such as 1Fam, or 2 beside 2a and 3+."""
    words = bad.filter(~matches(bad, FAILED_NUMBER)) if len(bad) else bad
    numbers = values[~np.isnan(values)]
    levels = len(np.unique(numbers[:10_000]))
    recur = levels <= FEW_NUMBERS and len(numbers) + len(words) >= 2 * (levels + len(words.unique()))
    if column.doubt == "units":
        return recur
    if len(words) > len(numbers) or not len(numbers):
        return True
    if re.match(r"[^\W\d]", column.format.unit or ""):
        return recur and (len(words) > 1 or levels == 1)
    are_many = recur and len(words) >= max(3, 0.05 * len(text))
    return bool(are_many and matches(words, "^[0-9<>≤≥]").all() and matches(words, r"^[0-9]+ ?[-+–a-z]").any())
