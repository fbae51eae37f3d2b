"""The first rows of a table: which columns hold values, where the data start, and which row is most like names."""

import re
from collections import Counter
from itertools import pairwise, takewhile

from core.tables.rows import Row, usual
from core.tables.spelling import UNIT, is_period, is_value

DETAIL = re.compile(r"(?:title|author|source|operator|user|project|export|creat|generat|report)", re.IGNORECASE)
FEW_SETTINGS = 5  # more need a colon, a blank line or another shape to set them apart from the table


def without_settings(rows: list[Row]) -> list[Row]:
    """Rows such as "Samples,120" would pass for data. They end with the last value above a new row of names."""
    for place, row in enumerate(rows):
        valued = [each for each in rows[:place] if each.values]
        if valued and row.is_names and _starts_table(row, rows[:place], rows[place + 1 :]):
            return without_settings(rows[rows.index(valued[-1]) + 1 :])
        if sum(0 in each.values for each in valued) > 1:  # the data have begun
            break
    # With no names under them, a few such rows may as well be data with a bad first cell.
    top = list(takewhile(lambda row: 0 not in row.values, rows))
    is_list = len({row.cells[0] for row in top[1:]}) >= FEW_SETTINGS and _lead_with_values(rows)
    return rows[max((place for place, row in enumerate(top, 1) if is_list and row.values), default=0) :]


def _starts_table(names: Row, above: list[Row], below: list[Row]) -> bool:
    """Whether what stands above the names is no table, and they are no row with bad values."""
    settings, data = [row for row in above if row.values], [row for row in below if row.values]
    is_repeat = any(row.cells == names.cells for row in above)
    under_values = [row.cells[place] for row in data for place in names.values & row.values]
    is_like_data = 2 * sum(map(is_period, under_values)) > len(under_values)  # years over years
    if is_repeat or is_like_data or not data or below[0].line > names.line + 1 or names.cells[0].endswith(":"):
        return False
    is_apart = names.line - settings[-1].line > len(above) - above.index(settings[-1])
    if is_apart and len(settings) == 1 and len(data) >= 3:  # a summary, whatever it holds
        return True
    if any(0 not in row.words and len(row.filled) > 1 for row in settings):
        return False
    if 0 in data[0].values and not names.values and _lead_with_values([*above, *below]):
        return True
    # The rows below start with words too.
    if any(row.is_names and row.extent > 2 for row in above) or 2 * sum(row.extent > 2 for row in above) > len(data):
        return False
    is_wider = min(names.extent, usual(row.extent for row in data)) > usual(row.extent for row in settings)
    is_table = above[0].is_names and len(settings) == len(above) - 1 > max(2, len(data))
    has_colons = any(row.cells[0].endswith(":") for row in settings)
    # The only word in a column is its name sooner than a bad value, but "country,2020" holds the names itself.
    is_lone_word = not any(1 in row.words for row in above + below) and not is_period("".join(above[0].cells[1:2]))
    is_early = len(above) <= min(FEW_SETTINGS, len(below) + 1) and all(row.extent <= 2 for row in above)
    return is_wider or has_colons or (is_apart and not is_table) or (is_lone_word and is_early)


def _lead_with_values(rows: list[Row]) -> bool:
    """Whether the first column holds values. A setting counts for less than a row of data, which has more of them."""
    return sum(len(row.values) if 0 in row.values else -len(row.values) for row in rows) > 0


class Body:
    """What the sampled rows look like, so that a row can be judged against them."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows, self.lines = rows, {row.line for row in rows}
        # Titles above a short table can outnumber its rows, but they hold fewer values.
        valued = [row for row in rows if row.values] or rows
        self.fields = usual(len(row.cells) for row in valued for _ in range(min(len(row.values), 3) or 1))
        self.typical = [row for row in valued if len(row.cells) == self.fields]
        self.filled = usual(len(row.filled) for row in self.typical)
        self.extent = usual(row.extent for row in self.typical)
        values = Counter(place for row in self.typical for place in row.values)
        words = Counter(place for row in self.typical for place in row.words)
        self.value_columns = frozenset(place for place in values if values[place] >= words[place])
        self.first = self._first_of_data()

    def is_wide(self, row: Row) -> bool:
        """Whether the row spans the table, as a title does not."""
        filled = len(row.filled)
        return (filled >= 2 and filled > self.filled / 2) or (row.extent >= self.extent and filled >= self.filled - 1)

    def is_data(self, row: Row) -> bool:
        return bool(row.values & self.value_columns) and not row.words & self.value_columns

    def is_units(self, row: Row) -> bool:
        """Whether a row between the header and the data has only words where the values belong."""
        words = row.words & self.value_columns
        if row.line >= self.first.line or row.values & self.value_columns:
            return False
        return len(words) > 1 or any(UNIT.fullmatch(row.cells[place]) for place in words)

    def header(self) -> Row | None:
        if not self.value_columns:
            return next(filter(self.is_wide, self.rows), self.rows[0])
        above = [row for row in self.rows if row.line < self.first.line and self.is_wide(row) and row.words]
        best = max(above, key=self._likeness_to_names, default=None)
        is_fuller = best is None or len(set(best.filled)) < len(set(self.first.filled))
        return self.first if is_fuller and self._has_values_for_names(self.first) else best

    def _first_of_data(self) -> Row:
        for place, row in enumerate(self.rows):
            # A title such as "2024" can look like data, but a fuller row of names comes soon after it.
            if self.is_data(row) and (self.is_wide(row) or not any(map(self._is_names, self.rows[place + 1 :][:11]))):
                return row
        return next((row for row in self.rows[1:] if row.values), self.rows[0])

    def _is_names(self, row: Row) -> bool:
        has_words = row.is_names and self.value_columns <= row.words
        return self.is_wide(row) and (has_words or _counts_columns(row))

    def _likeness_to_names(self, row: Row) -> tuple[int, ...]:
        follows_gap = row is not self.rows[0] and row.line - 1 not in self.lines
        return (
            row.extent <= self.fields,
            all(is_period(row.cells[place]) for place in row.values),
            not row.filled[0].endswith(":"),
            sum(bool(UNIT.fullmatch(cell)) for cell in row.filled) <= len(row.filled) / 2 or follows_gap,
            row.extent > 2,  # a setting such as "Mode,fast" has two cells
            len(row.filled),
            not row.values,
            len(set(row.filled)),
            follows_gap,
            not DETAIL.match(row.filled[0]),
            -row.line,  # of two full rows, the second holds units
        )

    def _has_values_for_names(self, row: Row) -> bool:
        """Whether the row's values are years, dates or settings in order, over columns that hold something else."""
        labels = [row.cells[place] for place in sorted(row.values)]
        rows = [other for other in self.typical if other.line > row.line]
        below = [cell for other in rows for place, cell in enumerate(other.cells) if cell and place in row.values]
        if not below:
            return False
        if (self.is_wide(row) and _counts_columns(row)) or _heads_two_way_table(row, rows):
            return True
        return (0 in row.words and _are_settings(labels, below)) or _are_periods(labels, below, bool(row.words))


def counts_up(cells: list[str]) -> bool:
    return bool(cells) and any(cells == [str(start + step) for step in range(len(cells))] for start in (0, 1))


def _counts_columns(row: Row) -> bool:
    """Whether the row is ",0,1,2", as a DataFrame with no names has it, or ",1,2,3" over the wells of a plate."""
    corner, *labels = row.cells[: row.extent]
    return counts_up(labels) and (labels[0] == "0" or len(labels) > 2) and not any(map(str.isalnum, corner))


def _heads_two_way_table(row: Row, below: list[Row]) -> bool:
    """Whether an empty corner and rising numbers stand over rows that have neither."""
    if row.cells[0] or len(row.cells) < 5 or len(below) < 3 or not _rises(row.cells[1:]):
        return False
    return all(other.cells[0] for other in below) and sum(_rises(other.cells[1:]) for other in below) < len(below) / 10


def _rises(cells: list[str]) -> bool:
    if not all(re.fullmatch(r"-?[0-9]+(?:[.,][0-9]+)?", cell) for cell in cells):
        return False
    return all(earlier < later for earlier, later in pairwise(float(cell.replace(",", ".")) for cell in cells))


def _are_settings(labels: list[str], below: list[str]) -> bool:
    """Whether these are doses such as 10 mg over bare numbers, or rising wavelengths over fractions."""
    if len(labels) > 1 and all(label[-1].isalpha() for label in labels):
        return not any(is_value(cell) and cell[-1].isalpha() for cell in below)
    are_whole = len(labels) >= 3 and all(map(str.isdecimal, labels))
    return are_whole and _rises(labels) and sum(map(str.isdecimal, below)) <= len(below) / 4


def _are_periods(labels: list[str], below: list[str], has_words: bool) -> bool:
    if not all(map(is_period, labels)) or sum(map(is_period, below)) > len(below) / 2:
        return False
    if len(labels) < 3 and any(cell.isdigit() and len(cell) in (3, 4) for cell in below):
        return False  # a first row that happens to hold 2000
    if len(labels) == 1:
        return has_words and labels[0].isdigit()  # "country,2020"
    steps = {earlier < later for earlier, later in pairwise(labels)}
    return len(set(labels)) == len(labels) and (len(steps) == 1 or not labels[0].isdigit())
