"""A series taken apart: each season, and the residuals against time."""

import streamlit as st

from core import Fit, explain
from dashboard.charts.series import residuals_chart, season_chart
from dashboard.widgets.chart import chart


def title(fit: Fit) -> str:
    return "Season and residuals" if fit.model and explain.season_parts(fit.model) else "Residuals over time"


def show(fit: Fit) -> None:
    assert fit.model
    model, dataset = fit.model, fit.dataset
    if seasons := explain.profiles(model, dataset.training):
        for column, profile in zip(st.columns(len(seasons)), seasons, strict=True):
            with column:
                chart(season_chart(profile), f"The {profile.name}")
    chart(residuals_chart(explain.timeline(model, dataset.training, dataset.test)), "Residuals against time")
    st.caption("Residuals that stay on one side of zero for long are a swing that the trend did not follow.")
