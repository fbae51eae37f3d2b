"""The fit beside other curves: a stiffer and a wilder one, or the runners-up."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from core import Fit, explain
from core.explain import SMALL_SAMPLE, Loss, Panels, Scored
from core.support.wording import figure
from dashboard import pictures
from dashboard.session.actions import act
from dashboard.session.current import literal, visit, working
from dashboard.widgets.chart import chart, in_rows
from dashboard.widgets.inputs import switch


def three_fits(fit: Fit) -> None:
    with working() as watch:
        found = explain.three_fits(fit.dataset, fit.settings, watch)
        rows = len(fit.dataset.training)
        if not found.overfits and rows > 2 * SMALL_SAMPLE and explain.has_one_curve(fit.dataset):
            offer = f"With {rows:,} rows nothing overfits. Show these three charts on {SMALL_SAMPLE} of them"
            if switch(offer, "small-sample"):
                found = explain.three_fits(explain.small_sample(fit.dataset), fit.settings, watch)
    show_panels(found, visit().view)
    if fit.settings.penalty != "none" and fit.settings.curve == "polynomial":
        st.caption("These three have no penalty, so that the degree alone makes the difference.")


def show_panels(found: Panels, view: Mapping[str, str]) -> None:
    for place, panel in in_rows(found.panels):
        with place:
            st.markdown(f"**{panel.title}** · {literal(panel.scored.label)}")
            st.caption(_errors(panel.scored, found.loss))
            chart(pictures.small_picture(panel.problem, view), f"{panel.title}: the data with this curve")
            if panel.remark:
                st.caption(panel.remark)


def runners_up(fit: Fit) -> None:
    with working() as watch:
        search, found = explain.find_runners_up(fit, watch)
    for number, (place, each) in enumerate(in_rows(found)):
        label, changes = each.scored.label, each.scored.candidate.changes
        with place:
            st.markdown(f"**{literal(label[0].upper() + label[1:])}**" + ("" if number else " · auto's choice"))
            st.caption(_errors(each.scored, search.loss))
            chart(pictures.small_picture(each.problem, visit().view), f"The data with {label}", key=f"runner-{number}")
            is_in_use = label == fit.problem.candidate.label
            st.button(
                "In use" if is_in_use else "Use this curve",
                key=f"use-runner-{number}",
                disabled=is_in_use,
                on_click=act(partial(visit().change, **changes)),
            )
    st.caption(
        "The best of each family that auto compares. Of those that do about equally well, it takes the simplest."
    )


def _errors(scored: Scored, loss: Loss) -> str:
    validation = figure(float(loss.readable(scored.validation_error))) if scored.is_scored else "none (too few rows)"
    return f"{loss.error_name}: training {figure(float(loss.readable(scored.train_error)))}, validation {validation}"
