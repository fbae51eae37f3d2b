"""Delimited text → a grid of cells.

The text is cut into blocks, and each is read the fastest way that it allows: by Arrow straight into numbers, by Arrow
as text, or line by line. So a note under ten million rows slows only the last block.
"""

import contextlib
import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from core.errors import InputError
from core.limits import MEGABYTE, Limits
from core.support.threads import in_threads
from core.tables.columns import ready_number_columns
from core.tables.grid import Cells, Grid, check_shape
from core.tables.header import Layout, find_layout
from core.tables.options import WHITE_SPACE, ReadOptions
from core.tables.rows import Row, extent, is_comment, sample_rows
from core.tables.separator import find_separator, split_rows
from core.tables.source import Bytes
from core.tables.spelling import MISSING_MARKS
from core.tables.strings import Strings, among, strings
from core.tables.table import shortened

BLOCK_BYTES = MEGABYTE
HEAD_BYTES = MEGABYTE  # the header must be within this
MARKUP = re.compile(rb'\s*(?:<(?:\?xml|!doctype|html|table)[\s>]|(?:\[\s*)?\{\s*"[^"]*"\s*:)', re.IGNORECASE)


class Span(NamedTuple):
    """Whole rows of the text."""

    start: int
    stop: int
    first_line: int
    line_count: int


@dataclass(frozen=True)
class Plan:
    """How to read a block."""

    layout: Layout
    separator: str
    suits_arrow: bool
    number_types: dict[int, pa.DataType] = field(default_factory=dict)  # columns that need not pass through text
    decimal: str | None = None
    missing: tuple[str, ...] = ()


def read_delimited(
    data: Bytes, options: ReadOptions, limits: Limits, keep_text: bool
) -> tuple[Grid, Layout, str, str | None]:
    """The grid of UTF-8 text, its layout, its separator, and the decimal mark of the cells that are already numbers."""
    head = data[:HEAD_BYTES].splitlines(keepends=True)
    if MARKUP.match(data):
        raise InputError(
            "The file holds HTML, XML or JSON, whatever its name says. Open it in a spreadsheet program and save it "
            "as xlsx or CSV, or paste the cells."
        )
    if len(data) > HEAD_BYTES and len(head) > 1:
        head.pop()  # cut short
    separator = options.separator or find_separator(head, options.header_line)
    sample = sample_rows(split_rows(head, separator), options.header_line)
    check_shape(0, max((extent(row.cells) for row in sample if not is_comment(row)), default=0), limits)
    is_quoted = all(head[row.line - 1].startswith(b'"') for row in sample)
    layout = find_layout(sample, options.header_line, separator == WHITE_SPACE, is_quoted)

    spans = _cut(data, sum(map(len, head[: layout.first_line - 1])), layout.first_line)
    check_shape(sum(span.line_count for span in spans), max(len(layout.header), layout.fields), limits)
    # Arrow takes a quote that follows a space for part of the cell.
    suits_arrow = separator.isascii() and not any(f'{separator} "'.encode() in line for line in head[:1_000])
    plan = Plan(layout, separator, suits_arrow)
    if len(spans) == 1:
        return _read_block(data, spans[0], plan), layout, separator, None

    if not keep_text:
        first_rows = _grid_of_rows([row for row in sample if row.line >= layout.first_line], plan)
        types, decimal = ready_number_columns(first_rows, options)
        plan = replace(plan, number_types=types, decimal=decimal, missing=options.missing)
    return _read_blocks(data, spans, plan), layout, separator, plan.decimal


def _read_blocks(data: Bytes, spans: list[Span], plan: Plan) -> Grid:
    first_line, line_count = spans[0].first_line, sum(span.line_count for span in spans)
    numbers = {place: np.empty(line_count) for place in plan.number_types}

    def read(span: Span) -> Grid:
        """Move the block's numbers to their lines at once, so that the table is never in memory twice."""
        block = _read_block(data, span, plan)
        start = span.first_line - first_line
        for place, column in numbers.items():
            own = block.columns[place].numbers
            column[start : start + span.line_count] = np.nan if own is None else own
        return replace(block, columns=[Cells(column.text) for column in block.columns])

    blocks = in_threads(read, spans)
    lines = pd.RangeIndex(first_line, first_line + line_count)
    if sum(len(block.lines) for block in blocks) < line_count:  # some cells span lines
        lines = np.concatenate([block.lines for block in blocks])
        numbers = {place: column[lines - first_line] for place, column in numbers.items()}
    columns = [Cells(_joined_text(blocks, place), numbers.get(place)) for place in range(len(plan.layout.header))]
    misfits = {line: text for block in blocks for line, text in block.misfits.items()}
    return Grid(plan.layout.header, columns, lines, misfits)


def _joined_text(blocks: list[Grid], place: int) -> Strings | None:
    parts = [(block.columns[place].text, len(block.lines)) for block in blocks]
    if all(text is None for text, _ in parts):
        return None
    nulls = pa.chunked_array([pa.nulls(max(length for _, length in parts), pa.string())])
    return pa.chunked_array(
        [chunk for text, length in parts for chunk in (nulls[:length] if text is None else text).chunks]
    )


def _cut(data: Bytes, start: int, line: int) -> list[Span]:
    spans = []
    while start < len(data):
        stop = _line_end(data, start + BLOCK_BYTES)
        if _count(data, start, stop, b'"') % 2:  # inside a quoted cell, if a line soon closes it
            end = stop
            while end < min(len(data), stop + BLOCK_BYTES // 8):
                end, line_start = _line_end(data, end), end
                if data[line_start:end].count(b'"') % 2:
                    stop = end
                    break
        count = _count_lines(data, start, stop)
        spans.append(Span(start, stop, line, count))
        start, line = stop, line + count
    return spans


def _line_end(data: Bytes, place: int) -> int:
    return data.find(b"\n", place) + 1 or len(data)


def _count(data: Bytes, start: int, stop: int, byte: bytes) -> int:
    if data.find(byte, start, stop) < 0:
        return 0
    return int(np.count_nonzero(np.frombuffer(data, np.uint8, stop - start, start) == ord(byte)))  # faster than count()


def _count_lines(data: Bytes, start: int, stop: int) -> int:
    count = _count(data, start, stop, b"\n") + (data[stop - 1] != ord("\n"))
    if data.find(b"\r", start, stop) >= 0:  # on its own it ends a line too
        block = np.frombuffer(data, np.uint8, stop - start, start)
        count += int(np.count_nonzero((block[:-1] == ord("\r")) & (block[1:] != ord("\n"))))
    return count


def _read_block(data: Bytes, span: Span, plan: Plan) -> Grid:
    attempts = [plan.number_types, {}] if plan.number_types else [{}]
    for number_types in attempts if plan.suits_arrow else []:
        with contextlib.suppress(pa.ArrowInvalid):
            if grid := _regular_block(data, span, plan, number_types):
                return grid
    lines = data[span.start : span.stop].splitlines(keepends=True)
    return _grid_of_rows(list(split_rows(lines, plan.separator, span.first_line)), plan)


def _regular_block(data: Bytes, span: Span, plan: Plan, number_types: dict[int, pa.DataType]) -> Grid | None:
    """The block as Arrow reads it, or None where that would lose something."""
    header, fields = plan.layout.header, plan.layout.fields
    types = {str(place): number_types.get(place, pa.string()) for place in range(fields)}
    table = arrow_csv.read_csv(
        pa.py_buffer(data)[span.start : span.stop],
        arrow_csv.ReadOptions(column_names=list(types), use_threads=False, block_size=span.stop - span.start + 1),
        arrow_csv.ParseOptions(delimiter=plan.separator, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(
            column_types=types,
            null_values=[*MISSING_MARKS, *plan.missing],
            decimal_point=plan.decimal or ".",
            check_utf8=False,
        ),
    )
    if table.num_rows != span.line_count or any(not among(extra, [""]).all() for extra in table.columns[len(header) :]):
        return None
    columns = [
        Cells(numbers=column.to_numpy().astype(float, copy=False)) if place in number_types else Cells(column)
        for place, column in enumerate(table.columns[: len(header)])
    ]
    numbers = [column.numbers for column in columns if column.numbers is not None]
    # Only the text tells a blank line from a row of missing marks, or how an infinity was spelled.
    is_finite = all(np.isfinite(column).all() for column in numbers)
    if not is_finite and (np.isnan(numbers).all(axis=0).any() or np.isinf(numbers).any()):
        return None
    if plan.separator == WHITE_SPACE:  # Arrow knows only single spaces, and takes a run for empty fields
        text = [column.text for column in columns if column.text is not None]
        has_gaps = not is_finite or any(among(column, [""]).any() for column in text)
        if has_gaps or fields != len(header) or data.find(b"\t", span.start, span.stop) >= 0:
            return None
    if len(header) > fields:
        columns += [Cells(strings([""] * table.num_rows))] * (len(header) - fields)
    return Grid(header, columns, pd.RangeIndex(span.first_line, span.first_line + span.line_count))


def _grid_of_rows(rows: list[Row], plan: Plan) -> Grid:
    header, separator = plan.layout.header, plan.separator
    width, misfits, fitted = len(header), {}, []
    named = extent(header) or width
    for line, cells in rows:
        is_long = len(cells) > width and extent(cells) > named
        # With spaces for separators, nothing shows which field a short row lacks.
        is_short = separator == WHITE_SPACE and len(cells) < width and any(cells)
        if is_long or is_short:
            misfits[line] = shortened(f"{len(cells)} fields for {named} columns: {separator.join(cells)}")
        if is_long:
            cells = [*cells[: named - 1], separator.join(cells[named - 1 :])]
        fitted.append(cells if len(cells) == width else (cells + [""] * width)[:width])
    columns = [Cells(strings(column)) for column in zip(*fitted, strict=True)]
    return Grid(header, columns, np.array([row.line for row in rows]), misfits)
