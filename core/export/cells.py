"""Addresses in a spreadsheet."""

import re

from core.errors import InputError

_COLUMNS, _ROWS = 16_384, 1_048_576


def cell_right_of(cell: str, steps: int) -> str:
    """With any $ kept."""
    match = re.fullmatch(r"(\$?)([A-Z]{1,3})(\$?)([1-9][0-9]{0,6})", cell.strip().upper())
    first = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(match[2][::-1])) if match else 0
    if not match or first > _COLUMNS or int(match[4]) > _ROWS:
        raise InputError(f"{cell[:40]!r} is not a cell. Give a column and a row, such as A2 or $C$10.")
    if first + steps > _COLUMNS:
        raise InputError(f"The model's cells do not fit to the right of {match[0]}. Choose a cell further left.")
    return f"{match[1]}{_letters(first + steps)}{match[3]}{match[4]}"


def _letters(column: int) -> str:
    before, last = divmod(column - 1, 26)
    return (_letters(before) if before else "") + chr(65 + last)
