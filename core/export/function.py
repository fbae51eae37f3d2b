"""What a function looks like in any language: arguments, a variable for each, and one sum."""

import json
import textwrap
from abc import abstractmethod

from core.dataset.features import Feature
from core.export.description import Description, Syntax
from core.export.identifiers import Identifiers

_WIDTH = 100


class Function(Syntax):
    declaration: str  # of a local variable, with {type}, {name} and {value}
    square_root: str

    def __init__(self, description: Description) -> None:
        self.description = description
        self.features = [variable.feature for variable in description.inputs]
        names = Identifiers()
        self.arguments = [names.new(feature.name, f"x{place}") for place, feature in enumerate(self.features, 1)]
        self.locals = list(self.arguments)
        for place, variable in enumerate(description.inputs):
            suffix = {"category": "level", "date": variable.feature.unit, "number": ""}[variable.feature.kind]
            if suffix := "centred" if variable.is_moved else suffix:
                self.locals[place] = names.new(f"{self.arguments[place]} {suffix}")
        self.used: set[int] = set()
        self.takes_root = False
        self.summands = description.arithmetic(self)

    @abstractmethod
    def source(self) -> str: ...

    @abstractmethod
    def level_of(self, argument: str, feature: Feature) -> str:
        """The call that gives a level's number."""

    @abstractmethod
    def elapsed(self, argument: str, date: Feature) -> str:
        """The call that gives the time since the origin, in the feature's unit."""

    def variable(self, place: int) -> str:
        self.used.add(place)
        return self.locals[place]

    def indicator(self, place: int, level: int) -> str:
        return f"({self.locals[place]} == {level} ? 1 : 0)"

    def root(self, text: str) -> str:
        self.takes_root = True
        return f"{self.square_root}({text})"

    def comment(self, *, date: str, category: str, date_result: str) -> list[str]:
        """The opening comment, with the notes that apply to this model."""
        description = self.description
        notes = {date: description.has("date"), category: description.has("category")}
        notes[date_result] = description.output.kind == "date"
        lines = description.comment(self.arguments, [note for note, applies in notes.items() if applies])
        return [row for line in lines for row in _wrapped(line, "    ") or [""]]

    def declarations(self) -> list[str]:
        lines = []
        for argument, name, variable in zip(self.arguments, self.locals, self.description.inputs, strict=True):
            feature = variable.feature
            if feature.is_category:
                lines.append(self.declaration.format(type="int", name=name, value=self.level_of(argument, feature)))
            elif name != argument:
                x = self.elapsed(argument, feature) if feature.kind == "date" else argument
                lines.append(self.declaration.format(type="double", name=name, value=self.moved(x, variable)))
        return lines

    def statement(self, opening: str, closing: str) -> list[str]:
        """The sum between two pieces of code: on one line if it fits, and otherwise a summand to a line."""
        if len(line := opening + self.sum(self.summands) + closing) <= _WIDTH:
            return [line]
        rows = [row for summand in self.signed(self.summands) for row in _wrapped(summand.strip(), "  ")]
        bracketed = opening.endswith("(")
        return [opening + "(" * (not bracketed), *indented(rows), ")" * (not bracketed) + closing]


def indented(lines: list[str], by: str = "    ") -> list[str]:
    return [(by + line).rstrip() for line in lines]


def block_comment(lines: list[str]) -> list[str]:
    return ["/*", *indented(lines, " * "), " */"]


def string_list(levels: tuple[str, ...]) -> str:
    """ASCII string literals for JavaScript and Java, with no < that could end an HTML script."""
    return ", ".join(json.dumps(level).replace("<", r"\u003c") for level in levels)


def _wrapped(line: str, indent: str) -> list[str]:
    return textwrap.wrap(line, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
