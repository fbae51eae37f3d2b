"""The one description that every formula and function is rendered from: its inputs, and its arithmetic."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from core.dataset.features import Feature
from core.export.polynomial import Monomial, Precision, Variable, polynomial
from core.export.text import mention, training_range
from core.model import Model

Summand = tuple[bool, str]  # whether it is subtracted, and its text


class Syntax(ABC):
    """How one language spells the pieces of arithmetic."""

    plus, minus, times, over = " + ", " - ", " * ", " / "

    @abstractmethod
    def variable(self, place: int) -> str:
        """The centred and scaled input, fit to be a factor."""

    @abstractmethod
    def indicator(self, place: int, level: int) -> str:
        """1 where the input has this level and 0 elsewhere, fit to be a factor."""

    @abstractmethod
    def root(self, text: str) -> str: ...

    def number(self, value: float) -> str:
        return repr(value + 0.0)  # always with a point or an exponent, so that no language takes it for an integer

    def ratio(self, above: str, below: str) -> str:
        return f"{above}{self.over}({below})"

    def either_sign(self, place: int) -> str:
        """−1 for the first level of an input, and 1 for the second."""
        return f"({self.indicator(place, 1)}{self.minus}{self.indicator(place, 0)})"

    def product(self, coefficient: float, *factors: str) -> Summand:
        return coefficient < 0, self.times.join([self.number(abs(coefficient)), *factors])

    def signed(self, summands: Iterable[Summand]) -> list[str]:
        """The summands with their signs in front, ready to be joined or put on lines."""
        return [
            ((self.minus if negative else self.plus) if place else "-" * negative) + text
            for place, (negative, text) in enumerate(summands)
        ] or [self.number(0.0)]

    def sum(self, summands: Iterable[Summand]) -> str:
        return "".join(self.signed(summands))

    def moved(self, x: str, variable: Variable) -> str:
        """(x − centre) / scale, without the parts that do nothing and without outer brackets."""
        if variable.centre:
            x = self.sum([(False, x), self.product(-variable.centre)])
        if variable.scale == 1:
            return x
        return self.group(x, bool(variable.centre)) + self.over + self.number(variable.scale)

    @staticmethod
    def group(text: str, needed: bool) -> str:
        return f"({text})" if needed else text


@dataclass(frozen=True)
class Description:
    name: str  # of the function
    inputs: tuple[Variable, ...]
    output: Feature
    arithmetic: Callable[[Syntax], list[Summand]]  # gives the output in its encoded unit
    shortfall: str
    remarks: tuple[str, ...] = ()

    def has(self, kind: str) -> bool:
        return any(variable.feature.kind == kind for variable in self.inputs)

    def comment(self, arguments: Sequence[str] = (), more: Sequence[str] = ()) -> list[str]:
        """Lines that are safe in any language's comment."""
        lines = [f"Gives {mention(self.output.name)}, from a model fitted by Descent Lab.", ""]
        for place, variable in enumerate(self.inputs):
            lines.append((f"{arguments[place]}: " if arguments else "") + _explained(variable.feature))
        closing = [line for line in (*self.remarks, *more, self.shortfall) if line]
        return [*lines, "", *closing] if closing else lines


def describe(model: Model, precision: Precision) -> Description:
    curve = polynomial(model, precision)
    monomials = [monomial for monomial in curve.monomials if monomial.coefficient]
    arithmetic = partial(_horner, monomials, model.terms.categorical)
    return Description("predict", curve.variables, Feature(model.target, "number"), arithmetic, model.shortfall)


def _explained(feature: Feature) -> str:
    if feature.is_category:
        return f"{mention(feature.name)}, one of {', '.join(map(mention, feature.levels))}"
    return f"{mention(feature.name)}, a {feature.kind}; the training range is {training_range(feature)}"


def _horner(monomials: Sequence[Monomial], categorical: Sequence[bool], syntax: Syntax) -> list[Summand]:
    """Horner's rule in several variables: (a·x + b)·x + c.

    It needs no power function, and names x least often, which counts where x is a long expression. The brackets open
    on the left because SQLite's parser overflows at degree 20 when they open on the right.
    """
    quotients: dict[tuple[int, int], list[Monomial]] = {}
    constants = []
    for monomial in monomials:
        if not monomial.factors:
            constants.append(syntax.product(monomial.coefficient))
            continue
        # A level is taken out first, so that it multiplies its whole curve once.
        (place, power), *rest = sorted(monomial.factors, key=lambda factor: not categorical[factor[0]])
        level = power if categorical[place] else 0
        if not level and power > 1:
            rest.insert(0, (place, power - 1))
        quotients.setdefault((place, level), []).append(Monomial(monomial.coefficient, tuple(rest)))

    summands = []
    for (place, level), quotient in sorted(quotients.items(), key=lambda item: item[0]):
        inner = _horner(quotient, categorical, syntax)
        negative, text = inner[0] if len(inner) == 1 else (False, f"({syntax.sum(inner)})")
        factor = syntax.indicator(place, level) if level else syntax.variable(place)
        summands.append((negative, text + syntax.times + factor))
    return summands + constants
