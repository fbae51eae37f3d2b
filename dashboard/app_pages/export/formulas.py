"""A model as a formula or as code."""

import streamlit as st

from core import Model, export
from core.export.forms import printer
from core.model.roots import why_not_one_x
from dashboard.session.actions import act
from dashboard.session.current import literal, showing_errors, visit
from dashboard.widgets.inputs import choice, switch, text

# Title, highlighting and file name.
_FORMS = {
    "excel": ("Spreadsheet", None, "formula.txt"),
    "python": ("Python", "python", "model.py"),
    "javascript": ("JavaScript", "javascript", "model.js"),
    "c": ("C", "c", "model.c"),
    "java": ("Java", "java", "Model.java"),
    "sql": ("SQL", "sql", "model.sql"),
    "latex": ("LaTeX", "latex", "model.tex"),
}


def formula_or_code(model: Model) -> None:
    form = choice(
        st.segmented_control,
        "Language",
        "form",
        list(_FORMS),
        format_func=lambda name: _FORMS[name][0],
        required=True,
        label_visibility="collapsed",
    )
    _, highlighting, file_name = _FORMS[form]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cell, comma = "A2", False
        if form == "excel":
            cell = text("Input cell", "cell", cell, width=120)
            hint = "For a spreadsheet that writes 1,5 and parts arguments with ;"
            comma = switch("Decimal comma", "comma", visit().writes_decimal_comma, help=hint)
        inverse = not why_not_one_x(model) and switch("x from y, for calibration", "inverse")
    if inverse and (reason := export.why_no_inverse(model)):
        st.info(literal(reason), icon=":material/info:")
        if model.degree and model.features[0].kind == "number" and not visit().other_model:
            st.button("Swap the axes", on_click=act(lambda: _swap_axes(model)))
        return
    with showing_errors():
        written = printer(model, form, inverse, cell, comma)
        code = written.source()
        st.caption(literal(written.usage()))
        st.code(code, highlighting, wrap_lines=True, height=360 if len(code) > 1_500 else "content")
        st.download_button(
            f"Download {file_name}", code, file_name, "text/plain", on_click="ignore", icon=":material/download:"
        )


def _swap_axes(model: Model) -> None:
    visit().change(target=model.features[0].name, features=[model.target])
    visit().view.pop("inverse", None)
