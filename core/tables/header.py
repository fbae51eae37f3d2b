"""The top of a table: titles and comments, the names, a row of units, and where the data begin."""

import re
from dataclasses import dataclass

from core.errors import InputError
from core.tables.body import Body, counts_up, is_period
from core.tables.rows import Row, extent, is_comment, is_rule
from core.tables.spelling import is_value, is_word
from core.tables.table import SkippedLine

MOST_UNMARKED_DETAILS = 5  # with no colon or blank line to set them apart


@dataclass(frozen=True)
class Layout:
    header: list[str]  # one name for each column, empty where it has none
    header_line: int  # 0 where there is no header
    first_line: int  # of the data
    fields: int  # in a usual row
    value_columns: frozenset[int]  # those that hold numbers or dates
    skipped: list[SkippedLine]


def find_layout(sample: list[Row], header_line: int | None, is_spaced: bool = False, is_quoted: bool = False) -> Layout:
    """Tell the header from what surrounds it.

    `is_spaced` says that white space separates the fields, and `is_quoted` that each line starts with a quote.
    """
    rows = [row for row in sample if row.line > (header_line or 0) and not is_comment(row)]
    if not rows:
        below = (
            f" under line {header_line}. Check the header line" if header_line else ". Check that it is the right one"
        )
        raise InputError(f"The file has no rows of data{below}.")
    if not header_line:
        rows = rows[_count_details(rows) or _count_summary(rows) :]
    body = Body(rows)
    if header_line:
        header = next((row for row in sample if row.line == header_line), None)
        if header is None:
            raise InputError(f"Line {header_line} holds no column names. Set the header line to the one that does.")
    else:
        header = None if header_line == 0 else body.header() or _commented_header(sample, body)

    if header:
        below_header = [row for row in rows if row.line > header.line]
        first = next((row for row in below_header if not body.is_units(row)), None)
    else:
        candidates = rows[body.start if body.details else 0 :]
        first = next((row for row in candidates if body.is_wide(row) or body.is_data(row)), rows[0])
    if first is None:
        raise no_rows_error()

    names = _names(header, body, is_spaced, is_quoted) if header else [""] * body.fields
    if header and _names_first_column(first, below_header):
        names[0], first = first.cells[0], below_header[below_header.index(first) + 1]
    above = [row for row in sample if row.line < first.line and row is not header]
    skipped = [
        row.skipped("comment" if is_comment(row) else "units" if header and row.line > header.line else "title")
        for row in above
    ]
    return Layout(names, header.line if header else 0, first.line, body.fields, body.value_columns, skipped)


def _names_first_column(row: Row, below_header: list[Row]) -> bool:
    """Under names of several levels, pandas gives the name of a column of dates a row of its own."""
    is_alone = extent(row.cells) == 1 < len(row.cells) and row.cells[0].lower() in ("date", "datetime")
    return is_alone and row is not below_header[0] and row is not below_header[-1]


def no_rows_error() -> InputError:
    return InputError("The file has column names but no rows of data. Add rows, or check the header line.")


def _count_details(rows: list[Row]) -> int:
    """How many rows such as "Samples,120" stand above the names. They would pass for data in a narrow table."""
    for place, (row, names, below) in enumerate(zip(rows, rows[1:], rows[2:], strict=False), 1):
        if extent(row.cells) > 2 or not is_word(row.cells[0]):
            break
        is_apart = row.cells[0].endswith(":") or rows[0].cells[0].endswith(":") or names.line > row.line + 1
        is_names = sum(map(is_word, names.cells)) > 1 and not any(map(is_value, names.cells))
        is_new = names.cells != rows[0].cells and not names.cells[0].endswith(":")
        starts_table = below.line == names.line + 1 and any(map(is_value, below.cells)) and below.cells[0][-1:] != ":"
        is_wider = extent(names.cells) > 2
        if is_names and is_new and starts_table and (is_apart or is_wider or _is_lone_word(rows, place)):
            return place
    return 0


def _is_lone_word(rows: list[Row], place: int) -> bool:
    """Whether an early row is the only one whose second cell is a word. That is a name sooner than a bad value."""
    if any(map(is_period, rows[0].cells[1:2])):  # "country,2020" holds the names itself
        return False
    worded = [number for number, row in enumerate(rows) if any(map(is_word, row.cells[1:2]))]
    return worded == [place] and place <= min(MOST_UNMARKED_DETAILS, len(rows) / 2)


def _count_summary(rows: list[Row]) -> int:
    """Two, where one row of values under its own names stands apart above a longer table."""
    top = rows[:6]
    has_values = [any(map(is_value, row.cells)) for row in top]
    if has_values != [False, True, False, True, True, True] or top[2].line == top[1].line + 1:
        return 0
    return 2 if top[3].line == top[2].line + 1 and sum(map(is_word, top[2].cells)) > 1 else 0


def _commented_header(sample: list[Row], body: Body) -> Row | None:
    """NumPy and many instruments write the names as the last comment."""
    above = [row for row in sample if row.line < body.rows[0].line and not is_rule(row)]
    return (
        above[-1] if above and above[-1].cells[0][:1] == "#" and len(_uncommented(above[-1])) == body.fields else None
    )


def _uncommented(header: Row) -> list[str]:
    # "# of rooms" is a name.
    return [re.sub(r"^#+\s+(?!of )", "", header.cells[0]), *header.cells[1:]]


def _names(header: Row, body: Body, is_spaced: bool, is_quoted: bool) -> list[str]:
    names = _uncommented(header)
    if is_spaced and len(names) == body.fields + 1 and names[0].endswith(":"):  # Data: y x
        return names[1:]
    if is_spaced and len(names) > body.fields:
        raise InputError(
            f"Line {header.line} has {len(names)} names, but the rows have {body.fields} fields separated by spaces. "
            "Put names that contain spaces in double quotes, or set the header line to 0."
        )
    if len(names) >= body.extent:
        return names
    # R and pandas leave the column of row names out of the header.
    labels = [row.cells[0] for row in body.typical]
    are_row_numbers = is_spaced and counts_up(labels)
    are_row_names = (is_quoted or 0 not in body.value_columns) and len(set(labels)) == len(labels)
    if len(names) == body.extent - 1 and (are_row_numbers or are_row_names):
        return ["", *names]
    example = next(row for row in body.typical if extent(row.cells) == body.extent)
    raise InputError(
        f"Line {header.line} has {len(names)} column names, but line {example.line} and most others have "
        f"{body.extent} fields. Name every column, put values that contain the separator in double quotes, "
        "or set the separator or the header line."
    )
