"""The textbook's examples, computed live."""

import streamlit as st

from dashboard.lessons import on_functions, on_tables
from dashboard.parts.widgets import choice

LESSONS = {
    "A model": on_tables.model,
    "Loss and cost": on_tables.loss_and_cost,
    "Following the slope": on_functions.slope,
    "The gradient": on_functions.gradient,
    "Descent finds the line": on_tables.descent,
    "Step size": on_tables.step_size,
    "Local minima": on_functions.local_minima,
    "Overfitting": on_tables.overfitting,
    "Regularization": on_tables.regularization,
    "Validation": on_tables.validation,
}

titles = list(LESSONS)
title = choice(
    st.pills,
    "Lesson",
    "lesson",
    titles,
    format_func=lambda name: f"{titles.index(name) + 1} · {name}",
    required=True,
    label_visibility="collapsed",
)
st.header(title, anchor=False)
LESSONS[title](*st.columns([2, 3], gap="large"))
