"""A fit in words and numbers."""

from typing import Any
from weakref import WeakKeyDictionary

import pandas as pd
import streamlit as st

from core import Fit, InputError, Model
from core.explain import Remedy, Section, Verdict, along_choices, colour_choices
from core.export import equation
from core.support.wording import figure
from dashboard.session.actions import act
from dashboard.session.current import literal, visit, working
from dashboard.session.sharing import file_stem
from dashboard.widgets.inputs import choice

_LINE_LENGTH = 110  # characters of code, on a desktop
_SCORE_HELP = {
    "R²": "The share of the target's variation that the model explains",
    "RMSE": "The typical miss, on the scale that the target is fitted on",
    "Baseline accuracy": "The accuracy of always guessing the commonest class",
    "Accuracy": "The share of rows that get their own class",
}
_EQUATIONS: WeakKeyDictionary[Model, str] = WeakKeyDictionary()  # a long one is slow to shorten
_TONES = {
    "good fit": (st.success, ":material/check_circle:"),
    "diverged": (st.error, ":material/error:"),
}


def verdict_of(fit: Fit) -> Verdict:
    with working() as watch:
        return fit.judge(watch)


def show_verdict(verdict: Verdict) -> None:
    alert, icon = _TONES.get(verdict.kind, (st.warning, ":material/warning:"))
    if verdict.neutral:
        alert, icon = st.info, ":material/info:"
    with st.container(horizontal=True, vertical_alignment="center"):
        alert(f"**{literal(verdict.kind.capitalize())}:** {literal(verdict.sentence)}", icon=icon)
        if remedy := verdict.remedy:
            kind: Any = "secondary" if verdict.kind == "good fit" or verdict.neutral else "primary"
            st.button(literal(remedy.label), type=kind, on_click=act(lambda: _apply(remedy)))


def _apply(remedy: Remedy) -> None:
    visit().change(**remedy.changes)
    if remedy.changes.get("precondition"):
        visit().view["preconditioned"] = "True"


def model_of(fit: Fit) -> Model:
    if fit.model is None:
        show_verdict(verdict_of(fit))
        raise InputError("A descent that diverged leaves no model.")
    return fit.model


def other_model_notice() -> None:
    state = visit()
    if state.other_model and state.loaded:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("This is the model that you opened, not the fit of your table.", width="content")
            st.button("Back to the current fit", on_click=act(state.close_model))


def show_equation(model: Model) -> None:
    if model not in _EQUATIONS:
        _EQUATIONS[model] = "\n".join(equation(model).lines)
    show_code(_EQUATIONS[model])
    if model.shortfall:
        st.caption(literal(model.shortfall))


def show_code(code: str, most_lines: int = 8) -> None:
    """Any more than that scrolls."""
    lines = sum(1 + len(line) // _LINE_LENGTH for line in code.split("\n"))
    st.code(code, language=None, wrap_lines=True, height=25 * most_lines if lines > most_lines else "content")


def download_model(model: Model) -> None:
    st.download_button(
        "Download the model",
        model.to_json,
        f"{file_stem()}-model.json",
        "application/json",
        on_click="ignore",
        type="primary",
        icon=":material/download:",
        help="A small JSON file with none of your rows. The Predict page and `descentlab predict` read it.",
    )


def show_headline_scores(model: Model) -> None:
    """The most telling score on each set of rows, and the next on the held-out ones."""
    train, validation, test = (
        scores.as_shown() if (scores := model.scores[name]) else {} for name in ("train", "validation", "test")
    )
    first, second = list(train or validation or {"R²": None, "RMSE": None})[:2]
    meaning = _SCORE_HELP.get(first, first)
    if first == "R²" and not model.settings.intercept:
        meaning += ", about zero since the curve goes through the origin"
    # Validation scores the optimum, which an unfinished model must not take credit for.
    whose = "Optimum's validation" if model.status == "unfinished" else "Validation"
    if model.degree is not None:
        st.metric("Degree", model.degree, width="content")
    _score("Training", first, train, f"{meaning}.")
    _score(whose, first, validation, "On rows that the fit did not see.")
    _score(whose, second, validation, f"{_SCORE_HELP.get(second, 'On rows that the fit did not see')}.")
    if test:
        _score("Test", first, test, "On the rows put aside, which no choice has seen.")


def _score(rows: str, name: str, scores: dict[str, float | None], help: str) -> None:
    value = scores.get(name)
    written = f"{value:.4f}" if name == "R²" and value is not None and value >= -10 else figure(value)
    st.metric(f"{rows} {name.lower() if name[1:].islower() else name}", written, help=help, width="content")


def show_numbers(table: pd.DataFrame, digits: int = 6, **more: Any) -> None:
    """Significant digits, where Streamlit would show a fixed four decimals."""
    formats = {name: st.column_config.NumberColumn(format=f"%.{digits}g") for name in table.select_dtypes("floating")}
    st.dataframe(table, column_config=formats, placeholder="–", **more)


def along_picker(section: Section) -> None:
    """With several features, a curve is drawn along one of them. This and the next only write to the view."""
    if len(names := along_choices(section.problem)) > 1:
        choice(st.selectbox, "Curve along", "along", names, width=200)


def colour_picker(section: Section) -> None:
    if len(names := colour_choices(section.problem, section.feature.name)) > 1:
        choice(st.selectbox, "Colour by", "colour", names, format_func=lambda name: name or "nothing", width=200)


def held_caption(section: Section) -> None:
    if section.held:
        moved = "" if section.problem.loss.classes else ", and each point is moved by what they add to it"
        st.caption(f"Other features are held at typical values{moved}.")


def sample_caption(fit: Fit) -> None:
    if (watched := len(fit.run.problem.rows)) < len(fit.problem.rows):
        st.caption(f"The descent shown is on {watched:,} of the rows. The exact solver fitted the model on all.")
