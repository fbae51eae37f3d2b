"""A curve on fewer features, so that a model asks only for those that it uses."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from core.curves.basis import Basis
from core.curves.expression import Expression, input_at, substituted
from core.curves.formula import Formula
from core.curves.polynomial import Polynomial

AnyCurve = Polynomial | Basis | Formula


def inputs_of(curve: AnyCurve) -> set[int]:
    if isinstance(curve, Polynomial):
        return set(np.flatnonzero(curve.terms.table.any(axis=0)).tolist())
    trees = [term.expression for term in curve.terms] if isinstance(curve, Basis) else [curve.tree]
    return set().union(*(tree.places("input") for tree in trees))


def narrowed(curve: AnyCurve, kept: Sequence[int]) -> AnyCurve:
    """The same curve, where its inputs are only the features at `kept`."""
    if isinstance(curve, Polynomial):
        return replace(
            curve,
            powers=tuple(tuple(term[place] for place in kept) for term in curve.powers),
            **{
                name: tuple(getattr(curve, name)[place] for place in kept)
                for name in ("categorical", "centres", "scales")
            },
        )

    def moved(leaf: Expression) -> Expression:
        return input_at(kept.index(leaf.place)) if leaf.op == "input" else leaf

    if isinstance(curve, Formula):
        return curve.with_leaves(moved)
    return replace(
        curve, terms=tuple(replace(term, expression=substituted(term.expression, moved)) for term in curve.terms)
    )
