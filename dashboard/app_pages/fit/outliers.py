"""Huber's loss, in one click, where a few outliers pull the curve."""

import streamlit as st

from core import Fit, explain
from core.support.wording import counted, figure
from dashboard.app_pages.fit import residuals
from dashboard.session.actions import act
from dashboard.session.current import visit, working


def offer_remedies(fit: Fit) -> None:
    """One outlier may be a slip to exclude. Of several, naming only the worst would mislead."""
    with working() as watch:
        pull = explain.outliers_pull(fit, watch)
    if pull is None or pull.count == 1:
        residuals.offer_to_exclude(fit)
    if pull is None:
        return
    rows = counted(pull.count, "row") if pull.count else f"about {figure(100 * pull.share, 2)}% of the rows"
    sentence = (
        f"{rows} far from the rest {'moves' if pull.count == 1 else 'move'} the curve by about "
        f"{figure(pull.distance, 2)}. Huber's loss limits how hard any row can pull."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(f"**Pulled by outliers:** {sentence}", icon=":material/warning:")
        st.button("Use the Huber loss", on_click=act(lambda: visit().change(loss="huber")))
