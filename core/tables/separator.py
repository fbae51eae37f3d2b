"""Lines of text → fields, and which separator does that best."""

import csv
import re
from collections.abc import Iterator

from core.tables.date_spelling import is_date
from core.tables.options import WHITE_SPACE
from core.tables.rows import Row, sample_rows, usual
from core.tables.spelling import is_value

SEPARATORS = ("\t", ";", "|", WHITE_SPACE, ",")  # a tie goes to the one less often found inside a cell
# Between spaces: a quoted field, or a word with the bracketed unit that follows it.
SPACED_FIELD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|([^\W\d][^ \t]* [(\[][^\d\s)\]][^)\]]{0,30}[)\]](?!\S)|[^ \t]+)')
ALIGNED_NUMBERS = re.compile(r"(?<!\S)[-+]?[0-9.]+ {2,}[-+]?[0-9.]+(?!\S)")


def split_rows(lines: list[bytes], separator: str, first_line: int = 1) -> Iterator[tuple[int, list[str], int]]:
    """Each row's line, cells and last line, from UTF-8 lines that still have their line ends."""
    place = 0
    while place < len(lines):
        text, used = lines[place].decode(errors="replace").rstrip("\r\n"), 1
        if separator == WHITE_SPACE:
            cells = _split_on_spaces(text)
        elif '"' in text:
            cells, used = _split_quoted(lines, place, separator) or (text.split(separator), 1)
        else:
            cells = text.split(separator)
        yield first_line + place, cells, first_line + place + used - 1
        place += used


def _split_on_spaces(text: str) -> list[str]:
    cells = [word or quoted.replace('""', '"') for quoted, word in SPACED_FIELD.findall(text)]
    if len(cells) > 1 and re.fullmatch("#+|[%!;]", cells[0]):  # a comment's mark is not a field
        return [f"# {cells[1]}", *cells[2:]]
    return cells or [""]


def _split_quoted(lines: list[bytes], start: int, separator: str) -> tuple[list[str], int] | None:
    """One row and the lines it takes. None where a quote is never closed, and would swallow the rows below."""
    for strict, stop in ((True, len(lines)), (False, start + 1)):  # the second forgives "a" , "b" within a line
        text = (lines[place].decode(errors="replace") for place in range(start, stop))
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict)
        try:
            cells = next(reader)
        except csv.Error:
            continue
        if strict or lines[start].count(b'"') % 2 == 0:
            return cells, reader.line_num
    return None


def find_separator(lines: list[bytes], header_line: int | None) -> str:
    """The separator that gives the most rows of one length, and the most values in them."""
    start = b"".join(lines[: 1_000 + (header_line or 0)])
    scores, counts = dict.fromkeys(SEPARATORS, 0), dict.fromkeys(SEPARATORS, 0)
    for separator in SEPARATORS:
        if separator.encode() not in start and not (separator == WHITE_SPACE and b"\t" in start):
            continue
        sample = sample_rows(split_rows(lines, separator), header_line)
        rows = [row for row in sample if row.line >= (header_line or 0) and not row.is_comment]
        if not _is_one_column([row.cells for row in rows], separator):
            counts[separator], scores[separator] = _score(rows, separator)
    if counts["\t"] >= 0.7 * counts[WHITE_SPACE]:
        scores[WHITE_SPACE] = 0
    best = max(SEPARATORS, key=scores.__getitem__)
    if scores[best]:
        return best
    return next((separator for separator in ",;\t|" if separator.encode() not in start), "\t")


def _score(rows: list[Row], separator: str) -> tuple[int, int]:
    """How many rows have the usual length, and a score that grows with the values in them."""
    fields = usual(len(row.cells) for row in rows if len(row.cells) > 1)
    regular = [row for row in rows if len(row.cells) == fields]
    if separator == WHITE_SPACE:  # most text has spaces, so they count only between values that nothing else separates
        regular = [row for row in regular if not any(map(_holds_separator, row.cells))]
    elif separator == "\t":  # where spaces also line up numbers, a tab is only more white space
        regular = [row for row in regular if not any(map(ALIGNED_NUMBERS.search, row.cells))]
    values = [len(row.values) for row in regular]
    if not regular or (separator == WHITE_SPACE and not any(values)):
        return 0, 0
    has_names = values[0] == 0  # names that split as the rows do are the best sign of all
    return len(regular), (len(regular) + sum(values)) * (3 if has_names else 1)


def _holds_separator(cell: str) -> bool:
    was_quoted = " " in cell
    return not was_quoted and bool(re.search("[,;|]", cell)) and not is_value(cell)


def _is_one_column(rows: list[list[str]], separator: str) -> bool:
    """Whether the separator occurs only within the cells of a single column, as in 1,5 or 3 May 2024."""
    if separator not in (",", WHITE_SPACE) or not rows:
        return False
    split = [cells for cells in rows if len(cells) > 1]
    lone_values = sum(is_value(cells[0]) for cells in rows if len(cells) == 1)
    if lone_values >= len(split):
        return True
    wholes = [separator.join(cells) for cells in split]
    # 10:00:01,5 is more often a time and a number than a time with a fraction.
    if all(is_date(whole) and not re.search(",[0-9]+$", whole) for whole in wholes[1:] or wholes):
        return True
    return len(rows[0]) == 1 and all(map(is_value, wholes))
