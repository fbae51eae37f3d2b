"""Take the model away."""

import streamlit as st

from core import export
from core.descent.landscape import cost_history
from core.model.roots import why_not_one_x
from core.sharing.project import Upload
from core.tables.edits import as_written
from core.validation.verdict import survey
from dashboard.parts import results
from dashboard.parts.session import act, current_fit, literal, loaded, showing_errors, visit, working
from dashboard.parts.sharing import file_stem
from dashboard.parts.widgets import choice, switch
from dashboard.report import report

# Title, highlighting and file name.
FORMS = {
    "excel": ("Spreadsheet", None, "formula.txt"),
    "python": ("Python", "python", "model.py"),
    "javascript": ("JavaScript", "javascript", "model.js"),
    "c": ("C", "c", "model.c"),
    "java": ("Java", "java", "Model.java"),
    "sql": ("SQL", "sql", "model.sql"),
    "latex": ("LaTeX", "latex", "model.tex"),
}

state, fit = visit(), current_fit()
model, table, stem = results.model_of(fit), loaded().table, file_stem()
verdict = results.verdict_of(fit)
if verdict.kind != "good fit":
    results.show_verdict(verdict)
results.show_equation(model)


def swap_axes() -> None:
    state.change(target=model.features[0].name, features=[model.target])
    state.view.pop("inverse", None)


st.subheader("Formula or code", anchor=False)
form = choice(
    st.segmented_control,
    "Language",
    "form",
    list(FORMS),
    format_func=lambda name: FORMS[name][0],
    required=True,
    label_visibility="collapsed",
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    cell, comma = "A2", False
    if form == "excel":
        cell = st.text_input("Input cell", cell, key="cell", persist_state="session", width=120)
        comma = switch("Decimal comma", "comma", help="For a spreadsheet that writes 1,5 and parts arguments with ;")
    feature = model.features[0]
    inverse = not why_not_one_x(model) and switch("x from y, for calibration", "inverse")
with showing_errors():
    if inverse and (reason := export.why_no_inverse(model)):
        st.info(literal(reason), icon=":material/info:")
        if feature.kind == "number":
            st.button("Swap the axes", on_click=act(swap_axes))
    else:
        code = export.export(model, form, inverse=inverse, cell=cell, decimal_comma=comma)
        st.caption(literal(export.usage(model, form, inverse=inverse, cell=cell)))
        st.code(code, FORMS[form][1], wrap_lines=True, height=360 if len(code) > 1_500 else "content")
        st.download_button(
            f"Download {FORMS[form][2]}",
            code,
            FORMS[form][2],
            "text/plain",
            on_click="ignore",
            icon=":material/download:",
        )

st.subheader("Files", anchor=False)
with working() as watch:
    search = survey(fit.problem, fit.settings, watch)
files = {
    "Report": (
        lambda: report(fit, verdict, search, table.name),
        "report.html",
        "text/html",
        "One page with the charts, which opens offline. It contains the points that are drawn.",
    ),
    "Cost history": (
        lambda: export.safe_csv(cost_history(fit.problem, fit.run.history)),
        "cost.csv",
        "text/csv",
        "The cost at each kept step.",
    ),
    "Validation table": (
        lambda: export.safe_csv(search.scores),
        "validation.csv",
        "text/csv",
        "The scores of every degree and λ tried.",
    ),
}
with st.container(horizontal=True):
    results.download_model(model)
    for label, (content, name, kind, hint) in files.items():
        st.download_button(
            label, content, f"{stem}-{name}", kind, help=hint, on_click="ignore", icon=":material/download:"
        )

with st.expander("Repeat this fit in Python", key="script", on_change="rerun") as fold:
    if fold.open and (project := state.project):
        from_file = isinstance(project.source, Upload) and not project.edits
        name = project.source.name if from_file else f"{stem}-rows.csv"
        frame = loaded().frame
        st.code(export.repeat_script(fit.settings, name, project.reading if from_file else as_written(frame)), "python")
        if not from_file:
            st.download_button(
                f"Download {literal(name)}",
                lambda: export.safe_csv(frame),
                name,
                "text/csv",
                on_click="ignore",
                help="The rows as they are fitted here.",
            )
