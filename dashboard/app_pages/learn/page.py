"""The textbook's examples, computed live."""

from functools import partial
from itertools import pairwise

import streamlit as st

from dashboard.app_pages.learn import on_classes, on_functions, on_tables
from dashboard.session.actions import act
from dashboard.session.current import visit
from dashboard.session.sharing import share_lesson
from dashboard.widgets.inputs import choice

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
    "From a line to a probability": on_classes.probability,
    "The decision boundary": on_classes.boundary,
    "Why accuracy misleads": on_classes.recall,
}

titles = list(LESSONS)
numbered = {title: f"{number} · {title}" for number, title in enumerate(titles, 1)}
with st.sidebar:
    title = choice(st.radio, "Lessons", "lesson", titles, format_func=numbered.get)
with st.container(horizontal=True, vertical_alignment="center", wrap=False):
    st.header(numbered[title], anchor=False)
    share_lesson(title)
LESSONS[title](*st.columns([2, 3], gap="large"))
if following := dict(pairwise(titles)).get(title):
    turn = act(partial(visit().view.update, lesson=following))
    st.button(f"Next: {following}", icon=":material/arrow_forward:", type="tertiary", on_click=turn)
