"""Rewrites of an expression tree that keep its value: shorter for a reader, or safer for a program."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from core.curves.expression import ONE, Expression, call, evaluate, input_at, number, product, substituted, total
from core.dataset.features import Feature

_LARGEST_EXPONENT = 700  # exp overflows at 710, which Python, PostgreSQL and spreadsheets treat as an error
_STEEP = 40  # a higher power, as in a sigmoid that is all but a step, can overflow at an ordinary x
_WORTH_FACTORING = 4  # terms
Rule = Callable[[Expression], Expression]
Combination = dict[Expression, float]  # a coefficient for each term; the constant's term is ONE


def branches(trees: Iterable[Expression]) -> list[Expression]:
    """Each node once, after its operands."""
    seen: dict[Expression, None] = {}

    def visit(node: Expression) -> None:
        if node not in seen:
            for operand in node.operands:
                visit(operand)
            seen[node] = None

    for tree in trees:
        visit(tree)
    return list(seen)


def repeated(trees: Sequence[Expression]) -> list[Expression]:
    """The branches of more than one operation that are used more than once."""
    uses = Counter(operand for node in branches(trees) for operand in node.operands)
    return [node for node, count in uses.items() if count > 1 and any(each.operands for each in node.operands)]


def rewriting(trees: Iterable[Expression], rule: Rule) -> dict[Expression, Expression]:
    """What each node becomes when the rule is applied from the leaves up."""
    new: dict[Expression, Expression] = {}
    for node in branches(trees):
        new[node] = rule(call(node.op, *map(new.__getitem__, node.operands)) if node.operands else node)
    return new


def rewritten(tree: Expression, rule: Rule) -> Expression:
    return rewriting([tree], rule)[tree]


def replaced(tree: Expression, leaves: dict[Expression, Expression]) -> Expression:
    return substituted(tree, lambda leaf: leaves.get(leaf, leaf))


def value_at(tree: Expression, x: object = ()) -> np.ndarray:
    return next(evaluate([tree], x))


def folded(node: Expression) -> Expression:
    """A rule: arithmetic on numbers alone is done now."""
    numbers = [each for each in node.operands if each.op == "number"]
    others = [each for each in node.operands if each.op != "number"]
    if numbers and not others:
        return number(float(value_at(node)))
    if node.op == "multiply":
        return product([float(np.prod([each.value for each in numbers])), *others])
    return total(node.operands) if node.op == "add" else node


def combination(node: Expression) -> Combination:
    """Brackets multiplied out and like terms collected, which names each knot of a spline once."""
    terms: Combination = defaultdict(float)
    if node.op == "number":
        return {ONE: node.value}
    if node.op == "add":
        for operand in node.operands:
            for term, coefficient in combination(operand).items():
                terms[term] += coefficient
        return terms
    if node.op == "negate":
        factors = [{ONE: -1.0}, combination(node.operands[0])]
    elif node.op == "divide" and node.operands[1].op == "number":
        factors = [{ONE: 1 / node.operands[1].value}, combination(node.operands[0])]
    elif node.op == "multiply":
        factors = [combination(operand) for operand in node.operands]
    else:
        return {node: 1.0}
    if sum(list(factor) != [ONE] for factor in factors) > 1:
        factors = [_bracketed(factor) for factor in factors]
    terms[ONE] = 1.0
    for factor in factors:
        earlier, terms = terms, defaultdict(float)
        for left, left_coefficient in earlier.items():
            for right, right_coefficient in factor.items():
                terms[left * right] += left_coefficient * right_coefficient
    return terms


def _bracketed(factor: Combination) -> Combination:
    """In a product, x − centre stays whole: multiplied out, it would cancel."""
    leading = next((coefficient for term, coefficient in factor.items() if term != ONE), 0.0)
    if ONE not in factor or not leading:
        return factor
    return {summed({term: coefficient / leading for term, coefficient in factor.items()}): leading}


def summed(terms: Combination) -> Expression:
    return total(coefficient * term for term, coefficient in terms.items())


def factored(terms: Combination) -> Expression:
    """The sum, with a last factor that several terms share, such as a level, taken out of them."""
    sharing = defaultdict(list)
    for term in terms:
        sharing[term.operands[-1] if term.op == "multiply" else ONE].append(term)
    summands = []
    for factor, group in sharing.items():
        if factor == ONE or len(group) < _WORTH_FACTORING:
            summands += [terms[term] * term for term in group]
        else:
            rest = total(terms[term] * product(term.operands[:-1]) for term in group)
            summands.append(factor * summed(combination(rest)))
    return total(summands)


def guarded(tree: Expression, features: Sequence[Feature]) -> Expression:
    """Without the infinities that NumPy passes through and other languages stop at, as at a dose of zero."""
    categories = [place for place, feature in enumerate(features) if feature.is_category]
    levels = np.arange(len(features[categories[0]].levels) if categories else 1, dtype=np.float64)
    at_zero = [levels if feature.is_category else 0 * levels for feature in features]

    def capped(node: Expression) -> Expression:
        if node.op == "exp":
            return call("exp", call("min", node.operands[0], _LARGEST_EXPONENT))
        exponent = node.operands[1].value if node.op == "power" and node.operands[1].op == "number" else 0.0
        if exponent > _STEEP or (exponent < -_STEEP and exponent % 1):  # a whole one may have a negative base
            bound = float(np.exp(_LARGEST_EXPONENT / exponent))
            return call("power", call("min" if exponent > 0 else "max", node.operands[0], bound), exponent)
        return node

    def safe(node: Expression) -> Expression:
        if not node.operands:
            return node
        operands = [safe(operand) for operand in node.operands]
        if node.op == "divide":
            operands[1] = rewritten(operands[1], capped)
        limits, *inner = evaluate([node, *node.operands], at_zero)
        places = node.places("input") - set(categories[:1])
        if len(places) != 1 or not np.isfinite(limits).all() or all(np.isfinite(each).all() for each in inner):
            return call(node.op, *operands)
        by_level = (limit * call("equals", input_at(categories[0]), level) for level, limit in enumerate(limits))
        limit = total(by_level) if np.ptp(limits) else number(limits[0])
        return call("if_zero", input_at(places.pop()), limit, call(node.op, *operands))

    return safe(tree)


def without_calendar(node: Expression) -> Expression:
    """A rule: `mod` and `month` from `floor`, which every language has and means the same by."""

    def mod(a: Expression, b: float | Expression) -> Expression:
        return call("add", a, -(b * call("floor", a / b)))

    if node.op == "mod":
        return mod(*node.operands)
    if node.op != "month":
        return node
    # Neri and Schneider (2022), "Euclidean affine functions and their application to calendar algorithms".
    day_of_century = call("floor", mod(4 * call("floor", node.operands[0]) + 2_877_875, 146_097) / 4)
    days_since_march = call("floor", mod(4 * day_of_century + 3, 1_461) / 4)
    return mod(call("floor", (5 * days_since_march + 2) / 153) + 2, 12) + 1
