"""No cell, however long or odd, takes more than linear time."""

import contextlib
import time

import pytest

from core.errors import InputError
from core.tables import ColumnFormat, read_table, read_values

PIECES = [
    "1",
    "1,",
    "1.",
    "1 ",
    " ",
    '"',
    '" ',
    "(",
    "a ",
    "1:",
    "-",
    "#",
    "$",
    "Total ",
    "a (",
    "1e",
    "Jan ",
    "\u00a0",
]


def seconds(cell):
    start = time.process_time()
    for text in (f"x,y\n1,2\n{cell},3\n4,{cell}", f"{cell} y\n1 2\n3 4\n{cell}"):
        with contextlib.suppress(InputError):
            read_table(text.encode()).column_named(cell + "?")
    for kind in ("number", "date"):
        read_values([cell], kind, ColumnFormat())
    return time.process_time() - start


@pytest.mark.parametrize("piece", PIECES)
def test_a_cell_of_80_000_characters_is_quick(piece):
    # Quadratic time takes over ten seconds here, and linear time a tenth of one.
    assert seconds(piece * (80_000 // len(piece)) + "x") < 3
