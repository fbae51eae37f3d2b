"""The equation as a person reads it."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar

from core.curves.expression import Expression, call, input_at
from core.curves.polynomial import Polynomial
from core.dataset.features import Feature
from core.export.inverse import EITHER_SIGN
from core.export.printer import ATOM, POWER, Printer
from core.export.program import Program, program_of
from core.export.rounding import READABLE, shortest
from core.export.text import digits, one_line, unused, value_of
from core.export.trees import branches, repeated
from core.model import Model

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# A letter first, then nothing that reads as arithmetic, except in a unit at the end: speed (km/h).
_READS_AS_ONE_NAME = re.compile(r"""[^\W\d][^-+−*/·^=\[\]()"⁰¹²³⁴⁵⁶⁷⁸⁹]*(\([^()"]*\))?""")
_WIDTH = 88
_LONG_BRANCH = 12  # nodes
_BESIDE_A_FILL = 1e-8  # of the range: a fill is a median, moved by less than this
Line = tuple[str, list[str]]  # the left side, and the summands on the right


@dataclass(frozen=True)
class Equation:
    text: str
    where: tuple[str, ...]  # what the helper symbols stand for
    centred: bool
    lines: tuple[str, ...]  # all of it, with a long sum broken between its terms


def equation(model: Model) -> Equation:
    notation = Notation(program_of(model, READABLE))
    lines = [*notation.statements(), *notation.definitions()]
    is_centred = any(step.kind == "centred" for step in notation.steps.values())
    curve = model.curve
    if is_centred and isinstance(curve, Polynomial) and model.settings.l1_share and not any(curve.centres):
        # The penalty acted on the raw powers, so its zeros cannot be seen in the centred form.
        names = curve.terms.names(model.features, [notation.encoded(place) for place in range(len(model.features))])
        removed = (name for name, weights in zip(names[1:], model.parameters.T[1:], strict=True) if not weights.any())
        lines += [(f"the coefficient of {name}", ["0"]) for name in removed]
    text, *where = (f"{left} = {''.join(summands)}" for left, summands in lines)
    return Equation(text, tuple(where), is_centred, tuple(row for line in lines for row in _broken(*line)))


def _broken(left: str, summands: list[str]) -> list[str]:
    rows = [f"{left} = {summands[0]}"]
    for summand in summands[1:]:
        if len(rows[-1] + summand) > _WIDTH:
            if summand.startswith(","):
                rows[-1], summand = rows[-1] + ",", summand[1:]
            rows.append("   ")
        rows[-1] += summand
    return rows


class Notation(Printer):
    """Mathematics in plain text. LaTeX changes only how the pieces are spelt."""

    minus, times = " − ", "·"
    either_sign = "(±1)"
    calls: ClassVar = {
        **{name: name + "({0})" for name in ("exp", "sin", "cos", "tan", "atan", "tanh", "abs", "floor", "month")},
        **{name: name + "({0}, {1})" for name in ("max", "min", "mod")},
        "log": "ln({0})",
        "sqrt": "√({0})",
        "greater": "[{0} > {1}]",
        "equals": "[{0} = {1}]",
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.used = dict.fromkeys(branches(program.results))
        self.steps = {node: step for node, step in program.steps.items() if node in self.used}
        self.elapsed = self._symbols("tsdτ", [place for place, each in enumerate(self.inputs) if each.kind == "date"])
        self.names = self._symbols("uvwξ", [node for node, step in self.steps.items() if step.kind == "centred"])
        self.names |= self._symbols("zgqζ", [node for node, step in self.steps.items() if step.kind == "score"])
        self.shared = self._symbols("mnpμ", [node for node in repeated(program.results) if self._is_worth_a_name(node)])
        self.names |= self.shared
        parts: set[str] = set()
        for node, step in self.steps.items():
            if step.kind == "part":
                parts.add(name := unused(one_line(step.of), parts))
                self.names[node] = f"f({self.words(name)})"
        if program.function == "solve":
            self.names[EITHER_SIGN] = self.either_sign

    def _is_worth_a_name(self, node: Expression) -> bool:
        """A part of the calendar, or a long branch that has no names in it."""
        inside = branches([node])
        return (node.op in ("month", "mod") or len(inside) > _LONG_BRANCH) and self.steps.keys().isdisjoint(inside)

    def _symbols(self, letters: str, keys: list[Any]) -> dict[Any, str]:
        """The first letter that no column goes by, numbered where there are several."""
        names = [one_line(each.name).lower() for each in (self.program.output, *self.inputs)]
        stems = {name.rstrip("0123456789₀₁₂₃₄₅₆₇₈₉_") for name in names}
        candidates = (letter + "′" * primes for primes in range(len(names) + 1) for letter in letters)
        letter = next(each for each in candidates if each not in stems)
        return {key: self.symbol(letter, number if len(keys) > 1 else 0) for number, key in enumerate(keys, 1)}

    def symbol(self, letter: str, number: int) -> str:
        return letter + (str(number).translate(_SUBSCRIPTS) if number else "")

    def words(self, text: str) -> str:
        return text

    def name(self, name: str) -> str:
        name = one_line(name)
        return self.words(name if _READS_AS_ONE_NAME.fullmatch(name) else f'"{name}"')

    def number(self, value: float) -> str:
        return digits(value)

    def operation(self, node: Expression) -> tuple[str, int]:
        if node.op != "power":
            return super().operation(node)
        base, exponent = (self.text(operand, ATOM) for operand in node.operands)
        return base + (exponent.translate(_SUPERSCRIPTS) if exponent.isdecimal() else f"^{exponent}"), POWER

    def encoded(self, place: int) -> str:
        feature = self.inputs[place]
        name = self.elapsed.get(place) or self.name(feature.name)
        return self.calls["log"].format(name) if feature.log else name

    def is_level(self, place: int, level: int) -> str:
        return f"[{self._is(self.inputs[place], self.inputs[place].levels[level])}]"

    def is_empty(self, place: int, fill: float) -> str:
        return f"[{self.name(self.inputs[place].name)}{self.words(' is empty')}]"

    def _is(self, feature: Feature, level: str) -> str:
        return f"{self.name(feature.name)} = {self.words(one_line(level))}"

    def statements(self) -> list[Line]:
        """The output, or the probability of each class. Of two, the positive one's says it all."""
        output, results = self.program.output, self.program.results
        lefts = [f"P({self._is(output, label)})" for label in output.levels]
        lefts = lefts or [self.name(output.name) + (self._in_units(output) if output.kind == "date" else "")]
        lines = [
            (left, [self.names[tree]] if tree in self.names else self.summands(tree))
            for left, tree in zip(lefts, results, strict=True)
        ]
        if self.program.threshold is None:
            return lines
        no, yes = map(one_line, output.levels)
        rule = f"{yes} from a probability of {digits(self.program.threshold)} up, and otherwise {no}"
        return [lines[1], (self.name(output.name), [self.words(rule)])]

    def definitions(self) -> list[Line]:
        """Each helper symbol, after the lines that use it."""
        kinds = ("score", "part", "centred")
        steps = sorted(self.steps, key=lambda node: kinds.index(self.steps[node].kind))
        lines = [(self.names[node], self.summands(node)) for node in (*steps, *reversed(self.shared))]
        fills = []
        for place, feature in enumerate(self.inputs):
            if input_at(place) in self.used and self.program.function == "predict":
                lines += [(left, [right]) for left, right in self._meanings(place, feature)]
                if feature.fill is not None and not feature.is_category:
                    fill = value_of(feature, shortest(feature.fill, _BESIDE_A_FILL * (feature.high - feature.low)))
                    fills.append(self.words(f"{fill} for {one_line(feature.name)}"))
        if fills:
            lines.append((self.words("an empty cell"), [fills[0], *(", " + each for each in fills[1:])]))
        if "month" in self.program.operations:
            lines.append((self.calls["month"].format("k"), [self.words("the month, 1 to 12, k days after 1970-01-01")]))
        return lines

    def _meanings(self, place: int, feature: Feature) -> list[tuple[str, str]]:
        name = self.name(feature.name)
        if feature.is_category:
            levels = list(map(one_line, feature.levels))
            meaning = "1 for that level and 0 otherwise"
            if call("equals", input_at(place), 0) not in self.used:
                meaning += f"; the reference level is {levels[0]}"
            if feature.other is not None:
                meaning += f"; a new level counts as {levels[feature.other]}"
            return [(f"[{self._is(feature, levels[1] if len(levels) == 2 else '…')}]", self.words(meaning))]
        return [(self.elapsed[place], name + self._in_units(feature))] if place in self.elapsed else []

    def _in_units(self, date: Feature) -> str:
        return self.words(f" in {date.unit} since {value_of(date, 0)}")
