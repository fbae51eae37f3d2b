"""The equation as a person reads it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from core.dataset.features import Feature
from core.export.description import Summand, Syntax
from core.export.polynomial import READABLE, Monomial, Variable, polynomial
from core.export.text import digits, one_line, value_of
from core.model import Model

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# A letter first, then nothing that reads as arithmetic, except in a unit at the end: speed (km/h).
_READS_AS_ONE_NAME = re.compile(r"""[^\W\d][^-+−*/·^=\[\]()"⁰¹²³⁴⁵⁶⁷⁸⁹]*(\([^()"]*\))?""")


@dataclass(frozen=True)
class Equation:
    text: str
    where: tuple[str, ...]  # what the helper symbols stand for
    centred: bool


def equation(model: Model) -> Equation:
    curve = polynomial(model, READABLE)
    notation = Notation(curve.variables, model.target)
    summands, where = notation.spell_out(model, curve.monomials)
    return Equation(
        f"{notation.name(model.target)} = {notation.sum(summands)}",
        tuple(f"{symbol} = {meaning}" for symbol, meaning in where),
        any(curve.variables[place].is_moved for place in _places_used(_shown(model, curve.monomials))),
    )


class Notation(Syntax):
    """Mathematics in plain text. LaTeX changes only how the pieces are spelt."""

    minus, times = " − ", "·"

    def __init__(self, variables: tuple[Variable, ...], output: str) -> None:
        self.variables = variables
        self.names = {one_line(name).lower() for name in (output, *(each.feature.name for each in variables))}
        dates = [place for place, each in enumerate(variables) if each.feature.kind == "date"]
        self.elapsed = self._symbols("tsdτ", dates)
        self.centred = self._symbols("uvwξ", [place for place, each in enumerate(variables) if each.is_moved])

    def _symbols(self, letters: str, places: list[int]) -> dict[int, str]:
        """The first letter that no column goes by, numbered where there are several."""
        candidates = (letter + "′" * primes for primes in range(len(self.names) + 1) for letter in letters)
        stems = {name.rstrip("0123456789₀₁₂₃₄₅₆₇₈₉_") for name in self.names}
        letter = next(each for each in candidates if each not in stems)
        return {place: self.symbol(letter, number * (len(places) > 1)) for number, place in enumerate(places, 1)}

    def symbol(self, letter: str, number: int) -> str:
        return letter + (str(number).translate(_SUBSCRIPTS) if number else "")

    def words(self, text: str) -> str:
        return text

    def name(self, name: str) -> str:
        name = one_line(name)
        return self.words(name if _READS_AS_ONE_NAME.fullmatch(name) else f'"{name}"')

    def number(self, value: float) -> str:
        return digits(value)

    def power(self, base: str, power: int) -> str:
        return base + str(power).translate(_SUPERSCRIPTS) if power > 1 else base

    def root(self, text: str) -> str:
        return f"√({text})"

    def encoded(self, place: int) -> str:
        return self.elapsed.get(place) or self.name(self.variables[place].feature.name)

    def variable(self, place: int) -> str:
        return self.centred.get(place) or self.encoded(place)

    def indicator(self, place: int, level: int) -> str:
        feature = self.variables[place].feature
        return f"[{self.name(feature.name)} = {self.words(one_line(feature.levels[level]))}]"

    def spell_out(self, model: Model, monomials: tuple[Monomial, ...]) -> tuple[list[Summand], list[tuple[str, str]]]:
        """The right-hand side term by term, and each helper symbol in it with its meaning."""
        shown = _shown(model, monomials)
        where = [line for place in _places_used(shown) for line in self.definitions(place)]
        if model.settings.l1_share and not model.scaling.centres.any() and self.centred:
            # The penalty acted on the raw powers, so its zeros cannot be seen in the centred form.
            removed = [each for each, weight in zip(monomials[1:], model.weights[1:], strict=True) if not weight]
            raw = (self.times.join(self._factors(each, self.encoded)) for each in removed)
            where += [(self.words("the coefficient of ") + term, "0") for term in raw]
        return [self._summand(monomial) for monomial in shown], where

    def definitions(self, place: int) -> list[tuple[str, str]]:
        variable = self.variables[place]
        feature = variable.feature
        if feature.is_category:
            meaning = f"1 for that level and 0 otherwise; the reference level is {one_line(feature.levels[0])}"
            level = self.words(one_line(feature.levels[1]) if len(feature.levels) == 2 else "…")
            return [(f"[{self.name(feature.name)} = {level}]", self.words(meaning))]
        lines = [(self.centred[place], self.moved(self.encoded(place), variable))] if variable.is_moved else []
        if place in self.elapsed:
            lines.append((self.elapsed[place], self.name(feature.name) + self.in_units(feature)))
        return lines

    def in_units(self, date: Feature) -> str:
        return self.words(f" in {date.unit} since {value_of(date, 0)}")

    def _summand(self, monomial: Monomial) -> Summand:
        factors = self._factors(monomial, self.variable)
        if monomial.coefficient == 1 and factors:
            return False, self.times.join(factors)
        return self.product(monomial.coefficient, *factors)

    def _factors(self, monomial: Monomial, base: Callable[[int], str]) -> list[str]:
        return [
            self.indicator(place, power)
            if self.variables[place].feature.is_category
            else self.power(base(place), power)
            for place, power in monomial.factors
        ]


def _shown(model: Model, monomials: tuple[Monomial, ...]) -> list[Monomial]:
    """Zeros are left out, except where an L1 penalty made them: those are a finding."""
    keeps_zeros = bool(model.lambda_ and model.settings.l1_share)
    return [monomial for monomial in monomials if monomial.coefficient or (keeps_zeros and monomial.factors)]


def _places_used(monomials: list[Monomial]) -> list[int]:
    return sorted({place for monomial in monomials for place, _ in monomial.factors})
