"""What a function looks like in any language: arguments, a variable for each input and step, and a result."""

import json
import textwrap
from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from core.dataset.features import SECONDS_IN, Feature
from core.export.identifiers import Identifiers
from core.export.levels import NO_LEVEL, spellings
from core.export.printer import Printer
from core.export.program import Program
from core.export.text import origin_of
from core.export.trees import without_calendar

_WIDTH = 100
_PLAIN = {"number", "input", "add", "multiply", "negate", "divide"}
_SAME_EVERYWHERE = ("exp", "log", "sqrt", "sin", "cos", "tan", "atan", "tanh", "floor")


def library_calls(prefix: str, **others: str) -> dict[str, str]:
    """The operations of the C family, whose functions are those of C with a prefix."""
    return {
        **{name: f"{prefix}{name}({{0}})" for name in (*_SAME_EVERYWHERE, "abs")},
        **{name: f"{prefix}{name}({{0}}, {{1}})" for name in ("max", "min")},
        "power": prefix + "pow({0}, {1})",
        "greater": "({0} > {1} ? 1.0 : 0.0)",
        "equals": "({0} == {1} ? 1.0 : 0.0)",
        "if_zero": "({0} == 0 ? {1} : {2})",
        **others,
    }


class Function(Printer):
    declaration: str  # of a variable, with {type}, {name} and {value}
    level_of: str  # the call that gives a level's number, with {value}, {levels} and {other}
    spelling: str  # one of those levels, with {text} and {level}
    is_missing: ClassVar[Mapping[str, str]]  # for each kind of argument
    how_to_call = "Paste it into your program and call {call}. It needs no library."
    either = "{test} ? {yes} : {no}"

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.identifiers = Identifiers()
        self.arguments = [self.identifiers.new(each.name, f"x{place}") for place, each in enumerate(self.inputs, 1)]
        self.locals = list(map(self._local, self.arguments, self.inputs))
        self.classes = program.output.levels
        self.is_plain = program.operations <= _PLAIN and not any(feature.log for feature in self.inputs)
        self.results, steps = program.in_steps(without_calendar)
        self.names = {node: self.identifiers.new(name) for node, name in steps.items()}

    @abstractmethod
    def source(self) -> str: ...

    def usage(self) -> str:
        return self.how_to_call.format(call=f"{self.program.function}({', '.join(self.arguments)})")

    def string(self, text: str) -> str:
        """In ASCII, with no < that could end an HTML script."""
        return json.dumps(text).replace("<", r"\u003c")

    def origin(self, date: Feature) -> str:
        return f'"{origin_of(date).isoformat()}Z"'

    def encoded(self, place: int) -> str:
        return self.locals[place]

    def _local(self, argument: str, feature: Feature) -> str:
        suffix = {"category": "level", "date": feature.unit, "number": "log" if feature.log else ""}[feature.kind]
        suffix = suffix or ("" if feature.fill is None else "filled")
        return self.identifiers.new(f"{argument} {suffix}") if suffix else argument

    def comment(self, **notes: str) -> list[str]:
        """The opening comment, with the notes that apply to this model."""
        applies = {
            "date": self.program.has("date"),
            "unseen": any(each.is_category and each.other is None for each in self.inputs),
            "empty": any(each.fill is not None for each in self.inputs),
            "date_result": self.program.output.kind == "date",
            "classes": bool(self.classes),
        }
        lines = self.program.comment(self.arguments, [note for name, note in notes.items() if applies[name]])
        return [row for line in lines for row in _wrapped(line, "    ") or [""]]

    def readings(self) -> list[str]:
        """The statements that encode the arguments."""
        return [
            self.declaration.format(
                type="int" if feature.is_category else "double", name=name, value=self._read(argument, feature)
            )
            for argument, name, feature in zip(self.arguments, self.locals, self.inputs, strict=True)
            if name != argument
        ]

    def _read(self, argument: str, feature: Feature) -> str:
        if feature.is_category:
            levels = (
                self.spelling.format(text=self.string(each.text), level=each.level) for each in spellings(feature)
            )
            other = NO_LEVEL if feature.other is None else feature.other
            return self.level_of.format(value=argument, levels=", ".join(levels), other=other)
        value = self.calls["log"].format(argument) if feature.log else argument
        if feature.kind == "date":
            value = f"elapsed({argument}, {self.origin(feature)}, {SECONDS_IN[feature.unit]})"
        if feature.fill is None:
            return value
        missing = self.is_missing[feature.kind].format(argument)
        return self.either.format(test=missing, yes=self.number(feature.fill), no=value)

    def numbers(self) -> list[str]:
        """The variables that must be finite. A comparison would hide one that is not."""
        return [name for name, feature in zip(self.locals, self.inputs, strict=True) if not feature.is_category]

    def steps(self) -> list[str]:
        lines = []
        for node, name in self.names.items():
            opening, closing = self.declaration.format(type="double", name=name, value="\0").split("\0")
            lines += self._fitted(opening, self.summands(node), closing)
        return lines

    def result(self, opening: str, closing: str) -> list[str]:
        """The one result, between two pieces of code."""
        (tree,) = self.results
        return self._fitted(opening, [self.names[tree]] if tree in self.names else self.summands(tree), closing)

    def probabilities(self) -> list[tuple[str, str]]:
        return [(self.string(label), self.text(tree)) for label, tree in zip(self.classes, self.results, strict=True)]

    def best_class(self) -> list[str]:
        """C or Java that finds `best`, the place of the answer among `chances`."""
        if self.program.threshold is not None:
            return [f"int best = chances[1] >= {self.program.threshold} ? 1 : 0;"]
        loop = f"for (int place = 1; place < {len(self.classes)}; place++)"
        return ["int best = 0;", f"{loop} if (chances[place] > chances[best]) best = place;"]

    def _fitted(self, opening: str, summands: list[str], closing: str) -> list[str]:
        """On one line if it fits, and otherwise a summand to a line."""
        if len(line := opening + "".join(summands) + closing) <= _WIDTH:
            return [line]
        rows = [row for summand in summands for row in _wrapped(summand.strip(), "  ")]
        bracketed = opening.endswith("(")
        return [opening + "(" * (not bracketed), *indented(rows), ")" * (not bracketed) + closing]


def indented(lines: list[str], by: str = "    ") -> list[str]:
    return [(by + line).rstrip() for line in lines]


def braced(head: str, body: list[str], comment: list[str] | None = None) -> str:
    opening = ["/*", *indented(comment, " * "), " */"] if comment else []
    return "\n".join([*opening, head + " {", *indented(body), "}"])


def _wrapped(line: str, indent: str) -> list[str]:
    return textwrap.wrap(line, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
