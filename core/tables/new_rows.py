"""A file of new rows for a model: read in the model's formats, with one row for each row of the file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.limits import LOCAL, Limits
from core.tables.columns import failures, shown_by, type_column
from core.tables.grid import Cells, Grid
from core.tables.names import find_name, folded
from core.tables.options import DAY_FIRST, MONTH_FIRST, ReadOptions, options_from
from core.tables.reader import Source, Untyped, read_untyped, typed_table
from core.tables.scales import missing_codes
from core.tables.strings import GLANCE, among
from core.tables.table import ColumnFormat, Dialect, SkippedLine, Table
from core.tables.values import why_unreadable

Wanted = Mapping[str, tuple[str, ColumnFormat]]  # column → its kind and format


@dataclass(frozen=True, eq=False)
class NewRows:
    """Blank lines and lines that are no data keep their places, so that results can be pasted beside the file."""

    cells: pd.DataFrame  # every column, as it was written
    frame: pd.DataFrame  # the wanted columns that the file has, typed, under the names that were asked for
    unreadable: dict[str, np.ndarray]  # for each of those, the rows that hold something that gave no value
    is_data: np.ndarray
    dialect: Dialect
    skipped: tuple[SkippedLine, ...]
    notes: tuple[str, ...]


def read_new_rows(
    source: Source, needed: Wanted, optional: Wanted | None = None, *, limits: Limits = LOCAL, **options: Any
) -> NewRows:
    """The options are those of `read_table`. An optional column that is absent or ambiguous is left out."""
    given, wanted = options_from(options), {**(optional or {}), **needed}
    untyped = read_untyped(source, given, limits)
    names, notes = _matched(untyped, list(needed), list(optional or ()))

    # How the file itself writes numbers and dates counts for more than how the model's file did.
    heads = (Cells(name, untyped.grid.columns[place][:GLANCE]) for name, place in untyped.places.items())
    shown = shown_by([type_column(head, given) for head in heads], given)
    known = {own: wanted[name][1] for name, own in names.items()}
    for own, written in known.items():
        order = written.date_order if written.date_order not in (None, DAY_FIRST, MONTH_FIRST) else shown.date_order
        known[own] = replace(written, decimal=shown.decimal or written.decimal, date_order=order or written.date_order)
    kinds = tuple((own, given.kind_of(own) or wanted[name][0]) for name, own in names.items())
    places = {own: untyped.places[own] for own in names.values()}
    table = typed_table(replace(untyped, places=places, detected=replace(untyped.detected, kinds=kinds)), known)
    for name in needed:
        table.column_named(names[name])

    grid = _lined_up(untyped.whole, table)
    is_data = (
        np.ones(len(grid.lines), bool) if len(grid.lines) == len(table.lines) else np.isin(grid.lines, table.lines)
    )
    frame = pd.DataFrame({name: table.frame[own] for name, own in names.items() if own not in table.doubts}, copy=False)
    frame.attrs = {}
    if not is_data.all():
        frame = frame.set_axis(np.flatnonzero(is_data)).reindex(pd.RangeIndex(len(is_data)))
    unreadable, reasons = {name: np.zeros(len(frame), bool) for name in frame}, []
    for name in frame:
        rows, bad = failures(grid.columns[places[names[name]]], frame[name].isna().to_numpy())
        if names[name] in table.unreadable and len(bad):
            unreadable[name][rows[~among(bad, given.missing)]] = True
            reasons.append(why_unreadable(bad[0].as_py(), wanted[name][0], known[names[name]], name))
    for name in frame.select_dtypes(float):
        if codes := [code for code in missing_codes(frame[name].to_numpy()) if code < 0 and not given.kind_of(name)]:
            frame[name] = frame[name].mask(frame[name].isin(codes))
            notes.append(f"In {name!r}, {codes[0]:.10g} counts as empty.")
    cells = {name: pd.arrays.ArrowExtensionArray(grid.columns[place]) for name, place in untyped.places.items()}
    dialect = _dialect(untyped, shown, table)
    notes += [*table.notes, *filter(None, reasons)]
    return NewRows(pd.DataFrame(cells), frame, unreadable, is_data, dialect, table.skipped, tuple(notes))


def _matched(untyped: Untyped, needed: list[str], optional: list[str]) -> tuple[dict[str, str], list[str]]:
    """The file's name for each wanted column. With no header, one column for each can only mean those, in order."""
    own = list(untyped.places)
    if not untyped.detected.header_line and len(own) == len(needed):
        taken = ", ".join(f"{column} for {name!r}" for name, column in zip(needed, own, strict=True))
        return dict(zip(needed, own, strict=True)), [f"The file has no header. Taken: {taken}."]
    found = [name for name in optional if name in own or list(map(folded, own)).count(folded(name)) == 1]
    try:
        return {name: find_name(own, name, "column", untyped.encoding_hint) for name in (*needed, *found)}, []
    except InputError as error:
        raise InputError(f"The model needs the columns {', '.join(map(repr, needed))}. {error}") from error


def _lined_up(whole: Grid, table: Table) -> Grid:
    """Every line up to the notes and totals at the foot, unless the file is double-spaced."""
    lines = table.lines
    if len(whole.lines) > len(lines) > 2 and (np.diff(lines) == 2).all():
        return whole.keeping(np.isin(whole.lines, lines))
    has_foot = any(each.line > lines[-1] for each in table.skipped)
    return whole.keeping(np.asarray(whole.lines <= lines[-1])) if has_foot else whole


def _dialect(untyped: Untyped, shown: ReadOptions, table: Table) -> Dialect:
    separator = untyped.detected.separator
    if separator is None:  # a workbook's numbers come with points
        return Dialect()
    decimal = shown.decimal or ("," if separator == ";" and table.detected.decimal != "." else ".")
    if separator == " " or len(untyped.places) == 1:
        separator = ";" if decimal == "," else ","
    return Dialect(separator, decimal)
