"""The top of a table: titles and comments, the names, a row of units, and where the data begin."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from core.errors import InputError
from core.tables.date_spelling import is_date
from core.tables.grid import Row
from core.tables.spelling import is_value, is_word
from core.tables.table import SkippedLine

SAMPLE_ROWS = 200
SAMPLE_CELLS = 30_000

# On a line's first cell. "#1" and "#N/A" are data, so a mark with no space after it needs the line to itself.
COMMENT = r"^(?:#+|//)\s|^```|^sep=.?$"
LONE_COMMENT = r"^(?:#+(?:$|[^0-9N]|N[^/AU])|//|%\s)|^[-=_+|: ]{6,}$"
RULE = re.compile(r":?[-=_]{3,}:?")
UNIT = re.compile(
    r"[(\[].*[)\]]|.{0,4}/.{1,4}|[^\w\s].{0,2}|(?:[kMGmµμcdnh]?(?:m|g|s|l|L|Pa|W|Wh|V|A|N|J|Hz|mol|bar)[²³23]?)"
    r"|(?i:units?|deg ?[CF]?|[CFKht]|sec|seconds|min|hours|days?|years?|yr|pcs|ppm|ppb|rpm|mph|lbs?|ft|in|psi"
    r"|USD|EUR|GBP)"
)
DETAIL = re.compile(r"(?:title|author|source|operator|user|project|export|creat|generat|report)", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    header: list[str]  # one name for each column, empty where it has none
    header_line: int  # 0 where there is no header
    first_line: int  # of the data
    fields: int  # in a usual row
    value_columns: frozenset[int]  # those that hold numbers or dates
    skipped: list[SkippedLine]


def sample_rows(rows: Iterable[Row], header_line: int | None = None) -> list[Row]:
    """The first rows that are not blank, stripped: enough to tell the layout by."""
    sample, counted, cells = [], 0, 0
    for line, raw in rows:
        row = Row(line, [cell.strip() for cell in raw])
        if any(row.cells):
            sample.append(row)
            if line > (header_line or 0) and not is_comment(row):
                counted, cells = counted + 1, cells + len(raw)
        if counted >= SAMPLE_ROWS or cells >= SAMPLE_CELLS:
            break
    return sample


def is_comment(row: Row) -> bool:
    first = row.cells[0]
    if first[:1].isdigit():
        return False
    if re.match(COMMENT, first) or (re.match(LONE_COMMENT, first) and not any(row.cells[1:])):
        return True
    return is_rule(row)


def is_rule(row: Row) -> bool:
    """Whether this is a line of dashes, as under the names of a Markdown table."""
    return all(RULE.fullmatch(cell) for cell in row.cells if cell)


def usual(counts: Iterable[int]) -> int:
    """The commonest count, and the larger of two that tie."""
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count), default=0)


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
        rows = rows[_count_details(rows) :]
    body = _Body(rows)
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
        first = next((row for row in rows if body.is_wide(row) or body.is_data(row)), rows[0])
    if first is None:
        raise no_rows_error()

    names = _names(header, body, is_spaced, is_quoted) if header else [""] * body.fields
    above = [row for row in sample if row.line < first.line and row is not header]
    skipped = [
        row.skipped("comment" if is_comment(row) else "units" if header and row.line > header.line else "title")
        for row in above
    ]
    return Layout(names, header.line if header else 0, first.line, body.fields, body.value_columns, skipped)


def no_rows_error() -> InputError:
    return InputError("The file has column names but no rows of data. Add rows, or check the header line.")


def extent(cells: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((place for place in range(len(cells), 0, -1) if cells[place - 1].strip()), 0)


def _count_details(rows: list[Row]) -> int:
    """How many rows such as "Samples,120" stand above the names. They would pass for data in a narrow table."""
    for place, (row, names, below) in enumerate(zip(rows, rows[1:], rows[2:], strict=False), 1):
        if extent(row.cells) > 2 or not is_word(row.cells[0]):
            break
        is_apart = row.cells[0].endswith(":") or rows[0].cells[0].endswith(":") or names.line > row.line + 1
        is_names = sum(map(is_word, names.cells)) > 1 and not any(map(is_value, names.cells))
        is_new = names.cells != rows[0].cells and not names.cells[0].endswith(":")
        starts_table = below.line == names.line + 1 and any(map(is_value, below.cells)) and below.cells[0][-1:] != ":"
        if is_apart and is_names and is_new and starts_table:
            return place
    return 0


class _Body:
    """What the sampled rows look like, so that a row can be judged against them."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.values = {row.line: {place for place, cell in enumerate(row.cells) if is_value(cell)} for row in rows}
        self.words = {
            line: {place for place, cell in enumerate(cells) if place not in self.values[line] and is_word(cell)}
            for line, cells in rows
        }
        # Details above a short table can outnumber its rows, but they hold fewer values.
        valued = [row for row in rows if self.values[row.line]] or rows
        self.fields = usual(len(row.cells) for row in valued for _ in range(min(len(self.values[row.line]), 3) or 1))
        self.typical = [row for row in valued if len(row.cells) == self.fields]
        self.filled = usual(sum(map(bool, row.cells)) for row in self.typical)
        self.extent = usual(extent(row.cells) for row in self.typical)
        values = Counter(place for row in self.typical for place in self.values[row.line])
        words = Counter(place for row in self.typical for place in self.words[row.line])
        self.value_columns = frozenset(place for place in values if values[place] >= words[place])
        self.start = self._start()

    def is_wide(self, row: Row) -> bool:
        """Whether the row spans the table, as a title does not."""
        filled = sum(map(bool, row.cells))
        return (filled >= 2 and filled > self.filled / 2) or (
            extent(row.cells) >= self.extent and filled >= self.filled - 1
        )

    def is_data(self, row: Row) -> bool:
        return bool(self.values[row.line] & self.value_columns) and not self.words[row.line] & self.value_columns

    def is_units(self, row: Row) -> bool:
        """Whether a row between the header and the data has only words where the values belong."""
        words = self.words[row.line] & self.value_columns
        if row.line >= self.rows[self.start].line or not words or self.values[row.line] & self.value_columns:
            return False
        return len(words) > 1 or any(UNIT.fullmatch(row.cells[place]) for place in words)

    def header(self) -> Row | None:
        if not self.value_columns:
            return next((row for row in self.rows if self.is_wide(row)), self.rows[0])
        above = [row for row in self.rows[: self.start] if self.is_wide(row) and self.words[row.line]]
        best = max(above, key=self._likeness_to_names, default=None)
        first = self.rows[self.start]
        if self._has_values_for_names(first) and (best is None or _distinct(best) < _distinct(first)):
            return first
        return best

    def _start(self) -> int:
        """The place of the first row that is surely data."""
        for place, row in enumerate(self.rows):
            # A detail such as "Rows,120" can look like data, but a fuller row of names comes soon after it.
            later_names = (
                other
                for other in self.rows[place + 1 : place + 12]
                if not self.values[other.line] and self.is_wide(other) and self.value_columns <= self.words[other.line]
            )
            if self.is_data(row) and (self.is_wide(row) or not any(later_names)):
                return place
        return next((place for place, row in enumerate(self.rows) if place and self.values[row.line]), 0)

    def _likeness_to_names(self, row: Row) -> tuple[int, ...]:
        filled = [cell for cell in row.cells if cell]
        values = [row.cells[place] for place in self.values[row.line]]
        return (
            extent(row.cells) <= self.fields,
            all(map(_is_period, values)) and len(values) < len(filled),
            not filled[0].endswith(":"),
            sum(bool(UNIT.fullmatch(cell)) for cell in filled) <= len(filled) / 2 or self._follows_gap(row),
            len(filled),
            not values,
            _distinct(row),
            self._follows_gap(row),
            not DETAIL.match(filled[0]),
            -row.line,  # of two full rows, the second holds units
        )

    def _follows_gap(self, row: Row) -> bool:
        return row is not self.rows[0] and row.line - 1 not in self.values

    def _has_values_for_names(self, row: Row) -> bool:
        """Whether the row's values are years or dates in order, over columns that hold something else."""
        places = sorted(self.values[row.line])
        labels = [row.cells[place] for place in places]
        cells_below = (cell for line, cells in self.typical if line > row.line for cell in enumerate(cells))
        below = [cell for place, cell in cells_below if cell and place in self.values[row.line]]
        if not row.cells[0] and labels == [str(count) for count in range(len(row.cells) - 1)]:
            return bool(below)  # a DataFrame saved without names
        if not below or not all(map(_is_period, labels)) or sum(map(_is_period, below)) > len(below) / 2:
            return False
        if len(labels) < 3 and any(cell.isdigit() and len(cell) in (3, 4) for cell in below):
            return False  # a first row that happens to hold 2000
        if len(labels) == 1:
            return bool(self.words[row.line]) and labels[0].isdigit()  # "country,2020"
        steps = {earlier < later for earlier, later in pairwise(labels)}
        return len(set(labels)) == len(labels) and (len(steps) == 1 or not labels[0].isdigit())


def _distinct(row: Row) -> int:
    return len(set(row.cells) - {""})


def _is_period(cell: str) -> bool:
    return bool(re.fullmatch("(?:1[89]|2[01])[0-9]{2}", cell)) or is_date(cell)


def _commented_header(sample: list[Row], body: _Body) -> Row | None:
    """NumPy and many instruments write the names as the last comment."""
    above = [row for row in sample if row.line < body.rows[0].line and not is_rule(row)]
    return (
        above[-1] if above and above[-1].cells[0][:1] == "#" and len(_uncommented(above[-1])) == body.fields else None
    )


def _uncommented(header: Row) -> list[str]:
    # "# of rooms" is a name.
    return [re.sub(r"^#+\s+(?!of )", "", header.cells[0]), *header.cells[1:]]


def _names(header: Row, body: _Body, is_spaced: bool, is_quoted: bool) -> list[str]:
    names = _uncommented(header)
    if is_spaced and len(names) > body.fields:
        raise InputError(
            f"Line {header.line} has {len(names)} names, but the rows have {body.fields} fields separated by spaces. "
            "Put names that contain spaces in double quotes, or set the header line to 0."
        )
    if len(names) >= body.extent:
        return names
    # R leaves the column of row names out of its header.
    labels = [row.cells[0] for row in body.typical]
    are_row_numbers = is_spaced and labels == [str(count + 1) for count in range(len(labels))]
    are_row_names = (is_quoted or 0 not in body.value_columns) and len(set(labels)) == len(labels)
    if len(names) == body.extent - 1 and (are_row_numbers or are_row_names):
        return ["", *names]
    example = next(row for row in body.typical if extent(row.cells) == body.extent)
    raise InputError(
        f"Line {header.line} has {len(names)} column names, but line {example.line} and most others have "
        f"{body.extent} fields. Name every column, put values that contain the separator in double quotes, "
        "or set the separator or the header line."
    )
