"""Single rows of text, as they are judged while the layout is not yet known."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from core.tables.table import SkippedLine, shortened

SAMPLE_ROWS = 200
SAMPLE_CELLS = 30_000

# On a line's first cell. "#1" and "#N/A" are data, so a mark with no space after it needs the line to itself.
COMMENT = r"^(?:#+|//)\s|^```|^sep=.?$|^@(?i:relation|attribute|data)\b"
LONE_COMMENT = r"^(?:#+(?:$|[^0-9N]|N[^/AU])|//|%\s)|^[-=_+|: ]{6,}$"
RULE = re.compile(r":?[-=_]{3,}:?")


class Row(NamedTuple):
    line: int
    cells: list[str]
    last_line: int = 0  # later than `line`, where a quoted cell has line breaks

    @property
    def text(self) -> str:
        return shortened(" ".join(cell.strip() for cell in self.cells if cell.strip()))

    def skipped(self, reason: str) -> SkippedLine:
        return SkippedLine(self.line, reason, self.text)


def sample_rows(rows: Iterable[Row], header_line: int | None = None) -> list[Row]:
    """The first rows that are not blank, stripped: enough to tell the layout by."""
    sample, counted, cells = [], 0, 0
    for line, raw, last_line in rows:
        row = Row(line, [cell.strip() for cell in raw], last_line or line)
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


def extent(cells: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((place for place in range(len(cells), 0, -1) if cells[place - 1].strip()), 0)
