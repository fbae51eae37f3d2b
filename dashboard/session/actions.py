"""From a click to a change of the visit: each one is carried out once, in order, however the clicks overlap.

Streamlit's callbacks do not promise that. A newer click can break one off halfway. And a browser that has not had its
answer yet repeats the values on its screen, which Streamlit takes for changes.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from dashboard.session.current import visit
from dashboard.session.screen import Control


def act(action: Callable[[], Any]) -> Callable[[], None]:
    """A button's callback. The click lapses once another table is open."""
    state = visit()
    table = state.widgets.tables_opened

    def carry_out() -> None:
        if table == state.widgets.tables_opened:
            with state.action():
                action()

    return lambda: state.widgets.pending.append(carry_out)


def on_change(
    name: str, key: str, take: Callable[[Any], Any], *, shown: Any = None, of_table: bool = True
) -> Callable[[], None]:
    """The callback of the widget now drawn for a control. A change `of_table` lapses once another table is open."""
    state = visit()
    control = Control(
        key, st.session_state.get(key, shown), state.widgets.tables_opened if of_table else None, state.page
    )
    # Streamlit keeps every callback for the whole session, so `take`, which may hold rows, is kept by the visit.
    state.widgets.controls[name] = control, take

    def carry_out() -> None:
        value = st.session_state.get(key, control.value)
        if (
            value != control.value
            and control.table in (None, state.widgets.tables_opened)
            and name in state.widgets.controls
        ):
            with state.action():
                state.widgets.controls[name][1](value)
            control.value = value

    return lambda: state.widgets.pending.append(carry_out)


def carry_out_pending() -> None:
    """An action that a newer click breaks off stays in line for the next run."""
    if pending := visit().widgets.pending:
        with st.spinner("Working on the table…"):
            while pending:
                try:
                    pending[0]()
                except Exception:
                    pending.clear()  # or a bug would repeat on every run
                    raise
                pending.pop(0)
