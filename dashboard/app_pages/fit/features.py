"""A model of several features: which matter, what each does, and how to do with fewer."""

from functools import partial
from typing import Any

import streamlit as st

from core import Fit, explain
from core.explain import Effects, Verdict
from core.settings import AUTO
from dashboard import pictures
from dashboard.charts.effects import effect_chart, importance_chart, product_chart
from dashboard.session.actions import act
from dashboard.session.current import literal, visit, working
from dashboard.widgets.chart import chart, in_rows
from dashboard.widgets.inputs import switch

_SHOWN_AT_FIRST = {"features": 9, "products": 3}
_MOST_SHOWN = 60


def offer_other_columns(fit: Fit, verdict: Verdict) -> None:
    """One click from one column to all of them, and back."""
    if fit.settings.formula or (verdict.remedy and "features" in verdict.remedy.changes):
        return
    style: dict[str, Any] = {"type": "tertiary", "icon": ":material/view_column:"}
    if len(fit.dataset.features) > 1 and not explain.has_one_curve(fit.dataset):
        st.button("Use only the best column", on_click=act(partial(_use_best_column, fit)), **style)
    elif not set(every := explain.usable_columns(fit.dataset)) <= set(fit.settings.features):
        use_all = partial(visit().change, features=every, curve=AUTO)
        st.button(f"Use all {len(every):,} columns", on_click=act(use_all), **style)


def _use_best_column(fit: Fit) -> None:
    visit().change(features=[explain.best_column(fit, fit.watch.afresh())], curve=AUTO)


def show(fit: Fit) -> None:
    with working() as watch:
        ranked, simpler = explain.importances(fit, watch), explain.simpler(fit, watch)
    left, right = st.columns(2)
    with left:
        chart(importance_chart(ranked), "What validation loses without each feature")
        st.caption("What validation loses without each. Two features that can stand in for each other both rank low.")
    with right:
        if not fit.problem.loss.classes:
            chart(pictures.predicted_picture(fit), "Predicted against actual values")
    for place, option in in_rows(simpler):
        with place, st.container(gap="xsmall"):
            change = act(partial(visit().change, **option.changes))
            st.button(f"Simpler: {literal(option.label[0].lower() + option.label[1:])}", on_click=change)
            st.caption(literal((f"Without {', '.join(option.dropped)}. " if option.dropped else "") + option.cost))
    _effects(Effects(fit), ranked.names)


def _effects(effects: Effects, strongest: tuple[str, ...]) -> None:
    rank = {name: place for place, name in enumerate(strongest)}
    names = sorted(effects.names, key=lambda name: rank.get(name, 0))
    if names:
        st.markdown("**Each feature's effect**, with the others at their median or commonest level")
        shown = [effects.effect(name) for name in _some(names, "features")]
        for place, effect in in_rows(shown):
            with place:
                chart(effect_chart(effect, shown), f"The effect of {effect.axis.name}")
    if effects.products:
        st.markdown("**Products:** where one feature's effect depends on another")
        for place, product in in_rows(_some(list(effects.products), "products")):
            with place:
                chart(product_chart(effects.picture(product)), f"The product {product}")


def _some(names: list[str], kind: str) -> list[str]:
    few, many = _SHOWN_AT_FIRST[kind], min(len(names), _MOST_SHOWN)
    if many > few and switch(f"Draw {many} {kind} here, and not only {few}", f"all-{kind}"):
        return names[:many]
    return names[:few]
