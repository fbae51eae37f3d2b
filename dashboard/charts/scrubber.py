"""A slider over a chart's frames, and buttons that play them. Both work in the browser, with no rerun."""

from collections.abc import Sequence
from typing import Any

from dashboard.charts.base import GREY, Spec


def scrubber(names: Sequence[str], active: int, prefix: str, *, redraw: bool = False) -> Spec:
    """Over frames "0", "1", …, under the chart."""
    return {
        "active": active,
        "steps": [{"label": name} | _animate([str(number)], 0, redraw) for number, name in enumerate(names)],
        "currentvalue": {"prefix": prefix, "xanchor": "right", "font": {"color": GREY, "size": 13}},
        "font": {"color": "rgba(0,0,0,0)", "size": 1},
        "ticklen": 0,
        "minorticklen": 0,
        "bgcolor": "#c9d3df",
        "pad": {"t": 58, "b": 0},
    }


def player(names: Sequence[str], prefix: str, *, narrow: bool) -> Spec:
    """Layout for a scrubber at its last frame, with buttons, above the chart."""
    # Without a redraw, plotly's frames wipe out contours and surfaces.
    slider = scrubber(names, len(names) - 1, prefix, redraw=True)
    # Plotly has no single step, but playing on to a frame that lasts for ever is one. It would restart
    # from the first entry of a list, so an empty frame takes that place.
    onward = [{"data": []}, *map(str, range(len(names)))]
    one_frame = [{"duration": 0, "redraw": False}, {"duration": 1e9, "redraw": True}]
    buttons = [
        {"label": "Play"} | _animate(None, 120, True, fromcurrent=True),
        {"label": "Pause"} | _animate([None], 0, True),
        {"label": "Step"} | _animate(onward, 0, True, fromcurrent=True, frame=one_frame),
    ]
    above = {"y": 1, "yanchor": "bottom"}
    menu = {
        "type": "buttons",
        "direction": "left",
        "buttons": buttons,
        "showactive": False,
        "bgcolor": "#e4ebf3",
        "font": {"color": "#1b2430"},
        "x": 0,
        "xanchor": "left",
        "pad": {"b": 76 if narrow else 44},  # beside the counter only where there is room for both
    }
    return {"sliders": [slider | above | {"pad": {"b": 8}}], "updatemenus": [menu | above]}


def _animate(frames: Any, duration: float, redraw: bool, **more: Any) -> Spec:
    options = {"mode": "immediate", "frame": {"duration": duration, "redraw": redraw}, "transition": {"duration": 0}}
    return {"method": "animate", "args": [frames, options | more]}
