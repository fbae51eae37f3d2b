"""The top of a table: titles and comments, the names, a row of units, and where the data begin."""

import re
from dataclasses import dataclass
from itertools import pairwise, zip_longest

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
    may_end_empty: bool  # the last column is not one of values throughout
    value_columns: frozenset[int]  # those that hold numbers or dates
    skipped: list[SkippedLine]


def find_layout(
    sample: list[Row], header_line: int | None, follow_spans: bool, is_spaced: bool = False, is_quoted: bool = False
) -> Layout:
    """Tell the header from what surrounds it.

    `follow_spans` joins two rows of names. `is_spaced` says that white space separates the fields, and `is_quoted` that
    each line starts with a quote.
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

    above = [row for row in sample if not is_comment(row) and row.line <= body.rows[body.start].line]
    upper = None
    for pair in pairwise(above) if follow_spans and body.value_columns and header_line != 0 else ():
        if (header in pair or (not header and pair[1] is above[-1])) and (joined := _joined_names(*pair)):
            upper, header = pair[0], Row(pair[1].line, joined)
            break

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
    above = [row for row in sample if row.line < first.line]
    header_line = header.line if header else 0
    skipped = [
        row.skipped("comment" if is_comment(row) else "units" if 0 < header_line < row.line else "title")
        for row in above
        if row.line != header_line and row is not upper
    ]
    # Blank lines above the first row count, since predictions must line up with them.
    first_line = min(above[-1].last_line + 1, first.line) if above else 1
    may_end_empty = any(len(names) - 1 not in body.values[row.line] for row in body.typical)
    return Layout(names, header_line, first_line, body.fields, may_end_empty, body.value_columns, skipped)


def _joined_names(upper: Row, lower: Row) -> list[str] | None:
    """Such as "Treated Mean", where the upper row names groups of columns and the lower is not enough on its own."""
    names, group, spans = [], "", 0
    for top, own in zip_longest(upper.cells, lower.cells, fillvalue=""):
        spans += bool(own and group and top in ("", group))
        group = top or (group if own else "")
        names.append(" ".join(dict.fromkeys(filter(None, (group, own)))))
    owns, filled = list(filter(None, lower.cells)), list(filter(None, names))
    has_corner = any(top and own in ("", top) for top, own in zip(upper.cells, lower.cells, strict=False))
    values = list(filter(is_value, owns))  # replicates 1, 2, 3 or years, if each group has the same
    is_needed = (
        has_corner and len(values) >= 2 * len(set(values)) > 2 if values else has_corner or len(set(owns)) < len(owns)
    )
    is_title = len(set(upper.cells) - {""}) == 1 and names.index(filled[0]) == upper.cells.index(max(upper.cells))
    is_sound = spans and lower.line == upper.line + 1 and len(set(filled)) == len(filled) and not is_title
    return names if is_needed and is_sound else None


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
    if max(body.value_columns, default=-1) == len(names) - 1:  # most rows go on with a remark
        return names
    example = next(row for row in body.typical if extent(row.cells) == body.extent)
    raise InputError(
        f"Line {header.line} has {len(names)} column names, but line {example.line} and most others have "
        f"{body.extent} fields. Name every column, put values that contain the separator in double quotes, "
        "or set the separator or the header line."
    )
