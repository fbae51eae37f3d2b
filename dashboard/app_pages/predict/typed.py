"""One prediction, from typed values."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from core import Model
from core.explain.parts import PredictionParts, prediction_parts
from core.model.intervals import bands
from core.model.predictions import predict_rows
from core.model.profile import Profile
from core.support.arrays import Floats
from core.support.wording import figure
from dashboard.app_pages.predict.fields import ask, typed_value
from dashboard.charts.prediction import bar_chart, profile_chart
from dashboard.session.current import literal, narrow
from dashboard.widgets.chart import chart
from dashboard.widgets.inputs import choice

_FIELDS_IN_SIGHT = 10
_MOST_BARS = 10


def typed_values(model: Model, level: float) -> None:
    frame = _fields(model)
    flag, x = predict_rows(model, frame, level).table["flag"].iloc[0], model.encode(frame)
    if not np.isfinite(model.evaluate(x)).all():
        st.warning(literal(f"No prediction: {flag or 'the curve has no value here'}."), icon=":material/warning:")
        return
    _answer(model, x, level)
    if flag:
        st.warning(literal(f"{flag[0].upper()}{flag[1:]}. Treat the result with care."), icon=":material/warning:")
    parts = prediction_parts(model, x[:, 0])
    if parts is None or len(parts.names) < 2 or len(model.features) < 2:
        _curve(model, x, level)
        return
    left, right = st.columns(2, gap="large")
    with left:
        _parts(parts)
    with right:
        _curve(model, x, level)


def _fields(model: Model) -> pd.DataFrame:
    features, typed = model.features, []
    in_sight = len(features) if len(features) <= _FIELDS_IN_SIGHT + 2 else _FIELDS_IN_SIGHT
    with st.container(horizontal=True):
        typed += [ask(each, f"predict-{each.name}") for each in features[:in_sight]]
    if folded := features[in_sight:]:
        with st.expander(f"{len(folded)} more features"), st.container(horizontal=True):
            typed += [ask(each, f"predict-{each.name}") for each in folded]
    return pd.DataFrame({each.name: typed_value(each, text) for each, text in zip(features, typed, strict=True)})


def _answer(model: Model, x: Floats, level: float) -> None:
    predicted, found, classes = model.evaluate(x), bands(model, x, level), model.loss.classes
    written = _percent if classes else partial(figure, digits=5)
    with st.container(horizontal=True, gap="small" if narrow() else "large"):
        answer = literal(classes[model.loss.decide(predicted)[0]]) if classes else figure(predicted[0], 7)
        st.metric(f"Predicted {literal(model.target)}", answer, width="content")
        if len(classes) == 2:
            hint = f"The model gives this class from {100 * model.settings.threshold:g}% up."
            st.metric(f"Probability of {literal(classes[1])}", _percent(predicted[0]), help=hint, width="content")
        for name, meaning, band in (
            ("prediction", "A new point", found.prediction),
            ("confidence", "That probability" if classes else "The curve itself", found.confidence),
        ):
            if band is not None:
                span = f"{written(band[0][0])} to {written(band[1][0])}"
                st.metric(f"{meaning} ({level:.0%} {name})", span, width="content")
    if len(classes) > 2:
        order = np.argsort(-predicted[:, 0])[:_MOST_BARS]
        names, chances = [classes[place] for place in order], predicted[order, 0]
        bars = bar_chart(names, chances, list(map(_percent, chances)), "probability")
        chart(bars, "The probability of each class")


def _percent(probability: float) -> str:
    """Never 0% or 100%, which no fit can promise."""
    if not 0.001 <= probability <= 0.999:
        return "under 0.1%" if probability < 0.5 else "over 99.9%"
    return f"{probability:.1%}"


def _parts(parts: PredictionParts) -> None:
    names, values = list(parts.names), parts.values
    if len(names) > _MOST_BARS + 1:
        names = [*names[:_MOST_BARS], f"{len(names) - _MOST_BARS} others"]
        values = np.append(values[:_MOST_BARS], values[_MOST_BARS:].sum())
    st.markdown("**What it is made of**")
    sentence = (
        f"For {parts.baseline_name}, {parts.scale} is {figure(parts.baseline, 5)}. "
        f"Adding the bars gives {figure(parts.total, 5)}."
    )
    st.caption(literal(sentence + (" On this scale, +0.7 doubles and −0.7 halves." if parts.multiplies else "")))
    texts = [("+" if value > 0 else "") + figure(value, 3) for value in values]
    chart(bar_chart(names, values, texts, f"added to {parts.scale}"), "What each feature adds to this prediction")


def _curve(model: Model, x: Floats, level: float) -> None:
    names = [feature.name for feature in model.features]
    along = next((feature.name for feature in model.features if not feature.is_category), names[0])
    if len(names) > 1:
        along = choice(st.selectbox, "If only this changed", "varied", names, along, width=200)
    profile = Profile.of(model, x, names.index(along), level)
    chart(profile_chart(profile, level, "your value"), "The model's curve, with your value marked")
