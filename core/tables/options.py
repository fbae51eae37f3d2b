"""What a user can tell the reader, where detection is not enough."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from core.errors import InputError
from core.tables.names import folded

KINDS = ("number", "date", "category", "text")
DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
WHITE_SPACE = " "


@dataclass(frozen=True)
class ReadOptions:
    """How a file is written. None means "detect"."""

    encoding: str | None = None
    separator: str | None = None  # one character; a space stands for any run of white space
    decimal: str | None = None
    header_line: int | None = None  # counted from 1; 0 where there is no header
    sheet: str | None = None
    date_order: str | None = None
    missing: tuple[str, ...] = ()
    kinds: tuple[tuple[str, str], ...] = ()  # (column, kind)

    def __post_init__(self) -> None:
        # JSON gives lists back, which cannot be hashed.
        object.__setattr__(self, "missing", _checked_marks(self.missing))
        object.__setattr__(self, "kinds", _checked_kinds(self.kinds))
        if self.encoding is not None and not _is_encoding(self.encoding):
            raise InputError(f"{self.encoding!r} is not a known encoding. Use a name such as utf-8 or cp1251.")
        if self.separator is not None and not _is_separator(self.separator):
            raise InputError(
                f"{self.separator!r} cannot be the separator. Give one character, such as a comma, a semicolon, "
                "a tab or a space."
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(f"{self.decimal!r} cannot be the decimal mark. Give a point or a comma.")
        if self.header_line is not None and (type(self.header_line) is not int or self.header_line < 0):
            raise InputError(f"{self.header_line!r} cannot be the header line. Give a line number, or 0 for no header.")
        if self.sheet is not None and not isinstance(self.sheet, str):
            raise InputError(f"{self.sheet!r} is not the name of a sheet. Give the name as text.")
        if self.date_order not in (None, DAY_FIRST, MONTH_FIRST):
            raise InputError(f"{self.date_order!r} is not a date order. Give {DAY_FIRST} or {MONTH_FIRST}.")

    def kind_of(self, column: str) -> str | None:
        """The kind that the user set for this column, if any."""
        exact = dict(self.kinds).get(column)
        return exact or next((kind for name, kind in self.kinds if folded(name) == folded(column)), None)


def options_from(keywords: Mapping[str, Any]) -> ReadOptions:
    known = [field.name for field in fields(ReadOptions)]
    for keyword in keywords:
        if keyword not in known:
            raise InputError(f"{keyword!r} is not a reading option. The options are {', '.join(known)}.")
    return ReadOptions(**keywords)


def _is_encoding(name: Any) -> bool:
    try:
        "a".encode(name)
    except (LookupError, TypeError, ValueError):
        return False
    return True


def _is_separator(value: Any) -> bool:
    return (
        isinstance(value, str) and len(value) == 1 and value not in '"\r\n\0' and value.encode(errors="ignore") != b""
    )


def _checked_marks(marks: Any) -> tuple[str, ...]:
    listed = marks if isinstance(marks, list | tuple) else [] if marks is None else [marks]
    if not all(isinstance(mark, str | int | float) for mark in listed):
        raise InputError(f"{marks!r} cannot mark missing values. Give a list of marks, such as -200 or none.")
    return tuple(str(mark).strip() for mark in listed)


def _checked_kinds(kinds: Any) -> tuple[tuple[str, str], ...]:
    try:
        pairs = tuple(dict(kinds or ()).items())
    except (TypeError, ValueError):
        raise InputError(f"{kinds!r} does not set column types. Give pairs of a column name and a type.") from None
    for column, kind in pairs:
        if not isinstance(column, str) or kind not in KINDS:
            raise InputError(f"Column {column!r} cannot have the type {kind!r}. The types are {', '.join(KINDS)}.")
    return pairs
