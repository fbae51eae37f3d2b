"""A field for one value of a column. It is read as the model's own file was, and links carry it."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core import InputError
from core.dataset.features import Feature
from core.tables import read_values, why_unreadable
from dashboard.session.current import literal, narrow
from dashboard.widgets.inputs import choice, text


def ask(feature: Feature, name: str) -> Any:
    """A level, or the text that was typed. `typed_value` reads it."""
    label, width = literal(feature.name), 156 if narrow() else 200  # two to a row on a phone
    if feature.is_category:
        usual = feature.levels[int(feature.fill or 0) if feature.other == feature.fill else 0]
        return choice(st.selectbox, label, name, feature.levels, usual, width=width)
    middle = (feature.low + feature.high) / 2 if feature.fill is None else feature.fill
    hint = f"Trained from {shown(feature, feature.low)} to {shown(feature, feature.high)}."
    hint += "" if feature.fill is None else " It may be left empty."
    return text(label, name, _as_typed(feature, middle), help=literal(hint), width=width)


def typed_value(feature: Feature, typed: str) -> pd.Series:
    column = pd.Series([typed], name=feature.name, dtype="str")
    if feature.is_category:
        return column
    if reason := why_unreadable(typed, feature.kind, feature.format, feature.name):
        raise InputError(f"{feature.name}: {reason}")
    return read_values(column, feature.kind, feature.format)


def shown(feature: Feature, encoded: float, digits: int = 5) -> str:
    """With so many digits of the training range, which for a year is more than so many of its own."""
    value = feature.decode(np.array([encoded]))[0]
    if feature.kind == "date":
        in_days = feature.unit == "days" and (digits < 3 or feature.high - feature.low > 100)
        return str(pd.Timestamp(value).round("D" if in_days else "s")).removesuffix(" 00:00:00")
    width = float(np.ptp(feature.decode(np.array([feature.low, feature.high])))) or 1.0
    digits = min(15, digits + max(0, int(np.log10(abs(value) / width or 1) + 0.5)))
    return f"{float(f'{value:.{digits}g}'):.15g}"


def _as_typed(feature: Feature, encoded: float) -> str:
    written = shown(feature, encoded, 2)
    if feature.kind == "date":
        return written
    return written.replace(".", feature.format.decimal or ".") + ("%" if feature.format.unit == "%" else "")
