"""The `parameters` setting: `a ~ 2` starts a parameter, `0 < b < 5` bounds one, and `c = 0` fixes one."""

import math
import re

from msgspec.structs import replace

from core.curves.expression import Expression, number, parameter_at
from core.curves.formula import Derived, Formula, Parameter
from core.curves.tokens import NAME, NUMBER
from core.errors import InputError

_SIGNED = rf"[-+]?{NUMBER}"
_CLAUSE = re.compile(
    rf"(?:(?P<left>{_SIGNED})(?P<before>[<>])=?)?(?P<name>{NAME})(?:(?P<after>[<>~=])=?(?P<right>{_SIGNED}))?"
)
_PLAIN_SIGNS = str.maketrans("≤≥≈−", "<>~-", " \t\r")
_MEANING_BEFORE = {"<": "low", ">": "high"}
_MEANING_AFTER = {"<": "high", ">": "low", "~": "start", "=": "fixed"}


def constrained(curve: Formula, text: str) -> Formula:
    """A fixed parameter becomes a number in the tree, and is listed among the derived figures."""
    wishes = _wishes(text, [parameter.name for parameter in curve.parameters])
    if not wishes:
        return curve
    free: list[Parameter] = []
    fixed: list[Derived] = []
    leaves: list[Expression] = []
    for parameter in curve.parameters:
        wish = wishes.get(parameter.name, {})
        if "fixed" in wish:
            leaves.append(number(wish["fixed"]))
            fixed.append(Derived(f"{parameter.name} (fixed)", leaves[-1]))
        else:
            leaves.append(parameter_at(len(free)))
            free.append(_checked(replace(parameter, **wish)))
    if not free:
        raise InputError(
            "Every parameter is fixed, so there is nothing to fit. To give a start, write ~ in place of =."
        )
    # The user's values already say which way round the curve is written.
    curve = curve.with_leaves(lambda leaf: leaves[leaf.place] if leaf.op == "parameter" else leaf, conditions=())
    return replace(curve, parameters=tuple(free), derived=(*fixed, *curve.derived))


def _wishes(text: str, names: list[str]) -> dict[str, dict[str, float]]:
    wishes: dict[str, dict[str, float]] = {}
    for clause in filter(str.strip, re.split(r"[,;\n]", text)):
        match = _CLAUSE.fullmatch(clause.translate(_PLAIN_SIGNS))
        values = [float(value) for value in match.group("left", "right") if value] if match else []
        if not match or not values or not all(map(math.isfinite, values)):
            raise InputError(
                f"{clause.strip()[:60]!r} is no start, bound or fixed value. "
                "Write them as in a ~ 2, 0 < b < 5, c = 0, with commas between them and decimals with a point."
            )
        wish = wishes.setdefault(_parameter_named(match["name"], names), {})
        if match["left"]:
            wish[_MEANING_BEFORE[match["before"]]] = values[0]
        if match["right"]:
            wish[_MEANING_AFTER[match["after"]]] = values[-1]
    return wishes


def _parameter_named(word: str, names: list[str]) -> str:
    matches = [word] if word in names else [name for name in names if name.lower() == word.lower()]
    if len(matches) != 1:
        raise InputError(f"This curve has no parameter {word!r}. Its parameters are {', '.join(names)}.")
    return matches[0]


def _checked(parameter: Parameter) -> Parameter:
    low = -math.inf if parameter.low is None else parameter.low
    high = math.inf if parameter.high is None else parameter.high
    if low >= high:
        raise InputError(f"No value of {parameter.name} is above {low:g} and below {high:g}. Change its bounds.")
    if parameter.start is not None and not low <= parameter.start <= high:
        raise InputError(f"{parameter.name} starts at {parameter.start:g}, outside its bounds. Change one of them.")
    return parameter
