"""Giving each column its type: numbers, dates, a category or plain text."""

import contextlib
import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from core.tables.date_numbers import are_dates, dates_from_numbers
from core.tables.date_spelling import is_date, lacks_year
from core.tables.dates import WEEK_NAME, parse_dates
from core.tables.grid import Cells, Column
from core.tables.labels import as_str, parse_labels
from core.tables.numbers import parse_numbers
from core.tables.options import DAY_FIRST, MONTH_FIRST, ReadOptions
from core.tables.spelling import FAILED_NUMBER, MISSING_LOWERCASE, UNIT, are_missing, is_word
from core.tables.strings import (
    GLANCE,
    Strings,
    among,
    cells_at,
    matches,
    spread_sample,
    stripped,
    with_numbers,
    without_numbers,
)
from core.tables.table import MAX_LISTED, UNKNOWN, shortened

FEW_NUMBERS = 10
DOTTED_DATE = r"^\s*\d\d?\.\d\d?\.\d\d(?:\d\d)?\b[^.]*$"
YEAR_AND_WEEK = re.compile("(?:19|20)[0-9]{2}[0-5][0-9]")
POSTCODE_NAME = re.compile(r"(?<![a-z])(?:zip|post(?:al)?.?code|zip.?code|plz|fips)(?![a-z])", re.IGNORECASE)
CLOCK_NAME = re.compile(r"year|month|week|day|hour|min|sec|time|date|doy|^(?:yy|mm|dd|hh|hr|hhmm)$", re.IGNORECASE)


def type_columns(
    table: list[Cells], options: ReadOptions, may_assume: bool = True
) -> tuple[dict[str, Column], ReadOptions]:
    """Each by its own cells, or else by what the rest of the file shows, or else by its known format.

    Also gives what the file showed.
    """
    columns = {cells.name: type_column(cells, options) for cells in table}
    shown = shown_by(list(columns.values()), options)
    two_ways = [cells for cells in table if columns[cells.name].doubt == "decimal"]
    is_open = may_assume and bool(two_ways) and not any(column.format.decimal for column in columns.values())
    # With no sign of a decimal comma, not even the semicolons or dotted dates that go with it, 1.234 is what it seems.
    is_plain = is_open and options.separator != ";" and all(map(_looks_decimal, two_ways))
    is_plain = is_plain and not any(matches(cells.text[:GLANCE], DOTTED_DATE).any() for cells in table)

    for cells in table:
        column = columns[cells.name]
        mark, order = shown.decimal or cells.known.decimal, shown.date_order or cells.known.date_order
        if column.doubt == "decimal" and (mark == "." or (is_plain and not mark)):
            columns[cells.name] = replace(column, doubt="", is_assumed=not mark)
        elif column.doubt == "decimal" and mark:
            columns[cells.name] = type_column(cells, replace(options, decimal=mark))
        elif column.doubt == "date_order" and order in (DAY_FIRST, MONTH_FIRST):
            columns[cells.name] = type_column(cells, replace(options, date_order=order))
    return columns, replace(shown, decimal=".") if is_plain else shown


@np.errstate(over="ignore")
def type_column(cells: Cells, options: ReadOptions) -> Column:
    """By its own cells alone."""
    name, text, kind = cells.name, cells.text, options.kind_of(cells.name)
    if options.missing:
        text = pc.if_else(among(stripped(text), options.missing, any_case=True), "", text)
    if kind in ("category", "text"):
        labels = as_str(text := stripped(text), among(text, [""]))
        return Column(labels.astype("category") if kind == "category" else labels)

    glance, column = _glance(text), None
    if kind != "number" and WEEK_NAME.search(name) and glance and all(map(YEAR_AND_WEEK.fullmatch, glance)):
        text, glance = pc.replace_substring_regex(text, r"(\d{4})(\d\d)", r"\1-\2"), ["2021-01"]
    if sum(map(is_date, glance)) > (0 if kind == "date" else len(glance) / 2):
        column = _dates(replace(cells, text=with_numbers(text, cells.numbers)), kind, options)
    elif kind or (sum(map(is_word, glance)) <= 0.8 * len(glance) and not _are_codes(name, glance)):
        column = _numbers(replace(cells, text=text), kind, options)
    if column:
        return column
    is_yearless = all(map(lacks_year, glance)) and len(set(glance)) > len(glance) / 2
    return replace(parse_labels(with_numbers(text, cells.numbers)), doubt="year" if is_yearless else "")


def shown_by(columns: list[Column], options: ReadOptions) -> ReadOptions:
    """The options, with the decimal mark and the date order that these columns agree on."""
    marks = {column.format.decimal for column in columns} - {None}
    orders = {column.format.date_order for column in columns} & {DAY_FIRST, MONTH_FIRST}
    decimal, order = (shown.pop() if len(shown) == 1 else None for shown in (marks, orders))
    return replace(options, decimal=options.decimal or decimal, date_order=options.date_order or order)


def _looks_decimal(cells: Cells) -> bool:
    """A program writes either three decimals always or no trailing zeros: 1.200 beside 850 is neither. Nor is money."""
    some = _glance(cells.text) + stripped(without_numbers(cells.text)[: 10 * GLANCE]).to_pylist()
    if "," in "".join(some) or re.search(r"€|EUR\b", " ".join([cells.name, *some])):
        return False
    has_whole = any(re.fullmatch(r"[^.0-9]*+[0-9]++[^.]*", cell) for cell in some)
    return not (has_whole and any(re.search(r"\.[0-9]{2}0", cell) for cell in some))


def _glance(text: Strings) -> list[str]:
    """Some of the cells that have a value."""
    text = without_numbers(text)
    cells = [cell for cell in stripped(spread_sample(text)).to_pylist() if cell.lower() not in MISSING_LOWERCASE]
    if len(text) > GLANCE and len(cells) < GLANCE / 10:
        return _glance(filled) if len(filled := text.filter(~are_missing(stripped(text)))) else []
    return cells


def failures(text: Strings, is_empty: np.ndarray) -> tuple[np.ndarray, Strings]:
    """Of the rows that gave no value, those that hold no missing mark, and their cells."""
    rows = np.flatnonzero(is_empty)
    cells = stripped(cells_at(text, rows)).fill_null("")
    is_bad = ~are_missing(cells) if len(rows) else np.zeros(0, bool)
    return rows[is_bad], cells.filter(is_bad)


def _listed(rows: np.ndarray, cells: Strings) -> dict[int, str]:
    return dict(zip(rows[:MAX_LISTED].tolist(), map(shortened, cells[:MAX_LISTED].to_pylist()), strict=True))


def _dates(cells: Cells, kind: str | None, options: ReadOptions) -> Column | None:
    column = parse_dates(cells, options.date_order, kind)
    if kind == "number" and column.values.dtype != float:
        column = Column(np.full(len(cells.text), np.nan))
    is_empty = np.isnan(column.values)
    rows, bad = failures(cells.text, is_empty)
    read = np.count_nonzero(~is_empty)
    if len(bad) > read and not (kind or (options.date_order and read)):
        return None
    doubt = "" if kind and column.doubt == "day_or_year" else column.doubt
    return replace(column, unreadable=_listed(rows, bad), doubt=doubt)


def _numbers(cells: Cells, kind: str | None, options: ReadOptions) -> Column | None:
    column = parse_numbers(replace(cells, known=UNKNOWN) if kind == "date" else cells, options.decimal)
    values, is_empty = np.asarray(column.values), ~np.isfinite(column.values)
    rows, bad = failures(cells.text, is_empty)
    values[rows] = np.nan  # infinities too
    if not kind and (len(bad) or column.format.unit) and _are_labels(cells.text, values, bad, column):
        return None
    for mark in options.missing:  # so that -200 also finds -200.0 and -200,0
        with contextlib.suppress(ValueError):
            values[values == float(mark.replace(",", "."))] = np.nan
    if kind == "date" or (not kind and are_dates(cells.name, values)):
        dates = dates_from_numbers(values)
        return Column(dates, unreadable=_listed(*failures(cells.text, np.isnat(dates))))
    doubt = "" if kind and column.doubt == "units" else column.doubt
    return replace(column, unreadable=_listed(rows, bad), doubt=doubt)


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
    if re.match(r"[^\W\d]", unit := column.format.unit or ""):  # kg is a unit, but the XL of 2XL may be none
        is_few = recur or (1 < levels <= FEW_NUMBERS and not UNIT.fullmatch(unit))
        return is_few and (len(words) > 1 or levels == 1)
    are_many = recur and len(words) >= max(3, 0.05 * len(text))
    return bool(are_many and matches(words, "^[0-9<>≤≥]").all() and matches(words, r"^[0-9]+ ?[-+–a-z]").any())
