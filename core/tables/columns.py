"""Giving each column its type: numbers, dates, a category or plain text."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.limits import MAX_LEVELS
from core.support.threads import in_threads
from core.tables.date_numbers import are_dates, dates_from_numbers
from core.tables.date_spelling import is_date, lacks_year
from core.tables.dates import NOT_A_DATE, parse_dates
from core.tables.grid import Cells, Grid
from core.tables.names import folded, tidied, unique_names
from core.tables.numbers import numeric_marks, parse_numbers, points_look_decimal
from core.tables.options import ReadOptions
from core.tables.spelling import MISSING_LOWERCASE, is_word
from core.tables.strings import Strings, among, as_mask, matches, spread_sample, strings, stripped
from core.tables.table import MAX_LISTED, shortened

GLANCE = 200  # cells that tell which type is worth trying
LEVELS_THAT_LOOK_MISSING = {"none", "nil"}  # beside "mild" and "severe" they are answers


@dataclass(frozen=True)
class Column:
    """A typed column, and what its cells showed about the file's formats."""

    values: np.ndarray | pd.api.extensions.ExtensionArray
    unreadable: dict[int, str] = field(default_factory=dict)
    depends_on: str = ""  # what its reading turns on: "decimal", "date_order", "day_or_year" or "year"
    proven: str | None = None  # the decimal mark or date order, where the cells allow only one
    doubtful: int | None = None  # the position of a cell that reads two ways; the values are then text
    looks_decimal: bool = False  # doubtful, but most likely written with decimal points


def type_column(name: str, cells: Cells, options: ReadOptions) -> Column:
    kind = options.kind_of(name)
    if kind in ("category", "text"):
        text = _without(stripped(cells.as_text()), {""}, options)
        return Column(text.astype("category") if kind == "category" else text)

    text = strings([]) if cells.text is None else cells.text
    is_long_text = cells.numbers is None and len(text) > GLANCE
    if is_long_text and not (kind or options.missing) and (column := _at_a_glance(cells, options)):
        return column
    text = stripped(text)
    is_present = as_mask(text.is_valid()) & ~_is_marked(text, MISSING_LOWERCASE, options)
    text, positions = text if is_present.all() else text.filter(is_present), np.flatnonzero(is_present)

    glance = spread_sample(text, GLANCE)
    dates = sum(map(is_date, glance))
    known = 0 if cells.numbers is None or not glance else np.count_nonzero(~np.isnan(cells.numbers))
    if (kind == "date" and dates) or (kind is None and dates > len(glance) / 2 and len(text) >= known):
        column = _date_column(cells, text, positions, options, is_forced=bool(kind))
    else:
        column = _number_column(name, cells, text, positions, options, kind)
    return column or _text_column(cells, options)


def proven_values(columns: Iterable[Column], option: str) -> set[str]:
    """The decimal marks, or the date orders, that these columns are sure to have."""
    return {column.proven for column in columns if column.depends_on == option and column.proven}


def ready_number_columns(first_rows: Grid, options: ReadOptions) -> tuple[dict[int, pa.DataType], str | None]:
    """The columns that a parser may read straight as numbers, going by the first rows, and their decimal mark."""
    typed = {
        place: type_column(name, cells, options)
        for place, (name, cells) in enumerate(zip(unique_names(first_rows.header), first_rows.columns, strict=True))
    }
    marks = proven_values(typed.values(), "decimal")
    decimal = options.decimal or (marks.pop() if len(marks) == 1 else None)
    plain = rf"^[-+]?[0-9]*{f'[{decimal}]?' if decimal else ''}[0-9]*(?:e[-+]?[0-9]+)?$"
    ready = {}
    for place, column in typed.items():
        if isinstance(column.values, np.ndarray) and column.values.dtype == float:
            readable = ~np.isnan(column.values)
            if readable.any() and matches(first_rows.columns[place].as_text(), plain)[readable].all():
                # While the mark is unknown, a later 1.234 must stay text until it is known.
                ready[place] = pa.float64() if decimal else pa.int64()
    return ready, decimal


def _at_a_glance(cells: Cells, options: ReadOptions) -> Column | None:
    """Spare a long column of nothing but names, or nothing but dates, the search for missing and bad cells."""
    glance = spread_sample(cells.text, GLANCE)
    if all(is_word(cell) and not cell[:1].isdigit() for cell in set(stripped(strings(glance)).to_pylist())):
        return _text_column(cells, options)
    if all(map(is_date, glance)):
        parsed = parse_dates(cells.text, options.date_order)
        if parsed.doubtful is None and not parsed.may_lack_year and not np.isnat(parsed.values).any():
            return Column(parsed.values, {}, "date_order", parsed.proven)
    return None


def _are_bands(words: Strings, numbers: np.ndarray) -> bool:
    """Whether cells such as 3+ or 6-10 make a few whole numbers the levels of a category."""
    if len(words) < max(10, 0.05 * len(numbers)):
        return False
    is_band = matches(words, "^[0-9]+ ?(?:[-+–]|more|or |to )")
    return bool(is_band.any() and (is_band | matches(words, "^[<>≤≥]")).all()) and len(np.unique(numbers)) <= 10


def _number_column(
    name: str, cells: Cells, text: Strings, positions: np.ndarray, options: ReadOptions, kind: str | None
) -> Column | None:
    values = np.full(len(cells), np.nan) if cells.numbers is None else cells.numbers
    unreadable, proven = {}, None
    if len(text):
        parsed = parse_numbers(text, options.decimal)
        values = values.copy()
        values[positions] = parsed.values
        failed, proven = np.isnan(parsed.values), parsed.proven
        words = text.filter(failed)
        words = words.filter(~matches(words, "^(?:#.*|[-+]?inf(?:inity)?)$"))  # these stand for a number
        is_outvoted = len(words) > np.count_nonzero(~np.isnan(values)) or (failed.all() and cells.numbers is None)
        if kind is None and (is_outvoted or _are_bands(words, values)):
            return None
        if parsed.doubtful is not None:
            return _unsettled(cells, "decimal", positions[parsed.doubtful], points_look_decimal(text.filter(~failed)))
        unreadable = _listed(text, positions, failed)
    if marks := numeric_marks(options.missing):
        values = np.where(np.isin(values, marks), np.nan, values)
    if kind == "date" or (kind is None and are_dates(name, values)):
        dates = dates_from_numbers(values)
        lost = np.flatnonzero(np.isnat(dates) & ~np.isnan(values))[:MAX_LISTED]
        return Column(dates, unreadable | {int(position): f"{values[position]:g}" for position in lost})
    return Column(values, unreadable, "decimal", proven)


def _date_column(
    cells: Cells, text: Strings, positions: np.ndarray, options: ReadOptions, is_forced: bool
) -> Column | None:
    parsed = parse_dates(text, options.date_order)
    failed = np.isnat(parsed.values)
    is_overruled = options.date_order and parsed.proven not in (None, options.date_order)
    if not (is_forced or is_overruled) and failed.mean() > 0.5:
        return None
    if parsed.doubtful is not None:
        return _unsettled(cells, "date_order", positions[parsed.doubtful])
    if parsed.may_lack_year and not is_forced:
        return _unsettled(cells, "day_or_year", positions[failed.argmin()])
    values = parsed.values
    if len(values) < len(cells):
        values = np.full(len(cells), NOT_A_DATE)
        values[positions] = parsed.values
    unreadable = _listed(text, positions, failed)
    if cells.numbers is not None:
        strays = np.flatnonzero(~np.isnan(cells.numbers) & ~np.isin(cells.numbers, numeric_marks(options.missing)))
        unreadable |= _listed(cells.take(strays).as_text(), strays, np.ones(len(strays), bool))
    return Column(values, unreadable, "date_order", parsed.proven)


def _unsettled(cells: Cells, depends_on: str, example: int, looks_decimal: bool = False) -> Column:
    text = _as_str(stripped(cells.as_text()))
    return Column(text, depends_on=depends_on, doubtful=int(example), looks_decimal=looks_decimal)


def _listed(text: Strings, positions: np.ndarray, failed: np.ndarray) -> dict[int, str]:
    return {int(positions[place]): shortened(text[place].as_py()) for place in np.flatnonzero(failed)[:MAX_LISTED]}


def _is_marked(text: Strings, usual_marks: frozenset[str] | set[str], options: ReadOptions) -> np.ndarray:
    marks = [*usual_marks, *(mark.lower() for mark in options.missing)]
    is_marked = as_mask(pc.less_equal(pc.binary_length(text), max((len(mark.encode()) for mark in marks), default=0)))
    is_marked[is_marked] = among(pc.utf8_lower(text.filter(is_marked)), marks)  # long cells are spared the look-up
    return is_marked


def _as_str(text: Strings) -> pd.api.extensions.ExtensionArray:
    return pd.array(text, dtype="str")


def _without(text: Strings, marks: frozenset[str] | set[str], options: ReadOptions) -> pd.api.extensions.ExtensionArray:
    return _as_str(pc.if_else(_is_marked(text, marks, options), None, text))


def _text_column(cells: Cells, options: ReadOptions) -> Column:
    labels = _labels(cells, options)
    first = pd.Series(labels[:GLANCE]).dropna()
    if len(first) and not isinstance(labels, pd.Categorical) and all(map(lacks_year, first)):
        return Column(labels, depends_on="year", doubtful=int(first.index[0]))
    return Column(labels)


def _labels(cells: Cells, options: ReadOptions) -> pd.api.extensions.ExtensionArray:
    """A category where the text has few values that recur, and else the text."""
    text, marks = cells.as_text(), MISSING_LOWERCASE - LEVELS_THAT_LOOK_MISSING
    most_spellings = 10 * MAX_LEVELS
    if len(text[: 100 * most_spellings].unique()) > most_spellings:
        return _without(stripped(text), marks, options)
    encoded = pa.chunked_array(in_threads(pc.dictionary_encode, text.chunks)).combine_chunks()
    codes = encoded.indices.to_numpy().astype(np.intp)  # or NumPy converts them at each use
    spellings = _without(stripped(pa.chunked_array([encoded.dictionary])), marks, options)
    counts: Counter[str] = Counter()
    for spelling, count in zip(spellings, np.bincount(codes), strict=True):
        if isinstance(spelling, str):
            counts[tidied(spelling)] += int(count)
    level_of: dict[str, str] = {}
    for spelling, _ in counts.most_common():
        level_of.setdefault(folded(spelling), spelling)  # named by its commonest spelling
    levels = sorted(level_of.values())
    if not 1 <= len(levels) <= MAX_LEVELS or len(levels) == counts.total() > 1:
        return spellings.take(codes)
    new_codes = [levels.index(level_of[folded(cell)]) if isinstance(cell, str) else -1 for cell in spellings]
    return pd.Categorical.from_codes(np.array(new_codes, np.int8).take(codes), pd.Index(levels, dtype="str"))
