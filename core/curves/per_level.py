"""One formula with its own parameters for each level of a category."""

from collections.abc import Sequence

from msgspec.structs import replace

from core.curves.expression import Expression, call, input_at, parameter_at, total
from core.curves.formula import Derived, Formula


def per_level(curve: Formula, place: int, levels: Sequence[str]) -> Formula:
    """The category is input `place`. The parameters are one level's after another's."""

    def own(leaf: Expression, order: int) -> Expression:
        return parameter_at(order * curve.size + leaf.place) if leaf.op == "parameter" else leaf

    def by_level(leaf: Expression) -> Expression:
        if leaf.op != "parameter":
            return leaf
        return total(own(leaf, order) * call("equals", input_at(place), order) for order in range(len(levels)))

    derived: list[Derived] = []
    for order, level in enumerate(levels):
        alone = curve.with_leaves(lambda leaf, order=order: own(leaf, order))  # type: ignore[misc]
        derived += [replace(figure, level=level) for figure in alone.derived]
    parameters = tuple(replace(parameter, level=level) for level in levels for parameter in curve.parameters)
    return curve.with_leaves(by_level, parameters=parameters, derived=tuple(derived), conditions=())
