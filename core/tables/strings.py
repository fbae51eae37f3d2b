"""Whole columns of text, in Arrow. A cell is null only in a block that was read straight into numbers."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Strings: TypeAlias = pa.ChunkedArray

BATCH = 65_536  # cells, few enough to stay in the processor's cache
GLANCE = 200  # cells that tell which reading is worth trying
MOST_SHAPES = 2_000  # are read in a batch. Real columns have far fewer, and each costs time.
# Exports also pad with NULs and zero-width spaces, which are not white space to Unicode.
PADDING = " \t\r\n\v\f\0\x1a\u00a0\u2009\u200b\u202f\u3000\ufeff"


def strings(cells: Sequence[str]) -> Strings:
    return pa.chunked_array([pa.array(cells, pa.string())])


def stripped(text: Strings) -> Strings:
    return pc.utf8_trim(text, PADDING)


def matches(text: Strings, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern, ignore_case=True).fill_null(False).to_numpy()


def among(text: Strings, spellings: Sequence[str], any_case: bool = False) -> np.ndarray:
    if any_case:
        text, spellings = pc.utf8_lower(text), [spelling.lower() for spelling in spellings]
    return pc.is_in(text, pa.array(spellings, pa.string())).to_numpy()


def batches(text: Strings) -> list[pa.StringArray]:
    return [chunk[start : start + BATCH] for chunk in text.chunks for start in range(0, len(chunk), BATCH)]


def cells_at(text: Strings, rows: np.ndarray) -> Strings:
    """The rows must rise. Arrow's own `take` would first copy the whole column into one piece."""
    starts = np.cumsum([0, *map(len, text.chunks)])
    cuts = np.searchsorted(rows, starts)
    parts = [text.chunk(own).take(rows[cuts[own] : cuts[own + 1]] - starts[own]) for own in np.diff(cuts).nonzero()[0]]
    return pa.chunked_array(parts, pa.string())


def spread_sample(text: Strings) -> pa.StringArray:
    """Cells from all over the column, the first among them."""
    if len(text) <= GLANCE:
        return text.combine_chunks()
    return pa.array([text[row].as_py() for row in np.linspace(0, len(text) - 1, GLANCE, dtype=int).tolist()])


def with_numbers(text: Strings, numbers: np.ndarray | None) -> Strings:
    """The text, with its nulls written out."""
    if numbers is None:
        return text
    return pc.coalesce(text, pa.array(numbers, from_pandas=True).cast(pa.string()), "")


def without_numbers(text: Strings) -> Strings:
    return pa.chunked_array([chunk for chunk in text.chunks if not chunk.null_count], pa.string())


def as_bytes(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of all the cells, and where each cell starts among them, with the end as a last start."""
    _, offsets, data = cells.buffers()
    starts = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    return np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]], starts - starts[0]


def from_bytes(data: np.ndarray, starts: np.ndarray) -> pa.StringArray:
    return pa.StringArray.from_buffers(len(starts) - 1, pa.py_buffer(starts), pa.py_buffer(data))


def shapes(data: np.ndarray, starts: np.ndarray, keep: np.ndarray | None = None) -> pa.DictionaryArray:
    """Each cell with a 1 for every digit, bar the bytes to keep.

    A million numbers or dates have a handful of shapes. So a pattern is matched once for each shape, and the digits of
    all its cells are then found in the same places.
    """
    digits = data - ord("0")
    is_digit = digits < 10 if keep is None else (digits < 10) & ~keep
    masked, length = data - (digits - 1) * is_digit.view(np.uint8), starts[:2][-1]
    shaped = from_bytes(masked, starts)
    if (np.diff(starts) == length).all() and np.array_equal(masked[length:], masked[: len(masked) - length]):
        return pa.DictionaryArray.from_arrays(np.zeros(len(shaped), np.int32), shaped[:1])  # all alike
    return shaped.dictionary_encode()
