"""A model as the trees that every export prints, with names for the branches that are worth one."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import numpy as np

from core.curves.basis import Basis
from core.curves.expression import ONE, ZERO, Expression, call, input_at, number, parameter_at, total
from core.curves.polynomial import Polynomial
from core.dataset.features import Feature
from core.errors import InputError
from core.export.polynomial import written
from core.export.rounding import READABLE, Precision, probes, shortened, shortest
from core.export.text import mention, training_range
from core.export.trees import (
    Rule,
    branches,
    combination,
    factored,
    folded,
    guarded,
    repeated,
    replaced,
    rewriting,
    rewritten,
    value_at,
)
from core.model import Model
from core.support.arrays import Floats

_FEW_TERMS = 8  # a sum of no more is not split by feature
_FEW_NODES = 12  # a curve of no more is written inside its link
_HIGHEST_Y = 30  # in standard deviations; under exp, an error grows with y
_LARGEST_SPREAD = 1e150  # its square must be a number


@dataclass(frozen=True)
class Step:
    """What a named branch is: a feature less its centre, a feature's part of a sum, or the curve before its link."""

    kind: Literal["centred", "part", "score"]
    of: str = ""


@dataclass(frozen=True, eq=False)
class Program:
    function: str  # predict or solve
    inputs: tuple[Feature, ...]
    output: Feature  # a category, where there are classes
    results: tuple[Expression, ...]  # the output in its encoded unit, or the probability of each class
    steps: dict[Expression, Step]
    remarks: tuple[str, ...]
    threshold: float | None = None  # of two classes, the probability from which the second is the answer

    @cached_property
    def operations(self) -> set[str]:
        return {node.op for node in branches(self.results)}

    def has(self, kind: str) -> bool:
        return any(feature.kind == kind for feature in self.inputs)

    def in_steps(self, rule: Rule = lambda node: node) -> tuple[list[Expression], dict[Expression, str]]:
        """The results under a rule, and a name for each step and each repeated branch, in the order of their use."""
        new = rewriting(self.results, rule)
        results = [new[tree] for tree in self.results]
        names = dict.fromkeys(repeated(results), "step")
        names |= {new[node]: f"{step.of} {step.kind}" for node, step in self.steps.items() if node in new}
        return results, {node: names[node] for node in branches(results) if node in names}

    def comment(self, arguments: list[str], more: list[str]) -> list[str]:
        """Lines that are safe in any language's comment."""
        lines = [f"Gives {mention(self.output.name)}, from a model fitted by Descent Lab.", ""]
        for place, feature in enumerate(self.inputs):
            lines.append((f"{arguments[place]}: " if arguments else "") + _explained(feature))
        return [*lines, "", *more, *self.remarks] if more or self.remarks else lines


def _explained(feature: Feature) -> str:
    if feature.is_category:
        text = f"{mention(feature.name)}, one of {', '.join(map(mention, feature.levels))}"
        return text + (
            "" if feature.other is None else f"; any other counts as {mention(feature.levels[feature.other])}"
        )
    text = f"{mention(feature.name)}, a {feature.kind}; the training range is {training_range(feature)}"
    return text + ("" if feature.fill is None else "; it may be empty")


def program_of(model: Model, precision: Precision) -> Program:
    """At READABLE precision it is for a person. Otherwise it is for a computer, and safe to run."""
    with refusing_overflow():
        writer = CurveWriter(model, precision)
        curves = [writer.curve(parameters) for parameters in np.atleast_2d(model.parameters)]
    classes, steps = model.loss.classes, writer.steps
    raw = [parameter_at(place) for place in range(len(curves))]
    if (results := writer.links(raw)) != raw:
        for curve, name in zip(curves, classes[1:] if len(curves) > 1 else [""], strict=True):
            if curve.operands and (classes or len(branches([curve])) > _FEW_NODES):
                steps[curve] = Step("score", name)
    if classes and precision is READABLE:
        results = _textbook_probabilities(len(curves))
    elif len(classes) == 2:
        results = [1 - results[0], results[0]]
    results = [replaced(tree, dict(zip(raw, curves, strict=True))) for tree in results]
    output = Feature(model.target, "category" if classes else "number", levels=classes, format=model.target_format)
    remarks = (model.shortfall,) if model.shortfall else ()
    threshold = getattr(model.loss, "threshold", None)
    return Program("predict", model.features, output, tuple(results), steps, remarks, threshold)


def _textbook_probabilities(outputs: int) -> list[Expression]:
    """With nothing in them against overflow."""
    if outputs == 1:
        return [1 / (1 + call("exp", sign)) for sign in (parameter_at(0), -parameter_at(0))]
    odds = [ONE, *(call("exp", parameter_at(place)) for place in range(outputs))]
    return [each / total(odds) for each in odds]


@contextmanager
def refusing_overflow() -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except ArithmeticError as error:
        raise InputError(
            "This model's numbers overflow in its own training range. Fit it again, in other units."
        ) from error


class CurveWriter:
    """Writes the curve of each of a model's outputs, with no more digits than it needs, and collects the steps."""

    def __init__(self, model: Model, precision: Precision) -> None:
        self.model, self.precision, self.steps = model, precision, dict[Expression, Step]()
        self.x = probes(model.features)
        self.spread = self._spread()
        self.tolerance = precision.tolerance * self.spread / 4  # between the probes an error may be larger

    def _spread(self) -> float:
        """The change in the curve that moves a prediction by about y's standard deviation."""
        model = self.model
        if model.loss.classes:
            return 1.0
        if not 0 <= model.y_spread < _LARGEST_SPREAD:
            raise OverflowError
        (link,) = model.loss.link_expressions([parameter_at(0)])
        if any(node.op == "exp" for node in link.walk()):
            return min(model.y_spread, 1.0) / _HIGHEST_Y
        # A spread that the curve and its errors cannot account for would round the curve away.
        errors = getattr(model.scores["train"], "rmse", np.inf)
        return float(np.fmin(model.y_spread, 2 * (np.fmax.reduce(np.abs(model.raw(self.x))) + errors)))

    def links(self, raw: list[Expression]) -> list[Expression]:
        """A number in a link is a factor of y, so its tolerance is a share."""

        def short(node: Expression) -> Expression:
            is_factor = node.op == "number" and not node.value.is_integer()
            return number(shortest(node.value, self.tolerance * abs(node.value))) if is_factor else node

        return [rewritten(tree, short) for tree in self.model.loss.link_expressions(raw)]

    def curve(self, parameters: Floats) -> Expression:
        model, curve, is_read = self.model, self.model.curve, self.precision is READABLE
        if isinstance(curve, Polynomial):
            form = written(model, curve, parameters, self.precision, self.spread)
            for place, feature in enumerate(model.features):
                if form.variable(place).operands:
                    self.steps[form.variable(place)] = Step("centred", feature.name)
            # Zeros that an L1 penalty made are a finding.
            return form.term_by_term(bool(model.lambda_ and model.settings.l1_share)) if is_read else form.horner()
        if isinstance(curve, Basis):
            return self._by_feature(curve, parameters)
        tree = rewritten(curve.expression(parameters), folded)
        return self._by_level(tree) if is_read else guarded(self.short(tree), model.features)

    def _by_level(self, tree: Expression) -> Expression:
        """A formula whose parameters differ by level reads best as a curve for each."""
        features = self.model.features
        categories = [place for place in tree.places("input") if features[place].is_category]
        if len(categories) != 1:
            return self.short(tree)
        category, summands = input_at(categories[0]), []
        for level, name in enumerate(features[category.place].levels):
            curve = self.short(rewritten(replaced(tree, {category: number(level)}), folded))
            self.steps[curve] = Step("part", name)
            summands.append(call("multiply", call("equals", category, level), curve))
        return total(summands)

    def short(self, tree: Expression, shares: int = 1) -> Expression:
        """With one of so many shares of the tolerance."""
        if not all(np.isfinite(node.value) for node in tree.walk()):
            raise OverflowError
        return shortened(tree, partial(value_at, x=self.x), self.tolerance / shares)

    def _by_feature(self, curve: Basis, parameters: Floats) -> Expression:
        summands = defaultdict(list)
        for value, term in zip(parameters.tolist(), curve.terms, strict=True):
            summands[term.part].append(value * term.expression)
        parts = {name: combination(total(each)) for name, each in summands.items()}
        constant = sum(terms.pop(ONE, 0.0) for terms in parts.values())
        trees = {name: self.short(factored(terms), len(parts)) for name, terms in parts.items()}
        trees = {name: tree for name, tree in trees.items() if tree != ZERO}
        first = self.short(number(constant), len(parts))
        # A database has too few columns for each part of each class.
        is_one_of_many = self.model.loss.outputs > 1 and self.precision is not READABLE
        if len(trees) < 2 or sum(map(len, parts.values())) <= _FEW_TERMS or is_one_of_many:
            return total([first, *trees.values()])
        for name, tree in trees.items():
            if tree.op == "add":
                self.steps[tree] = Step("part", name)
            for summand in tree.operands if tree.op == "add" else [tree]:
                if summand.op == "multiply" and len(summand.operands[-1].operands) > 3:  # a sum, its factor taken out
                    self.steps[summand.operands[-1]] = Step("part", name)
        return call("add", first, *trees.values())
