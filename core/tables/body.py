"""The first rows of a table: which columns hold values, where the data start, and which row is most like names."""

import re
from collections import Counter
from itertools import pairwise

from core.tables.date_spelling import is_date
from core.tables.rows import Row, extent, usual
from core.tables.spelling import FOOTNOTE, UNIT, is_value, is_word

DETAIL = re.compile(r"(?:title|author|source|operator|user|project|export|creat|generat|report)", re.IGNORECASE)


class Body:
    """What the sampled rows look like, so that a row can be judged against them."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.values = {row.line: {place for place, cell in enumerate(row.cells) if is_value(cell)} for row in rows}
        self.words = {
            line: {place for place, cell in enumerate(cells) if place not in self.values[line] and is_word(cell)}
            for line, cells, _ in rows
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
        self.details = self._details()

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
        above = [row for row in self.rows[self.details : self.start] if self.is_wide(row) and self.words[row.line]]
        best = max(above, key=self._likeness_to_names, default=None)
        first = self.rows[self.start]
        if self._has_values_for_names(first) and (best is None or _distinct(best) < _distinct(first)):
            return first
        return best

    def _start(self) -> int:
        """The place of the first row that is surely data."""
        for place, row in enumerate(self.rows):
            # A detail such as "Rows,120" can look like data, but a fuller row of names comes soon after it.
            later = self.rows[place + 1 : place + 12]
            has_later_names = (self._is_names(other) or self._counts_columns(other) for other in later)
            if self.is_data(row) and (self.is_wide(row) or not any(has_later_names)):
                return place
        return next((place for place, row in enumerate(self.rows) if place and self.values[row.line]), 0)

    def _details(self) -> int:
        """The place after a list of settings such as "Samples,120", which the names cannot be among or above."""
        above = self.rows[: self.start]
        places = [
            place
            for place, row in enumerate(above)
            if 0 in self.words[row.line] & self.value_columns and self.values[row.line]
        ]
        if not places:
            return 0
        end = places[-1] + 1
        has_names = any(self._is_names(row) for row in above[end:])
        # With no names under them, a few such rows may as well be data with a bad first cell.
        return end if has_names or len({row.cells[0] for row in above[1:]}) > 4 else 0

    def _is_names(self, row: Row) -> bool:
        has_words = not self.values[row.line] and self.value_columns <= self.words[row.line]
        return has_words and self.is_wide(row) and _distinct(row) > 1

    def _likeness_to_names(self, row: Row) -> tuple[int, ...]:
        filled = [cell for cell in row.cells if cell]
        values = [row.cells[place] for place in self.values[row.line]]
        return (
            extent(row.cells) <= self.fields,
            all(map(is_period, values)) and len(values) < len(filled),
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
        """Whether the row's values are years, dates or settings in order, over columns that hold something else."""
        places = sorted(self.values[row.line])
        labels = [row.cells[place] for place in places]
        cells_below = (cell for line, cells, _ in self.typical if line > row.line for cell in enumerate(cells))
        below = [cell for place, cell in cells_below if cell and place in self.values[row.line]]
        if self._counts_columns(row) or self._heads_two_way_table(row):
            return bool(below)
        if below and 0 in self.words[row.line] and _are_settings(labels, below):
            return True
        if not below or not all(map(is_period, labels)) or sum(map(is_period, below)) > len(below) / 2:
            return False
        if len(labels) < 3 and any(cell.isdigit() and len(cell) in (3, 4) for cell in below):
            return False  # a first row that happens to hold 2000
        if len(labels) == 1:
            return bool(self.words[row.line]) and labels[0].isdigit()  # "country,2020"
        steps = {earlier < later for earlier, later in pairwise(labels)}
        return len(set(labels)) == len(labels) and (len(steps) == 1 or not labels[0].isdigit())

    def _heads_two_way_table(self, row: Row) -> bool:
        """Whether an empty corner and rising numbers stand over rows that have neither."""
        below = [other for other in self.typical if other.line > row.line]
        if row.cells[0] or len(below) < 3 or not _rises(row.cells[1:]):
            return False
        return (
            all(other.cells[0] for other in below) and sum(_rises(other.cells[1:]) for other in below) < len(below) / 10
        )

    def _counts_columns(self, row: Row) -> bool:
        """Whether the row is ",0,1,2", as a DataFrame with no names has it, or ",1,2,3" over the wells of a plate."""
        corner, *labels = row.cells[: extent(row.cells)]
        is_count = counts_up(labels) and (labels[0] == "0" or len(labels) > 2)
        return is_count and self.is_wide(row) and not any(map(str.isalnum, corner))


def _distinct(row: Row) -> int:
    return len(set(row.cells) - {""})


def counts_up(cells: list[str]) -> bool:
    return bool(cells) and any(cells == [str(start + step) for step in range(len(cells))] for start in (0, 1))


def _rises(cells: list[str]) -> bool:
    if len(cells) < 4 or not all(re.fullmatch(r"-?[0-9]+(?:[.,][0-9]+)?", cell) for cell in cells):
        return False
    return all(earlier < later for earlier, later in pairwise(float(cell.replace(",", ".")) for cell in cells))


def _are_settings(labels: list[str], below: list[str]) -> bool:
    """Whether these are doses such as 10 mg over bare numbers, or rising wavelengths over fractions."""
    if len(labels) > 1 and all(label[-1].isalpha() for label in labels):
        return not any(is_value(cell) and cell[-1].isalpha() for cell in below)
    if len(labels) < 3 or not all(map(str.isdecimal, labels)) or sum(map(str.isdecimal, below)) > len(below) / 4:
        return False
    return all(int(earlier) < int(later) for earlier, later in pairwise(labels))


def is_period(cell: str) -> bool:
    return bool(re.fullmatch(f"(?:1[89]|2[01])[0-9]{{2}}{FOOTNOTE}?", cell)) or is_date(cell)
