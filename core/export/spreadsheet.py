"""A formula for Excel, LibreOffice and Google Sheets.

It has no ^, which binds more loosely there than a leading minus, and no look-ups of text, which read * and ? as
wildcards. Classes, and a sum of parts that is too long for one cell, take a row of cells.
"""

import re
from datetime import datetime, timedelta
from itertools import groupby
from typing import ClassVar

from core.curves.expression import Expression
from core.dataset.features import SECONDS_IN, Feature
from core.errors import InputError
from core.export.cells import cell_right_of
from core.export.levels import spellings
from core.export.printer import ATOM, Printer
from core.export.program import Program
from core.export.text import digits, mention, origin_of, tidied
from core.support.arrays import rounded

LONGEST_FORMULA = 8_192
_LONGEST_STRING = 255  # in UTF-16 units, of which a character takes up to two
_MOST_ARGUMENTS = 255
_LONG_FORMULA = 3_000  # in a row of cells, where two such pieces may meet
_MANY_INPUTS = 100  # even a plain line in each of more may be too long for a cell
_DIGITS_KEPT = 15
_FIRST_SHARED_DAY = datetime(1904, 1, 2)  # the first that exists in both of Excel's date systems
_FIRST_RIGHT_DAY = datetime(1900, 3, 1)  # Excel counts a 29 February 1900 that never was
_MOST_CELLS_LISTED = 8


class Spreadsheet(Printer):
    plus, minus, times, over = "+", "-", "*", "/"
    calls: ClassVar = {
        **{name: name.upper() + "({0})" for name in ("exp", "sqrt", "sin", "cos", "tan", "atan", "tanh", "abs")},
        **{name: name.upper() + "({0},{1})" for name in ("power", "max", "min", "mod")},
        "log": "LN({0})",
        "floor": "INT({0})",
        "month": "MONTH(DATE(1970,1,1)+INT({0}))",
        "greater": "({0}>{1})",
        "equals": "({0}={1})",
        "if_zero": "IF({0}=0,{1},{2})",
    }

    def __init__(self, program: Program, cell: str, decimal_comma: bool = False) -> None:
        super().__init__(program)
        self.cells = [cell_right_of(cell, place) for place in range(len(self.inputs))]
        self.point, self.separator = (",", ";") if decimal_comma else (".", ",")
        self.spellings = [spellings(feature) if feature.is_category else [] for feature in self.inputs]
        self.keys = {place: f"LOWER(TRIM({self.cells[place]}))" for place, each in enumerate(self.spellings) if each}
        self.formulas: list[str] = []
        self.is_row = bool(program.output.levels)
        if not self.is_row:
            formula = self._if_known(self._known(), self.text(program.results[0]))
            has_parts = len(self.inputs) > _MANY_INPUTS or any(each.kind == "part" for each in program.steps.values())
            self.is_row = _length(formula) >= LONGEST_FORMULA and has_parts
            self.formulas = [formula]
        if self.is_row:
            self._fill_a_row()

    def source(self) -> str:
        if (length := 1 + max(map(_length, self.formulas))) > LONGEST_FORMULA:
            raise InputError(
                f"This model's formula has {length:,} characters, and a spreadsheet allows {LONGEST_FORMULA:,}. "
                "Use a lower degree or fewer features, or export it as code or SQL."
            )
        return "\t".join("=" + formula for formula in self.formulas)

    def _fill_a_row(self) -> None:
        """The class if there is one, each result, and then the working."""
        labels, threshold = list(map(_string, self.program.output.levels)), self.program.threshold
        results, steps = self.program.in_steps()
        self.formulas = [""] * (len(labels) + 1)
        self.keys = {place: self._in_a_cell(key) for place, key in self.keys.items()}
        if known := self._known():
            known = self._in_a_cell(known)
        for node in steps:
            self.names[node] = self._in_a_cell(self._sum(node))
        answers = [self._if_known(known, self.names.get(tree) or self._sum(tree)) for tree in results]
        span = f"{self._address(1)}:{self._address(len(labels))}"
        if threshold is not None:
            answers.insert(0, self.call("IF", f"{self._address(2)}>={self.number(threshold)}", labels[1], labels[0]))
        elif labels:
            answers.insert(0, self.call("CHOOSE", self.call("MATCH", self.call("MAX", span), span, 0), *labels))
        self.formulas[: len(answers)] = answers

    def _address(self, place: int) -> str:
        """Of a cell in the row, which begins to the right of the inputs."""
        return cell_right_of(self.cells[-1], place + 1)

    def _in_a_cell(self, formula: str) -> str:
        self.formulas.append(formula)
        return self._address(len(self.formulas) - 1)

    def _sum(self, node: Expression) -> str:
        """What has gone before moves to a cell of its own whenever it grows long."""
        text = ""
        for summand in self.summands(node):
            text = (self._in_a_cell(text) if _length(text) > _LONG_FORMULA else text) + summand
        return text

    def _known(self) -> str:
        """An empty cell would count as 0, and an unknown level as the reference."""
        tests = []
        for place, feature in enumerate(self.inputs):
            if feature.is_category and feature.other is None:
                tests.append(self._joined("OR", self._tests(place, set(range(len(feature.levels))))))
            elif feature.fill is None:
                tests.append(f'{self.cells[place]}<>""')
        return self._joined("AND", tests) if tests else ""

    def _if_known(self, known: str, value: str) -> str:
        output = self.program.output
        if self.program.results[0].op in ("equals", "greater", "is_empty"):
            value += "+0"  # or it would show as TRUE
        if output.kind == "date":
            day, seconds = self._anchor(output)
            value = f"{day}+(({value})*{SECONDS_IN[output.unit]}{self._signed(seconds)})/86400"
        return self.call("IF", known, value, "NA()") if known else value

    def call(self, function: str, *arguments: object) -> str:
        return f"{function}({self.separator.join(map(str, arguments))})"

    def _joined(self, function: str, tests: list[str]) -> str:
        is_long = self.is_row and len(tests) > 1 and sum(map(_length, tests)) > _LONG_FORMULA
        if is_long or len(tests) > _MOST_ARGUMENTS:
            halves = [self._joined(function, half) for half in (tests[: len(tests) // 2], tests[len(tests) // 2 :])]
            tests = list(map(self._in_a_cell, halves)) if is_long else halves
        return tests[0] if len(tests) == 1 else self.call(function, *tests)

    def number(self, value: float) -> str:
        """Digits past the fifteenth are cut from a typed number, so a number that needs them is written as a sum."""
        head = rounded(value, _DIGITS_KEPT)
        if head != value:
            return f"({self.number(head)}{self._signed(rounded(value - head))})"
        return re.sub(r"e(?=\d)", "e+", digits(value)).upper().replace(".", self.point)

    def _signed(self, value: float) -> str:
        return ("-" if value < 0 else "+") + self.number(abs(value)) if value else ""

    def operation(self, node: Expression) -> tuple[str, int]:
        if node.op not in self.calls:
            return super().operation(node)
        # MAX and MIN skip a cell of text, where arithmetic gives an error.
        skips = node.op in ("max", "min")
        operands = [self.text(each) + ("+0" if skips and each.op == "input" else "") for each in node.operands]
        return self.calls[node.op].replace(",", self.separator).format(*operands), ATOM

    def encoded(self, place: int) -> str:
        feature, cell = self.inputs[place], self.cells[place]
        value = f"({cell}*100)" if _is_percent(feature) else cell
        if feature.kind == "date":
            value = self._elapsed(cell, feature)
        elif feature.log:
            value = self.call("LN", value)
        if feature.fill is None:
            return value
        return self.call("IF", f'{cell}=""', self.number(rounded(feature.fill, _DIGITS_KEPT)), value)

    def is_empty(self, place: int, fill: float) -> str:
        return f'({self.cells[place]}="")'

    def is_level(self, place: int, level: int) -> str:
        feature = self.inputs[place]
        if level == feature.other:
            tests = self._tests(place, set(range(len(feature.levels))) - {level})
            return self.call("NOT", self._joined("OR", tests)) if tests else "1"
        tests = self._tests(place, {level})
        return f"({tests[0]})" if len(tests) == 1 else self._joined("OR", tests)

    def _tests(self, place: int, levels: set[int]) -> list[str]:
        cell, tests = f"TRIM({self.cells[place]})", []
        for spelling in (each for each in self.spellings[place] if each.level in levels):
            texts = tidied(re.sub(" +", " ", spelling.text))
            if self.point == "," and re.fullmatch(r"-?\d+\.\d*[1-9]", spelling.text):
                texts.append(spelling.text.replace(".", ","))  # as a cell that holds that number gives it
            for text in texts:
                lowered = _string(text.lower()) if text.isascii() else f"LOWER({_string(text)})"
                tests.append(
                    self.call("EXACT", cell, _string(text)) if spelling.is_exact else f"{self.keys[place]}={lowered}"
                )
        return tests

    def _elapsed(self, cell: str, date: Feature) -> str:
        day, seconds = self._anchor(date)
        unit, elapsed = SECONDS_IN[date.unit], f"{cell}-{day}"
        if date.unit == "seconds" or self.program.operations & {"floor", "mod"}:
            # Spreadsheets keep time to the millisecond. The rounding in a serial would show, or move 07:00 to hour 6.
            elapsed = self.call("ROUND", f"({elapsed})*86400", 3) + self._signed(-seconds)
            return f"({elapsed})" if unit == 1 else f"(({elapsed})/{unit})"
        elapsed = f"({elapsed})*24" if date.unit == "hours" else elapsed
        return f"({elapsed}{self._signed(-seconds / unit)})"

    def _anchor(self, date: Feature) -> tuple[str, float]:
        """A day by DATE, which suits either date system, and the seconds from it to the origin."""
        origin = origin_of(date)
        day = max(datetime(origin.year, origin.month, origin.day), _FIRST_SHARED_DAY)
        return self.call("DATE", day.year, day.month, day.day), (origin - day).total_seconds()

    def usage(self) -> str:
        output, row = self.program.output, [self._address(place) for place in range(len(self.formulas)) if self.is_row]
        placed = [f"{_described(feature)} in {cell}" for feature, cell in zip(self.inputs, self.cells, strict=True)]
        if len(placed) > _MOST_CELLS_LISTED:
            placed[_MOST_CELLS_LISTED - 1 : -1] = ["and so on in the model's order"]
        sentences = [f"Put {', '.join(placed)}, and the formula in any other cell."]
        if row:
            shown = f"{row[0]} gives {mention(output.name)}"
            if output.levels:
                labels = ", ".join(map(mention, output.levels))
                shown += f", and {row[1]} to {row[len(output.levels)]} the probabilities of {labels}"
            sentences = [
                f"Put {', '.join(placed)}, and paste this row of formulas into {row[0]}. It reaches to {row[-1]}.",
                f"{shown}. The rest are working.",
            ]
        if any(feature.fill is None for feature in self.inputs):
            sentences.append(
                f"An empty cell{' or an unknown level' if self.program.has('category') else ''} gives an error."
            )
        if output.kind == "date":
            sentences.append("Format the result as a date.")
        elif _is_percent(output):
            sentences.append("A result of 4 means 4%.")
        if any(_starts_too_early(each) for each in (*self.inputs, output) if each.kind == "date"):
            sentences.append("Excel has no correct dates before March 1900; LibreOffice and Google Sheets do.")
        return " ".join([*sentences, *self.program.remarks])  # a formula has nowhere to put a comment


def _is_percent(feature: Feature) -> bool:
    """A cell that shows 4% holds 0.04, also where the 4% came from a text file."""
    return feature.format.percent_as_fraction or feature.format.unit == "%"


def _described(feature: Feature) -> str:
    if _is_percent(feature):
        return f"{mention(feature.name)} (as a percentage, such as 4%)"
    return mention(feature.name) + (" (as a date)" if feature.kind == "date" else "")


def _length(formula: str) -> int:
    return len(formula.encode("utf-16-le")) // 2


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
