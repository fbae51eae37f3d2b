"""Single rows of text, as they are judged while the layout is not yet known."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from core.tables.spelling import is_period, is_value, is_word
from core.tables.table import SkippedLine, shortened

SAMPLE_ROWS = 200
SAMPLE_CELLS = 30_000

# On a line's first cell. "#1" and "#N/A" are data, so a mark with no space after it needs the line to itself.
COMMENT = r"^(?:#+|//)\s|^```|^sep=.?$|^@(?i:relation|attribute|data)\b"
LONE_COMMENT = r"^(?:#+(?:$|[^0-9N]|N[^/AU])|//|%\s)|^[-=_+|: ]{6,}$"
RULE = re.compile(r":?[-=_]{3,}:?")


@dataclass(eq=False)
class Row:
    line: int
    cells: list[str]  # stripped
    last_line: int = 0  # later than `line`, where a quoted cell has line breaks

    @cached_property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))

    @cached_property
    def values(self) -> set[int]:
        """The places of its numbers and dates."""
        return {place for place, cell in enumerate(self.cells) if is_value(cell)}

    @cached_property
    def words(self) -> set[int]:
        return {place for place, cell in enumerate(self.cells) if place not in self.values and is_word(cell)}

    @property
    def extent(self) -> int:
        return extent(self.cells)

    @property
    def text(self) -> str:
        return shortened(" ".join(self.filled))

    @property
    def is_names(self) -> bool:
        """Whether it has several different cells, which are words, years or dates."""
        if self.values:
            return len(self.values) > 1 and all(is_period(self.cells[place]) for place in self.values)
        return len({self.cells[place] for place in self.words}) > 1

    @property
    def is_rule(self) -> bool:
        """Whether this is a line of dashes, as under the names of a Markdown table."""
        return all(map(RULE.fullmatch, self.filled))

    @cached_property
    def is_comment(self) -> bool:
        first = self.cells[0]
        return bool(re.match(COMMENT, first) or (re.match(LONE_COMMENT, first) and self.extent == 1) or self.is_rule)

    def skipped(self, reason: str) -> SkippedLine:
        return SkippedLine(self.line, reason, self.text)


def sample_rows(rows: Iterable[tuple[int, list[str], int]], header_line: int | None) -> list[Row]:
    """From each row's line, cells and last line: the first that are not blank, enough to tell the layout by."""
    sample, counted, cells = [], 0, 0
    for line, raw, last_line in rows:
        row = Row(line, [cell.strip() for cell in raw], last_line)
        if row.filled:
            sample.append(row)
            if line > (header_line or 0) and not row.is_comment:
                counted, cells = counted + 1, cells + len(raw)
        if counted >= SAMPLE_ROWS or cells >= SAMPLE_CELLS:
            break
    return sample


def usual(counts: Iterable[int]) -> int:
    """The commonest count, and the larger of two that tie."""
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count), default=0)


def extent(cells: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((place for place in range(len(cells), 0, -1) if cells[place - 1].strip()), 0)
