"""A fit in words and numbers."""

from typing import Any

import pandas as pd
import streamlit as st

from core import Fit, InputError, Model
from core.explain.repair import Remedy
from core.explain.section import Section
from core.explain.verdict import Verdict
from core.export import equation
from core.model import Scores
from core.settings import AUTO
from core.support.wording import counted, figure
from dashboard.session.actions import act
from dashboard.session.current import literal, loaded, visit, working
from dashboard.session.sharing import file_stem
from dashboard.widgets.inputs import choice

_TONES = {
    "good fit": (st.success, ":material/check_circle:"),
    "diverged": (st.error, ":material/error:"),
}


def verdict_of(fit: Fit) -> Verdict:
    with working() as watch:
        return fit.dataset.remember(("verdict", fit.settings), lambda: fit.judge(watch))


def show_verdict(verdict: Verdict) -> None:
    alert, icon = _TONES.get(verdict.kind, (st.warning, ":material/warning:"))
    if verdict.neutral:
        alert, icon = st.info, ":material/info:"
    with st.container(horizontal=True, vertical_alignment="center"):
        alert(f"**{verdict.kind.capitalize()}:** {literal(verdict.sentence)}", icon=icon)
        if remedy := verdict.remedy:
            kind: Any = "secondary" if verdict.kind == "good fit" or verdict.neutral else "primary"
            st.button(remedy.label, type=kind, on_click=act(lambda: _apply(remedy)))


def show_ending(fit: Fit) -> None:
    """How the descent itself ended, even where the exact solver stepped in."""
    run, optimum = fit.run, figure(fit.problem.optimum_cost, 6)
    steps, cost = f"{counted(fit.iterations, 'step')} at α = {run.rate.initial:g}", figure(run.history.costs[-1], 6)
    if run.status != "converged":
        show_verdict(verdict_of(fit))
    elif run.solver_share and cost != optimum:
        sentence = (
            f"after {steps} the cost is {cost}, and the optimum is {optimum}. The exact solver finished the model."
        )
        quicker = Remedy("Precondition the steps", {"precondition": True, "optimizer": AUTO})
        show_verdict(Verdict("not there yet", sentence, None if fit.settings.l1_share else quicker, neutral=True))
    else:
        reason = "it reached the optimum" if run.solver_share else run.reason
        st.success(f"**Converged** after {steps}: {reason}, with cost {cost}.", icon=":material/check_circle:")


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
    written = equation(model)
    st.code(
        "\n".join([written.text, *written.where]),
        language=None,
        wrap_lines=True,
        height=200 if len(written.text) > 900 else "content",
    )
    if model.shortfall:
        st.caption(literal(model.shortfall))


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
    train, validation, test = (model.scores[name] for name in ("train", "validation", "test"))
    share = "The share of the target's variation that the curve explains"
    share += "." if model.settings.intercept else ", about zero since the curve goes through the origin."
    # Validation scores the optimum, which an unfinished model must not take credit for.
    whose = "Optimum's validation" if model.status == "unfinished" else "Validation"
    st.metric("Degree", model.degree, width="content")
    st.metric("Training R²", _r2(train), help=share, width="content")
    st.metric(f"{whose} R²", _r2(validation), help="On rows that the fit did not see.", width="content")
    st.metric(
        f"{whose} RMSE",
        figure(validation.rmse if validation else None),
        help="The typical miss, in the target's units.",
        width="content",
    )
    if test:
        st.metric("Test R²", _r2(test), help="On the rows put aside, which no choice has seen.", width="content")


def _r2(scores: Scores | None) -> str:
    value = scores.r2 if scores else None
    return figure(value) if value is None or value < -10 else f"{value:.4f}"


def show_numbers(table: pd.DataFrame, digits: int = 6, **more: Any) -> None:
    """Significant digits, where Streamlit would show a fixed four decimals."""
    formats = {name: st.column_config.NumberColumn(format=f"%.{digits}g") for name in table.select_dtypes("floating")}
    st.dataframe(table, column_config=formats, placeholder="–", **more)


def along_picker(fit: Fit) -> str:
    """With several features, a curve is drawn along one of them."""
    features = fit.dataset.features
    names = [feature.name for feature in features if not feature.is_category] or [feature.name for feature in features]
    return choice(st.selectbox, "Curve along", "along", names, width=200) if len(names) > 1 else names[0]


def colour_picker(fit: Fit, along: str) -> str:
    """Categories in the model come first, so the default colours explain the curves."""
    in_model = [each.name for each in fit.dataset.features if each.is_category and each.name != along]
    names = [*in_model, "", *(name for name in loaded().columns_of("category") if name not in in_model)]
    if len(names) == 1:
        return ""
    return choice(st.selectbox, "Colour by", "colour", names, format_func=lambda name: name or "nothing", width=200)


def held_caption(section: Section) -> None:
    if section.held:
        st.caption("Other features are held at typical values, and each point is moved by what they add to it.")
