"""Take the model away."""

import streamlit as st

from core import Fit, export
from core.explain import cost_history, survey
from core.storage.project import Upload
from dashboard.app_pages.export.formulas import formula_or_code
from dashboard.report import report
from dashboard.session.current import current_fit, literal, loaded, visit, working
from dashboard.session.sharing import file_stem
from dashboard.widgets import results


def files_of(fit: Fit) -> None:
    verdict, table, edits, view = results.verdict_of(fit), loaded().table, visit().edits, dict(visit().view)
    with working() as watch:
        search = survey(fit, watch)
    for label, content, suffix, hint in (
        (
            "Report",
            lambda: report(fit, verdict, table, edits, view),
            "report.html",
            "One page that opens offline. It contains the points that are drawn.",
        ),
        (
            "Cost history",
            lambda: export.safe_csv(cost_history(fit.run.problem, fit.run.history)),
            "cost.csv",
            "The cost at each kept step.",
        ),
        (
            "Validation table",
            lambda: export.safe_csv(search.scores),
            "validation.csv",
            "The scores of every model that was tried.",
        ),
    ):
        st.download_button(
            label, content, f"{file_stem()}-{suffix}", help=hint, on_click="ignore", icon=":material/download:"
        )


def script_for(fit: Fit) -> None:
    project, frame = visit().project, loaded().frame
    if project and isinstance(project.source, Upload) and not project.edits and not project.source.is_typed:
        st.code(export.repeat_script(fit.settings, project.source.name, project.reading), "python")
        return
    name = f"{file_stem()}-rows.csv"
    st.code(export.repeat_script_for_rows(fit.settings, name, frame), "python")
    st.download_button(
        f"Download {literal(name)}",
        lambda: export.safe_csv(frame),
        name,
        on_click="ignore",
        help="The rows as they are fitted here.",
    )


model, fit = visit().other_model, None
if model:
    results.other_model_notice()
else:
    fit = current_fit()
    model = results.model_of(fit)
    if (verdict := results.verdict_of(fit)).kind != "good fit":
        results.show_verdict(verdict)
results.show_equation(model)

st.subheader("Formula or code", anchor=False)
formula_or_code(model)

st.subheader("Files", anchor=False)
with st.container(horizontal=True):
    results.download_model(model)
    if fit:
        files_of(fit)
if fit:
    with st.expander("Repeat this fit in Python", key="script", on_change="rerun") as fold:
        if fold.open:
            script_for(fit)
