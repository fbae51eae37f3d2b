"""Arrow's string functions, with NumPy masks."""

from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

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


def spread_sample(text: Strings, size: int) -> list[str]:
    """Cells from all over the column."""
    # One by one, since take() would first copy a long column into one piece.
    return [text[place].as_py() for place in np.linspace(0, len(text) - 1, min(size, len(text)), dtype=int).tolist()]
