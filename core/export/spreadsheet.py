"""A formula for Excel, LibreOffice and Google Sheets.

It has no ^, which binds more loosely there than a leading minus, and no look-ups, which read * and ? as wildcards.
On numbers alone it has no functions either, since their names change with the spreadsheet's language.
"""

import re
from datetime import datetime, timedelta
from itertools import groupby

from core.dataset.features import SECONDS_IN, Feature
from core.errors import InputError
from core.export.description import Description, Syntax
from core.export.text import digits, mention, origin_of, spellings
from core.support.arrays import rounded

LONGEST_FORMULA = 8_192
_LONGEST_STRING = 255  # in UTF-16 units, of which a character takes up to two
_DIGITS_KEPT = 15
_COLUMNS, _ROWS = 16_384, 1_048_576
_FIRST_SHARED_DAY = datetime(1904, 1, 2)  # the first that exists in both of Excel's date systems
_FIRST_RIGHT_DAY = datetime(1900, 3, 1)  # Excel counts a 29 February 1900 that never was
_MOST_CELLS_LISTED = 8


class _Spreadsheet(Syntax):
    plus, minus, times, over = "+", "-", "*", "/"

    def __init__(self, description: Description, cell: str, decimal_comma: bool) -> None:
        self.inputs = description.inputs
        self.cells = cells_from(cell, len(self.inputs))
        self.point, self.separator = (",", ";") if decimal_comma else (".", ",")

    def call(self, function: str, *arguments: object) -> str:
        return f"{function}({self.separator.join(map(str, arguments))})"

    def number(self, value: float) -> str:
        """Digits past the fifteenth are cut from a typed number, so a number that needs them is written as a sum."""
        head = rounded(value, _DIGITS_KEPT)
        if head != value:
            return f"({self.sum([self.product(head), self.product(rounded(value - head))])})"
        return re.sub(r"e(?=\d)", "e+", digits(value)).upper().replace(".", self.point)

    def root(self, text: str) -> str:
        return self.call("SQRT", text)

    def variable(self, place: int) -> str:
        variable, x = self.inputs[place], self.cells[place]
        if variable.feature.kind == "date":
            x = self._elapsed(x, variable.feature)
        return self.group(self.moved(x, variable), variable.is_moved)

    def indicator(self, place: int, level: int) -> str:
        tests = self.tests(place, self.inputs[place].feature.levels[level : level + 1])
        return f"({tests[0]})" if len(tests) == 1 else self.call("OR", *tests)

    def tests(self, place: int, levels: tuple[str, ...]) -> list[str]:
        cleaned = dict.fromkeys(re.sub(" +", " ", each) for level in levels for each in spellings(level))
        lowered = (_string(each.lower()) if each.isascii() else f"LOWER({_string(each)})" for each in cleaned)
        return [f"LOWER(TRIM({self.cells[place]}))={each}" for each in lowered]

    def serial(self, elapsed: str, date: Feature) -> str:
        day, seconds = self._anchor(date)
        per_day = 86_400 // SECONDS_IN[date.unit]
        elapsed = self._shifted(elapsed, seconds / SECONDS_IN[date.unit])
        return f"{day}+({elapsed})" + (f"/{per_day}" if per_day > 1 else "")

    def _elapsed(self, cell: str, date: Feature) -> str:
        day, seconds = self._anchor(date)
        elapsed = f"{cell}-{day}"
        if date.unit == "hours":
            elapsed = f"({elapsed})*24"
        elif date.unit == "seconds":
            # Spreadsheets keep time to the millisecond, and the rounding in a serial shows over so short a range.
            elapsed = self.call("ROUND", f"({elapsed})*86400", 3)
        return f"({self._shifted(elapsed, -seconds / SECONDS_IN[date.unit])})"

    def _anchor(self, date: Feature) -> tuple[str, float]:
        """A day by DATE, which suits either date system, and the seconds from it to the origin."""
        origin = origin_of(date)
        day = max(datetime(origin.year, origin.month, origin.day), _FIRST_SHARED_DAY)
        return self.call("DATE", day.year, day.month, day.day), (origin - day).total_seconds()

    def _shifted(self, text: str, amount: float) -> str:
        return self.sum([(False, text), self.product(amount)]) if amount else text


def formula(description: Description, cell: str, decimal_comma: bool) -> str:
    sheet = _Spreadsheet(description, cell, decimal_comma)
    value = sheet.sum(description.arithmetic(sheet))
    if description.output.kind == "date":
        value = sheet.serial(value, description.output)

    # An empty cell would count as 0, and an unknown level as the reference.
    known = [
        sheet.call("OR", *sheet.tests(place, variable.feature.levels))
        if variable.feature.is_category
        else f'{sheet.cells[place]}<>""'
        for place, variable in enumerate(description.inputs)
    ]
    if known:
        value = sheet.call("IF", known[0] if len(known) == 1 else sheet.call("AND", *known), value, "NA()")

    text = "=" + value
    if (length := len(text.encode("utf-16-le")) // 2) > LONGEST_FORMULA:
        raise InputError(
            f"This model's formula has {length:,} characters, and a spreadsheet allows {LONGEST_FORMULA:,}. "
            "Use a lower degree or fewer features, or export it as code or SQL."
        )
    return text


def formula_usage(description: Description, cell: str) -> str:
    features = [variable.feature for variable in description.inputs]
    cells = cells_from(cell, len(features))
    placed = [
        f"{mention(feature.name)}{' (as a date)' * (feature.kind == 'date')} in {address}"
        for feature, address in zip(features, cells, strict=True)
    ]
    if len(placed) > _MOST_CELLS_LISTED:
        placed[_MOST_CELLS_LISTED - 1 : -1] = ["and so on in the model's order"]
    failing = "An empty cell" + (" or an unknown level" if description.has("category") else "")
    sentences = [f"Put {', '.join(placed)}, and the formula in any other cell.", f"{failing} gives an error."]
    if description.output.kind == "date":
        sentences.append("Format the result as a date.")
    if any(_starts_too_early(each) for each in (*features, description.output) if each.kind == "date"):
        sentences.append("Excel has no correct dates before March 1900; LibreOffice and Google Sheets do.")
    return " ".join(sentences)


def cells_from(cell: str, count: int) -> list[str]:
    """The cell and its neighbours to the right, with any $ kept."""
    match = re.fullmatch(r"(\$?)([A-Z]{1,3})(\$?)([1-9][0-9]{0,6})", cell.strip().upper())
    first = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(match[2][::-1])) if match else 0
    if not match or first > _COLUMNS or int(match[4]) > _ROWS:
        raise InputError(f"{cell[:40]!r} is not a cell. Give a column and a row, such as A2 or $C$10.")
    if first + count - 1 > _COLUMNS:
        raise InputError(f"The {count} inputs do not fit to the right of {match[0]}. Choose a cell further left.")
    return [f"{match[1]}{_letters(column)}{match[3]}{match[4]}" for column in range(first, first + count)]


def _letters(column: int) -> str:
    before, last = divmod(column - 1, 26)
    return (_letters(before) if before else "") + chr(65 + last)


def _starts_too_early(date: Feature) -> bool:
    return origin_of(date) - _FIRST_RIGHT_DAY < timedelta(seconds=-date.low * SECONDS_IN[date.unit])


def _string(text: str) -> str:
    pieces = []
    for printable, characters in groupby(text, str.isprintable):
        run = "".join(characters)
        if printable:
            size = _LONGEST_STRING // 2
            pieces += ['"' + run[at : at + size].replace('"', '""') + '"' for at in range(0, len(run), size)]
        else:
            pieces += [f"{'CHAR' if each.isascii() else 'UNICHAR'}({ord(each)})" for each in run]
    return "&".join(pieces) or '""'
