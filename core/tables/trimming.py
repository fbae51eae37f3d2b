"""Taking out what lies among and under the rows: blank lines, comments, repeated headers, totals and notes."""

import re
from collections.abc import Iterator

import numpy as np

from core.errors import InputError
from core.tables.grid import Cells, Grid
from core.tables.header import NO_ROWS, Layout
from core.tables.numbers import parse_numbers
from core.tables.rows import COMMENT, LONE_COMMENT, Row
from core.tables.spelling import is_word
from core.tables.strings import Strings, among, as_bytes, batches, cells_at, matches, strings, stripped
from core.tables.table import MAX_LISTED, OTHER_TABLE, SkippedLine

FOOTER_ROWS = 100
TITLE_ROWS = 6

_SUM = "(?:grand |sub-? ?)?total[se]?|summ?[ea]?|gesamt(?:summe)?|insgesamt|somme|soma|totaal|итого|合[计計]|总计"
_AVERAGE = r"mean|average|avg\.?|median|std\.? ?(?:dev\.?)?|mittelwert|durchschnitt|promedio|ø|moyenne|平均"
TOTAL_LABEL = re.compile(rf"(?:{_SUM}|{_AVERAGE}|Σ) ?(?:\(.*\))? ?:?", re.IGNORECASE)
# Max is also a name and SD a state, so these need another sign that the row is not data.
WEAK_TOTAL_LABEL = re.compile(r"(?:min(?:imum)?|max(?:imum)?|count|sd|n)\s*:?", re.IGNORECASE)
MENTIONS_SUM = f"(?:^| )(?:{_SUM})(?:$|[ :])"
NOTE = re.compile(
    r"(?:(?:data )?sources?|(?:foot)?notes?|quelle|fuente|fonte|copyright)\s*(?::|$)"
    r"|(?:exported|generated|last updated)\b|©|\*+ ?\w|\(?[0-9]+ rows\b|数据来源|注[:：]|[^:]+:$",
    re.IGNORECASE,
)


def trim_rows(grid: Grid, layout: Layout) -> tuple[Grid, list[SkippedLine]]:
    """The grid with only its rows of data, and the lines that went."""
    skipped: list[SkippedLine] = []
    for find in (_interruptions, _other_table, _footer):
        kept = np.ones(len(grid.lines), bool)
        for reason, positions in find(grid, layout):
            positions = positions[kept[positions]]
            kept[positions] = False
            if reason and len(positions):
                skipped += [row.skipped(reason) for row in grid.rows(positions[:MAX_LISTED])]
        if not kept.any():
            raise InputError(NO_ROWS)
        grid = grid.keeping(kept)
    return grid, skipped


Found = Iterator[tuple[str, np.ndarray]]  # a reason (empty for blank lines), and the positions of the rows


def _rows_holding(columns: list[Strings], cells: list[str], positions: np.ndarray) -> np.ndarray:
    """Those of the positions at which every column has its given text."""
    for column, cell in zip(columns, cells, strict=True):
        if len(positions):
            positions = positions[among(stripped(cells_at(column, positions)), [cell])]
    return positions


def _interruptions(grid: Grid, layout: Layout) -> Found:
    first, *others = grid.columns
    suspects = _suspects(first, grid.header[0])
    if not len(suspects):
        return
    text, blanks = stripped(cells_at(first, suspects)), [""] * len(grid.columns)
    yield "", _rows_holding(grid.columns, blanks, suspects)
    yield "comment", suspects[matches(text, COMMENT)]
    yield "comment", _rows_holding(others, blanks[1:], suspects[matches(text, LONE_COMMENT)])
    if any(map(is_word, grid.header)):
        headers = _rows_holding(grid.columns, grid.header, suspects)
        yield from _other_section(grid, layout, headers)
        yield "repeated header", headers


def _other_section(grid: Grid, layout: Layout, headers: np.ndarray) -> Found:
    """The same names start another table if they have a new title and the first column starts afresh.

    Pages and runs, whose titles differ only in a number, are one table.
    """
    if 0 not in layout.value_columns or not len(headers):
        return
    first = grid.rows([0])[0]
    known_titles = {_without_digits(line.text) for line in layout.skipped}
    for header in headers[headers < len(grid.lines) - 1][:FOOTER_ROWS]:
        start = max(header - TITLE_ROWS, 0)
        *above, below = grid.rows([*range(start, header), header + 1])
        last = max((place for place, row in enumerate(above) if 0 in row.values), default=None)
        if last is None:
            continue
        titles = {_without_digits(row.text) for row in above[last + 1 :] if 0 in row.words}
        ends = strings([row.cells[0] for row in (first, above[last], below)])
        began, ended, begins = parse_numbers(Cells("", ends), ".").values
        if titles - known_titles and (below.cells[0] == first.cells[0] or begins < began < ended):
            yield OTHER_TABLE, np.arange(start + last + 1, len(grid.lines))
            return


def _without_digits(title: str) -> str:
    return re.sub("[0-9]", "", title)


def _suspects(first: Strings, name: str) -> np.ndarray:
    """The few rows whose first cell deserves a closer look: it starts as its name does, or as no value or word does."""
    found = []
    for batch in batches(first):
        if batch.null_count:  # numbers
            found.append(np.zeros(len(batch), bool))
            continue
        data, starts = as_bytes(batch)
        data, lengths = np.append(data, np.zeros(2, np.uint8)), np.diff(starts)
        lead, second = data.take(starts[:-1]), data.take(starts[:-1] + 1)
        is_plain = (lead - ord("0") <= 9) | ((lead | 32) - ord("a") <= 25)
        is_signed = (second - ord("0") <= 9) & (lengths > 1) & (lead != ord("#"))  # or in brackets
        found.append(~(is_plain | is_signed) | (lengths == 0) | (lead == (name.encode() or b" ")[0]))
    return np.flatnonzero(np.concatenate(found))


def _gaps(grid: Grid) -> np.ndarray:
    """The positions of rows that follow a blank line, unless the whole table is double-spaced."""
    count = len(grid.lines)
    if grid.lines[-1] - grid.lines[0] + 1 == count:
        return np.array([], int)
    positions = np.flatnonzero(np.diff(grid.lines) > 1) + 1
    return positions if len(positions) < 0.6 * (count - 1) else positions[:0]


def _other_table(grid: Grid, layout: Layout) -> Found:
    """Other names after a blank line start another table, whose rows must not join this one's."""
    starts = _gaps(grid)[:FOOTER_ROWS]
    positions = np.unique([starts, starts + 1, starts + 2])
    positions = positions[positions < len(grid.lines)]
    rows = dict(zip(positions.tolist(), grid.rows(positions), strict=True))
    for start in starts.tolist():
        for place in (start,) if rows[start].values else (start, start + 1):  # it may have a title
            is_whole = place + 1 in rows and rows[place].line not in grid.misfits
            if is_whole and _heads(rows[place], rows[place + 1], layout):
                yield OTHER_TABLE, np.arange(start, len(grid.lines))
                return


def _heads(row: Row, below: Row, layout: Layout) -> bool:
    """Whether the row has different words in the columns of values, as far as it and the row below it reach."""
    places = [place for place in layout.value_columns if place < max(row.extent, below.extent)]
    names = {row.cells[place] for place in places} - {""}
    return len(names) >= min(2, len(places)) > 0 and all(map(is_word, names)) and len(set(row.filled)) > 1


def _footer(grid: Grid, layout: Layout) -> Found:
    count = len(grid.lines)
    start = max(count - FOOTER_ROWS, 0)
    gaps = _gaps(grid)
    rows = grid.rows(range(start, count))
    # A row is set apart if a blank line lies above it, with no row of values in between.
    is_apart, apart = False, []
    for position, row in enumerate(rows, start):
        is_apart = position in gaps or is_apart
        apart.append(is_apart)
        is_apart = is_apart and _footer_reason(row, rows, layout, is_apart) is not None
    for position in range(count - 1, start, -1):
        reason = _footer_reason(rows[position - start], rows, layout, apart[position - start])
        if reason is None:
            return
        yield reason, np.array([position])


def _footer_reason(row: Row, rows: list[Row], layout: Layout, is_apart: bool) -> str | None:
    """Why one of the last rows is not data, or None. A bad or missing value is no reason."""
    if not row.filled or (row.is_rule and len(row.filled[0]) > 3):
        return "note"
    label = row.filled[0]
    place = row.cells.index(label)
    if not is_word(label):
        return None
    # "Average" that other rows share is a level of a category.
    if sum(other.cells[place] == label for other in rows) > 1:
        return None
    displaces_value = place in layout.value_columns
    if TOTAL_LABEL.fullmatch(label) or (displaces_value and re.search(MENTIONS_SUM, label, re.IGNORECASE)):
        return "total" if layout.value_columns else None
    among_totals = any(TOTAL_LABEL.fullmatch(other.cells[place]) for other in rows[-6:])
    if WEAK_TOTAL_LABEL.fullmatch(label) and (displaces_value or is_apart or among_totals):
        return "total"
    values = len(row.values & layout.value_columns)
    if NOTE.match(label) and (displaces_value or is_apart or values < len(layout.value_columns)):
        return "note"
    if values or not layout.value_columns:
        return "note" if is_apart and displaces_value and len(row.filled) < len(row.cells) else None
    is_alone = len(row.filled) == 1 and len(row.cells) > 1
    words = len(" ".join(row.filled).split())
    is_prose = words >= 3 if displaces_value else is_alone and words >= 5
    return "note" if is_apart or is_prose or (is_alone and displaces_value and place == 0) else None
