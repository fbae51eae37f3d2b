"""What the curve leaves unexplained, and the rows that stand out."""

import numpy as np
import streamlit as st

from core import Fit, explain
from dashboard.charts.residuals import quantile_chart, residual_chart
from dashboard.session.actions import act
from dashboard.session.current import loaded, visit, working
from dashboard.widgets.chart import chart

_MOST_NAMED = 20


def show(fit: Fit) -> None:
    found = explain.diagnose(fit)
    lines = np.asarray(loaded().table.lines[loaded().frame.index[found.positions]])
    left, right = st.columns(2)
    with left:
        chart(residual_chart(found, lines, len(fit.dataset.training)), "Residuals against fitted values")
        st.caption("A shapeless cloud is good. A bend asks for another curve, and a funnel for weights or a logarithm.")
    with right:
        chart(quantile_chart(found), "Normal Q-Q plot of the residuals")
        st.caption("Points near the line mean normal errors.")
    if found.cook is None:
        st.caption("Influence is measured only for unpenalised least squares, at an optimum that leaves residuals.")
        return
    remarks = [
        f"{meaning}: line {', '.join(map(str, np.sort(lines[which])[:_MOST_NAMED]))}."
        for which, meaning in (
            (found.outlying, "Further from the curve than chance explains"),
            (found.influential, f"Influential, with Cook's distance above {found.threshold:.2g}"),
        )
        if which.any()
    ]
    if remarks:
        st.caption(" ".join([*remarks, "The Data page can exclude a point."]))
    else:
        st.caption("No row is an outlier, and none sways the fit.")


def offer_to_exclude(fit: Fit) -> None:
    with working() as watch:
        position = explain.lone_outlier(fit, watch)
    if position is not None:
        rows = [int(loaded().frame.index[position])]
        sentence = f"line {loaded().table.lines[rows[0]]} lies further from the curve than chance explains. Check it."
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(f"**Outlier:** {sentence}", icon=":material/warning:")
            st.button("Exclude it", on_click=act(lambda: visit().edit(visit().edits.excluding(rows))))
