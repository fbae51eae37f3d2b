"""Charts on the page. chart.css and chart.js suit them to narrow windows and to fingers."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.charts.base import Figure
from dashboard.session.actions import on_change

Item = TypeVar("Item")

_IN_A_ROW = 3
_CONFIG = {"displaylogo": False, "modeBarButtonsToRemove": ["zoomIn2d", "zoomOut2d", "autoScale2d"]}


def chart(figure: Figure, description: str, **more: Any) -> None:
    """The browser draws a figure anew if a single digit of it has changed, and otherwise leaves it alone."""
    st.plotly_chart(figure, config=_CONFIG, alt=description, key=more.pop("key", description), **more)


def clickable_chart(figure: Figure, description: str, take: Callable[[float, float], Any]) -> None:
    def take_first(event: Any) -> None:
        for point in event.selection.points[:1]:
            take(point["x"], point["y"])

    chart(figure, description, on_select=on_change(description, description, take_first), selection_mode="points")


def in_rows(items: Sequence[Item]) -> list[tuple[DeltaGenerator, Item]]:
    """A place for each item's small chart."""
    columns = [column for _ in range(0, len(items), _IN_A_ROW) for column in st.columns(_IN_A_ROW)]
    return [(column.container(gap=None), item) for column, item in zip(columns, items, strict=False)]
