"""A column of text → numbers, with one decimal mark for the whole column."""

import contextlib
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.support.threads import in_threads
from core.tables.grid import Cells, Column
from core.tables.scales import Dressed, on_one_scale
from core.tables.spelling import MISSING_MARKS, Dress, match_number
from core.tables.strings import (
    GLANCE,
    MOST_SHAPES,
    PADDING,
    as_bytes,
    batches,
    from_bytes,
    shapes,
    spread_sample,
    stripped,
    without_numbers,
)
from core.tables.table import ColumnFormat

FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋％−", "0123456789.,-+%-")
POINT_CURRENCIES = ("$", "£", "¥", "₹")
POINT, COMMA = b".,"


def parse_numbers(cells: Cells, decimal: str | None) -> Column:
    """NaN where a cell is no number. Where nothing settles the decimal mark, the values are those for a point."""
    text, known, stored = cells.text, cells.known, cells.stored
    values = np.empty(len(text)) if cells.numbers is None else cells.numbers
    pieces = batches(text) if stored is None else [text.combine_chunks()]
    ends = np.cumsum(list(map(len, pieces)))
    rows = [slice(end - len(piece), end) for piece, end in zip(pieces, ends, strict=True)]
    glance = [_Shapes(spread_sample(without_numbers(text)))] if stored is None and len(text) > GLANCE else []
    decimal = decimal or _proven(glance)
    is_bare = any(not any(number and any(number.dress) for number in each.numbers) for each in glance)

    def read(place: int) -> _Shapes | None:
        is_cast = is_bare and _cast(pieces[place], decimal, out=values[rows[place]])
        return None if is_cast else _Shapes(pieces[place], stored)

    unread = [place for place, piece in enumerate(pieces) if not piece.null_count]
    shaped = [(rows[place], piece) for place, piece in zip(unread, in_threads(read, unread), strict=True) if piece]
    decimal = decimal or _proven([piece for _, piece in shaped])
    in_threads(lambda pair: np.copyto(values[pair[0]], pair[1].values(decimal or ".")), shaped)

    column = Column(values, ColumnFormat(unit=""))
    dresses = list(dict.fromkeys([Dress(), *(each.dress for _, piece in shaped for each in piece.numbers if each)]))
    if len(dresses) > 1 or known.unit == "%":
        worn, places = np.zeros(len(values), np.intp), {dress: place for place, dress in enumerate(dresses)}
        for own, piece in shaped:
            worn[own] = np.array([places[number.dress] if number else 0 for number in piece.numbers])[piece.codes]
        column = on_one_scale(cells.name, Dressed(values, worn, dresses, stored is not None), known)
    two_ways = [] if decimal or column.doubt else [own.start + row for own, piece in shaped for row in piece.two_ways()]
    if two_ways:
        return replace(column, doubt="decimal", example=int(min(two_ways)))
    return replace(column, format=replace(column.format, decimal=decimal))


def _cast(cells: pa.StringArray, decimal: str | None, out: np.ndarray) -> bool:
    """Arrow reads bare numbers fastest: as they are, or else without their padding and missing marks."""
    data, starts = as_bytes(cells)
    if decimal != "." and (data == POINT).any():
        return False
    if decimal == ",":
        cells = from_bytes(data + 2 * (data == COMMA).view(np.uint8), starts)
    for is_tidied in (False, True):
        if is_tidied:
            cells = stripped(cells)
            cells = pc.if_else(pc.is_in(cells, pa.array(MISSING_MARKS)), None, cells)
        with contextlib.suppress(pa.ArrowInvalid):
            cells[:100].cast(pa.float64())  # to fail on thousands of cells would be slow
            out[:] = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
            return True
    return False


def _proven(pieces: "list[_Shapes]") -> str | None:
    """The decimal mark that more of the cells need, or else the one that goes with their currency."""
    needed: Counter[str] = Counter()
    for piece in pieces:
        for number, count in zip(piece.numbers, piece.counts * ~piece.is_stored, strict=True):
            if number:
                needed[number.marks] += count
                needed["currency"] += count * (number.dress.sign in POINT_CURRENCIES)
    return "," if needed[","] > needed["."] else "." if needed["."] or needed["currency"] else None


class _Shapes:
    """A batch of cells, and how the first cell of each shape spells its number."""

    def __init__(self, cells: pa.StringArray, stored: np.ndarray | None = None) -> None:
        self.data, starts = as_bytes(cells)
        is_ascii = self.data.max(initial=0) < 128
        if not is_ascii and ((self.data == 0xEF).any() or "−".encode() in self.data.tobytes()):  # see FULL_WIDTH
            cells = pa.array([cell.translate(FULL_WIDTH) for cell in cells.to_pylist()])
            self.data, starts = as_bytes(cells)
        # A zero that leads is part of the shape: 0,123 has no thousands.
        leads = np.append(True, self.data - ord("0") > 9)
        leads[starts] = True
        self.codes = shapes(self.data, starts, keep=leads[:-1] & (self.data == ord("0"))).indices.to_numpy()
        self.codes = self.codes.astype(np.intp) if stored is None else np.unique_inverse(2 * self.codes + stored)[1]
        self.counts = np.bincount(self.codes)
        self.firsts = np.empty(len(self.counts), int)
        self.firsts[self.codes[::-1]] = np.arange(len(cells))[::-1]
        self.is_stored = np.zeros(len(self.counts), bool) if stored is None else stored[self.firsts]
        self.examples = cells.take(self.firsts).to_pylist()
        self.numbers = [match_number(cell) if code < MOST_SHAPES else None for code, cell in enumerate(self.examples)]

    def two_ways(self) -> list[int]:
        """The rows of cells such as 1,234."""
        typed = zip(self.firsts, self.examples, self.numbers, self.is_stored, strict=True)
        return [
            row
            for row, cell, number, is_stored in typed
            if number and number.marks == ".," and not is_stored and re.search("[.,][0-9]", cell)
        ]

    def values(self, decimal: str) -> np.ndarray:
        """A stencil for each shape lets only the digits, the mark and the exponent through, for Arrow to read."""
        stencils, factors = [], np.full(len(self.numbers), np.nan)
        for code, (cell, number) in enumerate(zip(self.examples, self.numbers, strict=True)):
            mark, stencil = "." if self.is_stored[code] else decimal, bytearray(len(cell.encode()))
            if number and mark in number.marks:
                start = len(cell[: len(cell) - len(cell.lstrip(PADDING)) + number.digits.start].encode())
                digits = cell.strip(PADDING)[number.digits].encode()
                stencil[start : start + len(digits)] = (chr(byte) in f"0123456789eE+-{mark}" for byte in digits)
                factors[code] = number.factor
            stencils.append(bytes(stencil))
        lengths = np.array([sum(stencil) for stencil in stencils], np.int32)[self.codes]
        kept = self.data[as_bytes(pa.array(stencils, pa.binary()).take(self.codes))[0].view(bool)]
        if decimal == ",":
            kept += 2 * (kept == COMMA).view(np.uint8)
        values, has_digits = factors[self.codes], slice(None) if lengths.all() else lengths > 0
        starts = np.cumulative_sum(lengths[has_digits], dtype=np.int32, include_initial=True)
        values[has_digits] *= from_bytes(kept, starts).cast(pa.float64()).to_numpy()
        return values
