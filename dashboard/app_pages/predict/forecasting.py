"""The next periods of a series, after its history."""

import streamlit as st

from core import Fit, Model
from core.explain import MOST_PERIODS, forecast, timeline, why_no_forecast
from core.export import safe_csv
from dashboard.charts.series import forecast_chart
from dashboard.session.sharing import file_stem
from dashboard.widgets.chart import chart
from dashboard.widgets.inputs import number
from dashboard.widgets.results import show_numbers

SECTION = "Next periods"
_HISTORY_PER_PERIOD, _LEAST_HISTORY = 5, 150  # rows drawn before the forecast
_MOST_ROWS_SHOWN = 1_000


def with_section(model: Model, others: list[str]) -> list[str]:
    """First for a series. A decay over hours can be continued too, but that is seldom what it was fitted for."""
    if why_no_forecast(model) or not model.horizon:
        return others
    is_series = model.horizon.widening or model.horizon.clock(model.features).kind != "counter"
    return [SECTION, *others] if is_series else [*others, SECTION]


def next_periods(model: Model, fit: Fit | None, level: float) -> None:
    assert model.horizon
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        periods = number(
            st.number_input, "Periods ahead", "predict-periods", model.horizon.periods, 1, MOST_PERIODS, width=160
        )
    ahead = forecast(model, periods, level)
    table = ahead.table
    controls.download_button(
        "Download the forecast",
        lambda: safe_csv(table),
        f"{file_stem()}-forecast.csv",
        "text/csv",
        on_click="ignore",
        type="primary",
        icon=":material/download:",
    )
    latest = max(_HISTORY_PER_PERIOD * periods, _LEAST_HISTORY)
    history = timeline(model, fit.dataset.training, fit.dataset.test, latest) if fit else None
    chart(forecast_chart(ahead, history), "The forecast after the history")
    if fit and len(fit.dataset.test):
        st.caption(
            "The forecast starts where the training rows end. Set the test share to 0 to start from the last row."
        )
    shown = table.head(_MOST_ROWS_SHOWN)
    for name, column in shown.select_dtypes("datetime").items():
        shown[name] = column.astype("str")  # a date is then written without a time of day
    show_numbers(shown, hide_index=True)
    if periods > _MOST_ROWS_SHOWN:
        st.caption(f"The first {_MOST_ROWS_SHOWN:,} periods. The download has them all.")
