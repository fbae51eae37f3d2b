"""A tree as text. Signs and brackets are the same in every language; a subclass says how the rest is spelt."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from core.curves.expression import Expression, call, number
from core.export.program import Program

# How tightly a piece of text holds together.
SUM, PRODUCT, POWER, ATOM = range(4)


class Printer(ABC):
    plus, minus, times, over = " + ", " - ", " * ", " / "
    calls: ClassVar[Mapping[str, str]]  # each other operation, with {0}, {1}, … for its operands

    def __init__(self, program: Program) -> None:
        self.program, self.inputs = program, program.inputs
        self.names: dict[Expression, str] = {}  # the branches that are written elsewhere, and go by a name

    @abstractmethod
    def encoded(self, place: int) -> str:
        """An input as the model sees it, fit to be a factor."""

    def number(self, value: float) -> str:
        return repr(value + 0.0)  # always with a point or an exponent, so that no language takes it for an integer

    def bracketed(self, text: str) -> str:
        return f"({text})"

    def is_level(self, place: int, level: int) -> str:
        return self.calls["equals"].format(self.encoded(place), level)

    def is_empty(self, place: int, fill: float) -> str:
        return self.calls["equals"].format(self.encoded(place), self.number(fill))

    def operation(self, node: Expression) -> tuple[str, int]:
        """Any but a sum or a product, with how tightly it holds together."""
        if node.op == "divide":
            return self.text(node.operands[0], PRODUCT) + self.over + self.text(node.operands[1], POWER), PRODUCT
        return self.calls[node.op].format(*map(self.text, node.operands)), ATOM

    def text(self, node: Expression, tightness: int = SUM) -> str:
        """Its name, or else its definition, in brackets if that is looser than asked for."""
        if node in self.names:
            return self.names[node]
        text, holds = self._written(node)
        return self.bracketed(text) if holds < tightness else text

    def definition(self, node: Expression) -> str:
        return self._written(node)[0]

    def summands(self, node: Expression) -> list[str]:
        """The definition in pieces with their signs in front, ready to be joined or put on lines."""
        pieces: list[str] = []
        for operand in node.operands if node.op == "add" else [node]:
            size = None if operand in self.names and operand is not node else self._negated(operand)
            if size is None:
                text = self.definition(node) if operand is node else self.text(operand, PRODUCT if pieces else SUM)
                pieces.append(self.plus + text if pieces else text)
            else:
                pieces.append((self.minus if pieces else "-") + self.text(size, PRODUCT))
        return pieces

    def _negated(self, node: Expression) -> Expression | None:
        """−node, where the node is written with a minus in front."""
        if node.op == "number":
            return number(-node.value) if node.value < 0 else None
        if node.op == "negate":
            return node.operands[0]
        if node.op in ("multiply", "divide") and node.operands[0] not in self.names:
            first = self._negated(node.operands[0])
            return None if first is None else call(node.op, first, *node.operands[1:])
        return None

    def _written(self, node: Expression) -> tuple[str, int]:
        if node.op == "add" or self._negated(node) is not None:
            return "".join(self.summands(node)), SUM
        if node.op == "number":
            return self.number(node.value), ATOM
        if node.op == "input":
            return self.encoded(node.place), ATOM
        first, *others = node.operands
        if node.op == "multiply":
            return self.times.join([self.text(first, PRODUCT), *(self.text(each, POWER) for each in others)]), PRODUCT
        if node.op == "is_empty":
            return self.is_empty(first.place, others[0].value), ATOM
        if node.op == "equals" and first.op == "input" and self.inputs[first.place].is_category:
            return self.is_level(first.place, others[0].place), ATOM
        return self.operation(node)
