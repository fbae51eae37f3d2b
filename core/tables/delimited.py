"""Delimited text → a grid of cells.

The text is cut into blocks. Arrow reads those whose rows are all alike, and the others are split line by line. So a
note under ten million rows slows only the last block. Where it can, Arrow reads bare numbers straight from the file:
as text they would take a quarter more time and twice the memory.
"""

import mmap
import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from core.errors import InputError
from core.limits import MEGABYTE, Limits
from core.support.threads import in_threads
from core.tables.grid import Cells, Grid, check_shape
from core.tables.header import Layout, find_layout
from core.tables.numbers import parse_numbers
from core.tables.options import WHITE_SPACE, ReadOptions
from core.tables.rows import Row, extent, sample_rows
from core.tables.separator import find_separator, split_rows
from core.tables.spelling import MISSING_MARKS, is_value, is_word
from core.tables.strings import among, strings
from core.tables.table import shortened

BLOCK_BYTES = MEGABYTE
HEAD_BYTES = MEGABYTE  # the header must be within this
MARKUP = re.compile(rb'\s*+(?:<(?:\?xml|!doctype|html|table)[\s>]|(?:\[\s*)?\{\s*"[^"]*"\s*:)', re.IGNORECASE)
BARE = re.compile(r"[-+]?(?:0|[1-9][0-9]*+)(?:[.,][0-9]++)?(?:[eE][-+]?[0-9]++)?")
MAY_BE_CODE = re.compile(r"[0-9]{4,}|1[0-2]\.[12][0-9]{3}")  # such as 90210 or 10.2024, until 02134 or 01.2025 tells

Bytes = bytes | mmap.mmap


class Block(NamedTuple):
    """Whole rows of the text."""

    start: int
    stop: int
    lines: pd.RangeIndex


def read_delimited(
    data: Bytes, options: ReadOptions, limits: Limits, follow_spans: bool, keep_text: bool
) -> tuple[Grid, Layout, str]:
    """The grid of UTF-8 text, its layout and its separator. With `keep_text`, every cell stays as it was written."""
    if MARKUP.match(data):
        raise InputError(
            "The file holds HTML, XML or JSON, whatever its name says. Open it in a spreadsheet program and save it "
            "as xlsx or CSV, or paste the cells."
        )
    head = data[:HEAD_BYTES].splitlines(keepends=True)
    if len(data) > HEAD_BYTES and len(head) > 1:
        head.pop()  # cut short
    separator = options.separator or find_separator(head, options.header_line)
    sample = sample_rows(split_rows(head, separator), options.header_line)
    check_shape(0, max((row.extent for row in sample if not row.is_comment), default=0), limits)
    is_quoted = all(head[row.line - 1].startswith(b'"') for row in sample)
    layout = find_layout(sample, options.header_line, follow_spans, separator == WHITE_SPACE, is_quoted)

    blocks = _cut(data, sum(map(len, head[: layout.first_line - 1])), layout.first_line)
    lines = pd.RangeIndex(layout.first_line, blocks[-1].lines.stop)
    check_shape(len(lines), max(len(layout.header), layout.fields), limits)
    # Arrow takes a quote that follows a space for part of the cell.
    suits_arrow = separator.isascii() and f'{separator} "'.encode() not in b"".join(head[:1_000])
    may_skip_text = len(blocks) > 2 and not keep_text and all(kind == "number" for _, kind in options.kinds)
    places, decimal = _bare_columns(sample, layout, options.decimal) if may_skip_text else ([], None)
    numbers = {place: np.empty(lines.stop) for place in places}

    def read(block: Block) -> Grid:
        grid = None
        if suits_arrow and numbers and block is not blocks[0]:  # the first block's text shows each column's format
            grid = _regular_block(data, block, layout, separator, numbers, decimal)
        if suits_arrow and not grid:
            grid = _regular_block(data, block, layout, separator, {}, None)
        grid = grid or _irregular_block(data[block.start : block.stop], block.lines.start, layout, separator)
        if isinstance(data, mmap.mmap) and hasattr(data, "madvise"):  # or the file would be in memory twice
            data.madvise(mmap.MADV_DONTNEED, block.start - block.start % mmap.PAGESIZE, block.stop - block.start)
        return grid

    grids = in_threads(read, blocks)
    if sum(len(grid.lines) for grid in grids) < len(lines):  # some cells span lines
        lines = np.concatenate([grid.lines for grid in grids])
    parts = zip(*(grid.columns for grid in grids), strict=True)
    columns = [pa.chunked_array([chunk for part in column for chunk in part.chunks]) for column in parts]
    misfits = {line: text for grid in grids for line, text in grid.misfits.items()}
    remarks = tuple(line for grid in grids for line in grid.remarks)
    return Grid(layout.header, columns, lines, misfits, remarks, numbers), layout, separator


def _cut(data: Bytes, start: int, line: int) -> list[Block]:
    def count(byte: bytes, stop: int) -> int:  # NumPy counts faster than bytes do
        is_there = data.find(byte, start, stop) >= 0
        return is_there and int(np.count_nonzero(np.frombuffer(data, np.uint8, stop - start, start) == ord(byte)))

    blocks, tail = [], data[-BLOCK_BYTES:]
    size = max(len(data) - len(tail) + len(tail.rstrip(b"\r\n")), start + 1)  # empty lines at the end are no rows
    while start < size:
        stop = end = data.find(b"\n", start + BLOCK_BYTES, size) + 1 or size
        is_open = count(b'"', stop) % 2  # inside a quoted cell, if a line soon closes it
        while is_open and end < min(size, stop + BLOCK_BYTES // 8):
            end, line_start = data.find(b"\n", end, size) + 1 or size, end
            if data[line_start:end].count(b'"') % 2:
                stop, is_open = end, False
        lines = count(b"\n", stop) + (data[stop - 1] != ord("\n"))
        if count(b"\r", stop):  # on its own it ends a line too
            block = np.frombuffer(data, np.uint8, stop - start, start)
            lines += int(np.count_nonzero((block[:-1] == ord("\r")) & (block[1:] != ord("\n"))))
        blocks.append(Block(start, stop, pd.RangeIndex(line, line + lines)))
        start, line = stop, line + lines
    return blocks


def _bare_columns(sample: list[Row], layout: Layout, decimal: str | None) -> tuple[list[int], str | None]:
    """The columns that start with nothing but bare numbers, and their decimal mark if they have one."""
    rows = [row.cells for row in sample if row.line >= layout.first_line and len(row.cells) == layout.fields]
    bare = {}
    for place, column in zip(range(len(layout.header)), zip(*rows, strict=True), strict=False):
        cells = set(column).difference(MISSING_MARKS)
        if all(map(BARE.fullmatch, cells)) and not all(map(MAY_BE_CODE.fullmatch, cells)):
            bare[place] = cells
    shown = parse_numbers(Cells("", strings([cell for cells in bare.values() for cell in cells] or [""])), decimal)
    return ([], None) if shown.doubt or np.isnan(shown.values).any() else (list(bare), shown.format.decimal)


def _regular_block(
    data: Bytes, block: Block, layout: Layout, separator: str, numbers: dict[int, np.ndarray], decimal: str | None
) -> Grid | None:
    """The block as Arrow reads it, or None where that would lose something. It fills in its lines of `numbers`."""
    number = pa.float64() if decimal else pa.int64()  # while the mark is not known, a later 1.234 must stay text
    types = {str(place): number if place in numbers else pa.string() for place in range(layout.fields)}
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(data)[block.start : block.stop],
            arrow_csv.ReadOptions(column_names=list(types), use_threads=False, block_size=block.stop - block.start + 1),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types=types, null_values=MISSING_MARKS, decimal_point=decimal or ".", check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    width, columns = len(layout.header), table.columns
    if len(table) != len(block.lines) or any(not among(extra, [""]).all() for extra in columns[width:]):
        return None
    if separator == WHITE_SPACE:  # Arrow knows only single spaces, and takes a run for empty fields
        has_gaps = any(each.null_count or (each.type != number and among(each, [""]).any()) for each in columns)
        if has_gaps or layout.fields != width or data.find(b"\t", block.start, block.stop) >= 0:
            return None
    read = [columns[place].to_numpy() for place in numbers]
    # Only the text tells a blank line from a row of missing marks, or how an infinity was spelled.
    if not all(np.isfinite(own).all() for own in read) and (np.isnan(read).all(axis=0).any() or np.isinf(read).any()):
        return None
    nulls = pa.chunked_array([pa.nulls(len(table), pa.string())])
    for place, own in zip(numbers, read, strict=True):
        numbers[place][block.lines.start : block.lines.stop], columns[place] = own, nulls
    columns += [strings([""] * len(table)) for _ in range(width - layout.fields)]
    return Grid(layout.header, columns[:width], block.lines)


def _irregular_block(data: bytes, first_line: int, layout: Layout, separator: str) -> Grid:
    width, misfits, remarks, fitted, lines = len(layout.header), {}, [], [], []
    named, text = extent(layout.header) or width, data.splitlines(keepends=True)
    for line, cells, _ in split_rows(text, separator, first_line):
        is_long = len(cells) > width and extent(cells) > named
        # A remark has pushed nothing aside if it follows a last column of values, or a gap in an aligned row.
        if is_long:
            apart = re.split(r"\s\s++|\t", text[line - first_line].decode(errors="replace").strip())
            is_aligned = separator == WHITE_SPACE and len(apart) in (width, width + 1)
            own = [cell.strip() for cell in (apart if is_aligned else cells)]
            holds_values = all(is_value(own[place]) for place in layout.value_columns if place < named)
            if (is_aligned and holds_values) or (named - 1 in layout.value_columns and is_value(own[named - 1])):
                extra = next(filter(None, own[named:]), "")
                if not is_value(extra) and (separator == WHITE_SPACE or is_word(extra)):
                    cells, is_long = own[:named], False
                    remarks += [line] * bool(extra)
        # With spaces for separators, nothing shows which field a short row lacks.
        is_short = separator == WHITE_SPACE and len(cells) < width and any(cells)
        # Where rows may end with an empty field, an empty one too many hides that 1,020 was cut in two.
        is_cut = separator == "," and layout.may_end_empty and len(cells) == layout.fields + 1 > width
        if is_long or is_short or (is_cut and _has_cut_number(cells[:named], layout)):
            misfits[line] = shortened(f"{len(cells)} fields for {named} columns: {separator.join(cells)}")
            cells = [*cells[: named - 1], separator.join(cells[named - 1 :])]
        lines.append(line)
        fitted.append(cells if len(cells) == width else (cells + [""] * width)[:width])
    columns = [strings(column) for column in zip(*fitted, strict=True)]
    return Grid(layout.header, columns, np.array(lines), misfits, tuple(remarks))


def _has_cut_number(cells: list[str], layout: Layout) -> bool:
    """Its second half is pushed into a column of words, or else looks like the 020 of 1,020."""
    pairs = [(place + 1, pair[1]) for place, pair in enumerate(pairwise(cells)) if place in layout.value_columns]
    if pushed := [cell for place, cell in pairs if place not in layout.value_columns]:
        return any(cell[:1].isdigit() and is_value(cell) for cell in pushed)
    return any(re.fullmatch(r"[0-9]{3}(?:\.[0-9]+)?", cell) for _, cell in pairs)
