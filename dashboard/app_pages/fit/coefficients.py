"""The model in numbers."""

from typing import Any

import streamlit as st

from core import Fit, Model, explain
from core.explain import LEVEL
from core.support.wording import counted, figure
from dashboard.session.current import literal
from dashboard.widgets.results import show_numbers

_HEADINGS = {"std_error": "standard error", "low": f"{LEVEL:.0%} low", "high": f"{LEVEL:.0%} high", "p_value": "p"}
_MOST_RATIOS_IN_SIGHT = 6


def show(fit: Fit) -> None:
    model = fit.model
    assert model
    show_numbers(explain.coefficient_table(model).rename(columns=_HEADINGS), hide_index=True)
    if model.std_errors is None or not model.uncertainty:
        method = "Standard errors need an unpenalised fit at its optimum, with more rows than terms."
    else:
        method = f"Intervals: {model.uncertainty.method}."
    st.caption(literal(f"Coefficients are in your units, and rounded: to predict, copy the equation. {method}"))
    show_numbers(fit.score_table)
    validation = f"Validation is by {fit.search.description}, at the optimum."
    st.caption(literal(f"{validation} The model is fitted on {counted(model.rows, 'row')}."))


def parameters(model: Model) -> None:
    """They are what a named curve is fitted for, so they are always in sight."""
    by_level = explain.parameters_by_level(model)
    if by_level is not None:
        st.dataframe(by_level, height="content", placeholder="–")
        st.caption("Each estimate ± its standard error. Their intervals are under Coefficients and scores.")
        return
    table = explain.coefficient_table(model).drop(columns="p_value", errors="ignore")
    headings = _HEADINGS | {"term": "parameter", "coefficient": "estimate"}
    show_numbers(table.rename(columns=headings), 5, hide_index=True, height="content")


def ratios(fit: Fit) -> None:
    """Odds ratios and rate ratios are what such a model is read by, so they are always in sight."""
    if (table := explain.ratio_table(fit)) is not None:
        height: Any = "content" if len(table) <= _MOST_RATIOS_IN_SIGHT else 35 * _MOST_RATIOS_IN_SIGHT
        # As text, since a grid cannot show the ratios of classes that are all but separated.
        written = table.assign(**{name: table[name].map(figure) for name in table.select_dtypes("floating")})
        st.dataframe(written.rename(columns=_HEADINGS), hide_index=True, height=height)
        st.caption(literal(explain.ratio_words(fit)))
