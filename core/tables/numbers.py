"""A column of text → numbers, with one decimal mark for the whole column."""

import contextlib
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.support.threads import in_threads
from core.tables.grid import Column
from core.tables.scales import on_one_scale
from core.tables.spelling import MISSING_MARKS, Dress, match_number
from core.tables.strings import PADDING, Strings, as_bytes, batches, from_bytes, shapes, spread_sample, stripped
from core.tables.table import ColumnFormat

FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋％−", "0123456789.,-+%-")
POINT_CURRENCIES = ("$", "£", "¥", "₹")
POINT, COMMA = b".,"


def parse_numbers(
    name: str, text: Strings, decimal: str | None, known: ColumnFormat, stored: np.ndarray | None = None
) -> Column:
    """NaN where a cell is no number. Where nothing settles the decimal mark, the values are those for a point.

    `stored` marks the cells that a workbook held as numbers. They have a point, whatever typed cells have.
    """
    if stored is None:
        glance, pieces = _Shapes(spread_sample(text)), batches(text)
        decimal = decimal or _proven([glance])
        is_bare = not any(number and any(number.dress) for number in glance.numbers)
        read = in_threads(lambda cells: _cast(cells, decimal) if is_bare else _Shapes(cells), pieces)
    else:
        read = [_Shapes(text.combine_chunks(), stored)]
    shaped = [piece for piece in read if isinstance(piece, _Shapes)]
    decimal = decimal or _proven(shaped)
    values = np.concatenate(in_threads(lambda it: it.values(decimal or ".") if isinstance(it, _Shapes) else it, read))

    column = Column(values, ColumnFormat(unit=""))
    dresses = list(dict.fromkeys([Dress(), *(each.dress for piece in shaped for each in piece.numbers if each)]))
    if len(dresses) > 1 or known.unit == "%":
        places = {dress: place for place, dress in enumerate(dresses)}
        worn = [piece.worn(places) if isinstance(piece, _Shapes) else np.zeros(len(piece), int) for piece in read]
        column = on_one_scale(name, values, np.concatenate(worn), dresses, known, stored is not None)
    if not (decimal or column.doubt):
        for piece, end in zip(read, np.cumsum(list(map(len, read))), strict=True):
            if isinstance(piece, _Shapes) and (rows := piece.two_ways()):
                return replace(column, doubt="decimal", example=int(end - len(piece) + rows[0]))
    return replace(column, format=replace(column.format, decimal=decimal))


def _cast(cells: pa.StringArray, decimal: str | None) -> "np.ndarray | _Shapes":
    """Arrow reads bare numbers fastest: as they are, or else without their padding and missing marks."""
    data, starts = as_bytes(cells)
    if decimal == "." or not (data == POINT).any():
        bare = from_bytes(data + 2 * (data == COMMA).view(np.uint8), starts) if decimal == "," else cells
        for is_tidied in (False, True):
            if is_tidied:
                bare = stripped(bare)
                bare = pc.if_else(pc.is_in(bare, pa.array(MISSING_MARKS)), None, bare)
            with contextlib.suppress(pa.ArrowInvalid):
                bare[:100].cast(pa.float64())  # to fail on thousands of cells would be slow
                return bare.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return _Shapes(cells)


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
        if (self.data == 0xEF).any() or b"\xe2\x88\x92" in self.data.tobytes():  # full-width digits, or a true minus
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
        self.numbers = list(map(match_number, self.examples))

    def __len__(self) -> int:
        return len(self.codes)

    def two_ways(self) -> list[int]:
        """The rows of cells such as 1,234."""
        typed = zip(self.firsts, self.examples, self.numbers, self.is_stored, strict=True)
        return sorted(
            row
            for row, cell, number, is_stored in typed
            if number and number.marks == ".," and not is_stored and re.search("[.,][0-9]", cell)
        )

    def worn(self, places: dict[Dress, int]) -> np.ndarray:
        return np.array([places[number.dress] if number else 0 for number in self.numbers])[self.codes]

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
        kept += 2 * (kept == COMMA).view(np.uint8)
        values, has_digits = factors[self.codes], lengths > 0
        starts = np.cumsum(np.append(0, lengths[has_digits]), dtype=np.int32)
        values[has_digits] *= from_bytes(kept, starts).cast(pa.float64()).to_numpy()
        return values
