"""A series on the Fit page: its history with the trend, each season, and the residuals against time."""

from collections.abc import Callable

import streamlit as st

from core import Fit
from core.explain.series import Timeline, profiles, timeline
from core.model.forecast import forecast, why_no_forecast
from dashboard.charts.series import history_chart, residuals_chart, season_chart
from dashboard.widgets.chart import chart

SECTION = "Season and residuals"


def has_trend_and_season(fit: Fit) -> bool:
    return bool(fit.model and fit.model.horizon and fit.model.curve.name == "seasonal")


def show_history(fit: Fit) -> None:
    assert fit.model
    ahead = None if why_no_forecast(fit.model) else forecast(fit.model)
    chart(history_chart(_timeline(fit), ahead), "The history with the trend and the forecast")


def sections(fit: Fit) -> dict[str, Callable[[Fit], None]]:
    if not has_trend_and_season(fit):
        return {}
    return {SECTION if fit.model and profiles(fit.model, fit.dataset.training) else "Over time": _taken_apart}


def _taken_apart(fit: Fit) -> None:
    assert fit.model
    if seasons := profiles(fit.model, fit.dataset.training):
        for column, profile in zip(st.columns(len(seasons)), seasons, strict=True):
            with column:
                chart(season_chart(profile), f"The {profile.name}")
    chart(residuals_chart(_timeline(fit)), "Residuals against time")
    st.caption("Residuals that stay on one side of zero for long are a swing that the trend did not follow.")


def _timeline(fit: Fit) -> Timeline:
    assert fit.model
    return timeline(fit.model, fit.dataset.training, fit.dataset.test)
