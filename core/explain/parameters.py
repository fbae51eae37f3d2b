"""A named curve's or a formula's parameters, as its field reports them."""

import pandas as pd

from core.curves.formula import Derived, Formula, Parameter
from core.model.intervals import coefficient_table
from core.model.model import Model
from core.support.wording import figure


def has_parameters(model: Model) -> bool:
    """Whether its coefficients have names and meanings of their own."""
    return isinstance(model.curve, Formula)


def parameters_by_level(model: Model) -> pd.DataFrame | None:
    """Each estimate ± its standard error, a row for each level. None where there is only one curve."""
    curve = model.curve
    if not isinstance(curve, Formula) or not any(each.level for each in curve.parameters):
        return None
    figures: list[Parameter | Derived] = [*curve.parameters, *curve.derived]
    table = coefficient_table(model)
    errors = table.get("std_error", pd.Series(None, table.index, float))
    levels = dict.fromkeys(each.level for each in figures if each.level)
    cells: dict[str, dict[str, str]] = {}
    for each, estimate, error in zip(figures, table.coefficient, errors, strict=True):
        written = figure(estimate) + ("" if pd.isna(error) else f" ± {figure(error, 2)}")
        cells.setdefault(each.name, {}).update(dict.fromkeys([each.level] if each.level else levels, written))
    return pd.DataFrame(cells, index=list(levels))
