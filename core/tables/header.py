"""The top of a table: titles and comments, the names, a row of units, and where the data begin."""

import re
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from core.errors import InputError
from core.tables.body import Body, counts_up, without_settings
from core.tables.rows import Row
from core.tables.table import SkippedLine

NO_ROWS = "The file has column names but no rows of data. Add rows, or check the header line."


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
    rows = [row for row in sample if row.line > (header_line or 0) and not row.is_comment]
    if not rows and header_line:
        raise InputError(f"The file has no rows of data under line {header_line}. Check the header line.")
    if not rows:
        raise InputError("The file has no rows of data. Check that it is the right one.")
    body = Body(rows if header_line else without_settings(rows))
    header = next((row for row in sample if row.line == header_line), None)
    if header_line and not header:
        raise InputError(f"Line {header_line} holds no column names. Set the header line to the one that does.")
    if header_line is None:
        header = body.header() or _commented_header(sample, body)

    above, upper = [row for row in sample if not row.is_comment and row.line <= body.first.line], None
    for pair in pairwise(above) if follow_spans and body.value_columns and header_line != 0 else ():
        if (header or body.first) in pair and (joined := _joined_names(*pair)):
            upper, header = pair[0], Row(pair[1].line, joined)
            break

    if header:
        names = _names(header, body, is_spaced, is_quoted)
        first = _first_under(header, names, body)
    else:
        names = [""] * body.fields
        first = next((row for row in body.rows if body.is_wide(row) or body.is_data(row)), body.rows[0])
    above = [row for row in sample if row.line < first.line]
    header_line = header.line if header else 0
    skipped = [
        row.skipped("comment" if row.is_comment else "units" if 0 < header_line < row.line else "title")
        for row in above
        if row.line != header_line and row is not upper
    ]
    # Blank lines above the first row count, since predictions must line up with them.
    first_line = min(above[-1].last_line + 1, first.line) if above else 1
    may_end_empty = any(len(names) - 1 not in row.values for row in body.typical)
    return Layout(names, header_line, first_line, body.fields, may_end_empty, body.value_columns, skipped)


def _first_under(header: Row, names: list[str], body: Body) -> Row:
    """The first row of data. Under names of several levels, pandas names the dates on a row of their own."""
    below = [row for row in body.rows if row.line > header.line]
    first = next((row for row in below if not body.is_units(row)), None)
    if first is None:
        raise InputError(NO_ROWS)
    if first in below[1:-1] and first.extent == 1 < len(first.cells) and first.cells[0].lower() in ("date", "datetime"):
        names[0] = first.cells[0]
        return below[below.index(first) + 1]
    return first


def _joined_names(upper: Row, lower: Row) -> list[str] | None:
    """Such as "Treated Mean", where the upper row names groups of columns and the lower is not enough on its own."""
    names, group, spans = [], "", 0
    for top, own in zip_longest(upper.cells, lower.cells, fillvalue=""):
        spans += bool(own and group and top in ("", group))
        group = top or (group if own else "")
        names.append(" ".join(dict.fromkeys(filter(None, (group, own)))))
    filled = list(filter(None, names))
    has_corner = any(top and own in ("", top) for top, own in zip(upper.cells, lower.cells, strict=False))
    is_needed = has_corner or len(set(lower.filled)) < len(lower.filled)
    if values := [lower.cells[place] for place in lower.values]:  # replicates or years, if each group has the same
        is_needed = has_corner and len(values) >= 2 * len(set(values)) > 2
    is_title = len(set(upper.filled)) == 1 and names.index(filled[0]) == upper.cells.index(upper.filled[0])
    is_sound = spans and lower.line == upper.line + 1 and len(set(filled)) == len(filled) and not is_title
    return names if is_needed and is_sound else None


def _commented_header(sample: list[Row], body: Body) -> Row | None:
    """NumPy and many instruments write the names as the last comment."""
    above = [row for row in sample if row.line < body.rows[0].line and not row.is_rule]
    is_header = above and above[-1].cells[0].startswith("#") and len(above[-1].cells) == body.fields
    return above[-1] if is_header else None


def _names(header: Row, body: Body, is_spaced: bool, is_quoted: bool) -> list[str]:
    names = [re.sub(r"^#+\s+(?!of )", "", header.cells[0]), *header.cells[1:]]  # "# of rooms" is a name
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
    example = next(row for row in body.typical if row.extent == body.extent)
    raise InputError(
        f"Line {header.line} has {len(names)} column names, but line {example.line} and most others have "
        f"{body.extent} fields. Name every column, put values that contain the separator in double quotes, "
        "or set the separator or the header line."
    )
