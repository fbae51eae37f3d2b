"""A classifier on the Fit page: its picture, and how it does on rows that it has not seen."""

import streamlit as st

from core import Fit, explain
from core.explain import PROBABILITY, ClassView
from core.settings import SPECS
from dashboard import pictures
from dashboard.charts.class_scores import held_out_charts
from dashboard.session.current import literal, visit
from dashboard.widgets.chart import chart
from dashboard.widgets.inputs import bound, choice, switch

_MEANINGS = {
    "Accuracy": "The share of rows that get their own class.",
    "Baseline accuracy": "The accuracy of ignoring the features and always guessing the commonest class.",
    "Precision": "Of the rows that are given a class, the share that have it.",
    "Recall": "Of the rows that have a class, the share that are given it.",
    "F1": "The harmonic mean of precision and recall.",
    "Log loss": "The mean of −log of the probability given to a row's own class. Lower is better.",
    "AUC": "The chance that a row of a class gets a higher probability of it than another row. Guessing scores 0.5.",
}
_HOW_TO_READ = {
    "Confusion matrix": "The diagonal is right, and every other cell is one kind of mistake.",
    "ROC curve": "What each threshold finds, against its false alarms. The dotted line is guessing.",
    "Precision and recall": "Where a class is rare, this shows the price of finding more of it.",
    "Calibration": "On the dotted line, of the rows that are given 70%, 70% come true.",
}


def data_chart(fit: Fit) -> None:
    view, picture = pictures.classes_seen(fit.problem, visit().view), st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        axis_pickers(view)
        has_band = view.up is None and len(view.classes) == 2 and not view.features[0].is_category
        with_band = has_band and switch("Band round the curve", "bands")
    with picture:
        description = "The rows with the probability curve" if view.up is None else "The rows and the decision boundary"
        chart(pictures.data_picture(fit, visit().view, with_band), description)
    held_caption(view)


def axis_pickers(view: ClassView) -> None:
    features = view.problem.dataset.features
    if len(features) == 1:
        return
    names = [each.name for each in explain.by_effect(view.problem)]
    across, *up = (feature.name for feature in view.features)
    choice(st.selectbox, "Feature across", "along", names, across, width=170)
    others = [each.name for each in features if not each.is_category and each.name != across]
    if others and not view.features[0].is_category:
        choice(st.selectbox, "Feature up", "upward", [*others, PROBABILITY], (*up, PROBABILITY)[0], width=170)


def held_caption(view: ClassView) -> None:
    if view.holds_others:
        st.caption("Other features are held at typical values, so a row on the wrong side may still be got right.")


def right_and_wrong(fit: Fit) -> None:
    scores, classes, threshold = fit.validation, fit.dataset.classes, fit.settings.threshold
    if scores is None:
        st.caption("There are too few rows to hold any out and still fit this model.")
        return
    if len(classes) == 2:
        _decision_controls(classes, threshold)
    with st.container(horizontal=True, gap="medium"):
        for name, value in scores.as_shown().items():
            st.metric(name, "–" if value is None else f"{value:.3f}", help=_MEANINGS[name], width="content")
    counts, judged = explain.held_out_classes(fit)
    whose = f"for {classes[1]!r}" if len(classes) == 2 else "the mean over the classes"
    st.caption(
        literal(
            f"All on held-out rows, by {fit.search.description}. Precision, recall, F1 and AUC are {whose}."
            + (" They are the optimum's." if fit.status == "unfinished" else "")
        )
    )
    drawn = list(held_out_charts(counts, judged, classes, threshold).items())
    for pair in (drawn[:2], drawn[2:]):
        for column, (title, figure) in zip(st.columns(2), pair, strict=False):
            with column:
                st.markdown(f"**{title}**")
                chart(figure, title)
                st.caption(_HOW_TO_READ[title])


def _decision_controls(classes: tuple[str, ...], threshold: float) -> None:
    of_threshold, of_positive = SPECS["threshold"], SPECS["positive"]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        bound(
            st.slider,
            of_threshold.label,
            "setting-threshold",
            threshold,
            lambda value: visit().change(threshold=value),
            of_table=False,
            min_value=0.0,
            max_value=1.0,
            step=0.01,
            format="%g",
            help=f"{of_threshold.help} It is saved with the model.",
        )
        bound(
            st.selectbox,
            of_positive.label,
            "setting-positive",
            classes[1],
            lambda label: visit().change(positive=label),
            options=sorted(classes),
            help=of_positive.help,
            width=170,
        )
