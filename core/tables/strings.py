"""Arrow's string functions, with NumPy masks."""

import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view

Strings: TypeAlias = pa.ChunkedArray


def strings(cells: list[str] | list[str | None] | tuple[str, ...]) -> Strings:
    return pa.chunked_array([pa.array(cells, pa.string())])


def as_mask(flags: pa.ChunkedArray) -> np.ndarray:
    return flags.fill_null(False).to_numpy()


def stripped(text: Strings) -> Strings:
    # Exports also pad with NULs and zero-width spaces, which are not white space to Unicode.
    return pc.utf8_trim(text, " \t\r\n\v\f\0\x1a\u00a0\u2009\u200b\u202f\u3000\ufeff")


def matches(text: Strings, pattern: str) -> np.ndarray:
    return as_mask(pc.match_substring_regex(text, pattern, ignore_case=True))


def among(text: Strings, spellings: list[str]) -> np.ndarray:
    return as_mask(pc.is_in(text, pa.array(spellings, pa.string())))


def groups(text: Strings, pattern: str) -> tuple[np.ndarray, dict[str, Strings]]:
    """Which cells match, and the named groups of those that do."""
    found = pc.extract_regex(text, f"(?i){pattern}")
    kept = found.drop_null()
    return as_mask(found.is_valid()), {field.name: pc.struct_field(kept, field.name) for field in found.type}


def by_shape(
    text: Strings, match: Callable[[str], re.Match[str] | None]
) -> Iterator[tuple[re.Match[str], np.ndarray | slice, np.ndarray]]:
    """Group the cells by their shape, which has a 1 for every digit. None may be null.

    Gives the match of each shape that has one, the positions of its cells, and their digits, a column for each byte.
    """
    cells = pa.concat_arrays(text.chunks)
    _, offsets, data = cells.buffers()
    characters = np.frombuffer(data, np.uint8)
    digits = characters - ord("0")
    masked = characters - (digits - 1) * (digits < 10)
    shapes = pa.StringArray.from_buffers(len(cells), offsets, pa.py_buffer(masked))
    if pc.all(pc.equal(shapes, shapes[0])).as_py():
        if found := match(shapes[0].as_py()):
            yield found, slice(None), digits.reshape(len(cells), -1)
        return
    encoded, starts = shapes.dictionary_encode(), np.frombuffer(offsets, np.int32)
    codes = encoded.indices.to_numpy()
    for code, shape in enumerate(encoded.dictionary.to_pylist()):
        if found := match(shape):
            rows = np.flatnonzero(codes == code)
            yield found, rows, sliding_window_view(digits, len(shape.encode()))[starts[rows]]


def spread_sample(text: Strings, size: int) -> list[str]:
    """Cells from all over the column."""
    if len(text) <= size:
        return text.to_pylist()
    # One by one, since take() would first copy a long column into one piece.
    return [text[place].as_py() for place in np.linspace(0, len(text) - 1, size, dtype=int).tolist()]
