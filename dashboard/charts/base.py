"""What all charts share. Every series differs in dash or symbol too, so that none relies on colour."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

Spec = dict[str, Any]

# Mid-tones, which read on white and on black.
BLUE, ORANGE, GREEN, RED, PURPLE, GREY = "#3987dd", "#e8710a", "#1a9c6b", "#d9485f", "#9a6fd8", "#8791a0"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, "#b08a1e", "#20a3b8", GREY)
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "star")

# In characters. A longer name would squeeze the chart on a phone.
_LONGEST_TICK, _LONGEST_LABEL, _LONGEST_TITLE = 14, 22, 40
_TICK_DIGITS: tuple[Any, ...] = (
    *(np.arange(1, 10, step) for step in (0.02, 0.1, 0.2, 0.5, 1)),
    (1, 1.5, 2, 3, 5, 7),
    (1, 2, 5),
    (1, 3),
    (1,),
)
_LETTER_WIDTH = 6  # in pixels

# From the figure's top edge: one that is placed from the plot's stays behind when the margin shrinks.
LEGEND: Spec = {"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top", "maxheight": 0.25}


class Figure(go.Figure):
    """A figure that is its plain specification. Plotly's validation costs more than the fit; a test does it."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec

    def to_dict(self) -> Spec:
        return self._spec


def figure(data: list[Spec], x: Spec, y: Spec, height: int = 340, frames: Sequence[Spec] = (), **more: Any) -> Figure:
    if title := y.get("title"):  # it runs up the chart, so the height is all that it has
        y = y | {"title": title | {"text": shortened(html.unescape(title["text"]), height // 10)}}
    layout = {
        "template": {"layout": {}},
        "height": height,
        # Plotly draws everything a second time if it has to widen a margin, so these leave room enough.
        "margin": {"l": 52 + _LETTER_WIDTH * _longest_tick(y), "r": 14, "t": 42, "b": 62},
        "legend": LEGEND,
        "hovermode": "closest",
        "xaxis": x,
        "yaxis": y,
    }
    return Figure({"data": data, "layout": layout | more} | ({"frames": list(frames)} if frames else {}))


def _longest_tick(y: Spec) -> int:
    """About how many characters. Plotly finds the room itself where this falls short."""
    if "ticktext" in y:
        return max(map(len, y["ticktext"]), default=0)
    low, high = y.get("range", (0, 100))
    step = (high - low) / 5
    if not 0 < step < np.inf:
        return 3
    decimals = -int(np.floor(np.log10(step)))
    return min(5, max(len(f"{round(end, decimals):g}") for end in (low, high)))


def text(value: object) -> str:
    """Plotly reads tags and entities in any text."""
    return html.escape(str(value), quote=False)


def shortened(value: object, longest: int = _LONGEST_LABEL) -> str:
    """A name as a chart's text. Both ends are kept, since long names often differ only at the end."""
    name = str(value)
    if len(name) > longest:
        name = f"{name[: longest // 2]}…{name[1 - longest // 2 :]}"
    return text(name)


def labels(values: np.ndarray) -> Any:
    return [text(value) for value in values] if values.dtype == object else values


def axis(title: str, **more: Any) -> Spec:
    heading = {"text": shortened(title, _LONGEST_TITLE), "standoff": 14}
    return {"title": heading, "automargin": True, "zeroline": False} | more


def level_axis(title: str, levels: Sequence[str], **more: Any) -> Spec:
    names = [text(level) for level in levels]
    aliases = {text(level): shortened(level, _LONGEST_TICK) for level in levels}
    return axis(title, type="category", categoryarray=names, labelalias=aliases, autotickangles=[0, 60], **more)


def log_axis(title: str, low: float, high: float, most_ticks: int = 7) -> Spec:
    """Plotly's own logarithmic ticks overprint each other."""
    if not 0 < low <= high < np.inf:
        return axis(title)
    ends = np.log10([low, high])
    ends += np.array([-1, 1]) * (0.05 * np.ptp(ends) + 0.02)
    powers = np.arange(np.floor(ends[0]), np.ceil(ends[1]) + 1)
    for digits in _TICK_DIGITS:
        ticks = np.outer(10.0**powers, digits).ravel()
        ticks = ticks[(ticks >= 10 ** ends[0]) & (ticks <= 10 ** ends[1])]
        if len(ticks) <= most_ticks and (np.diff(np.log10(ticks)) >= np.ptp(ends) / most_ticks / 1.5).all():
            break
    ticks = ticks[:: max(1, -(-len(ticks) // most_ticks))]
    return axis(title, type="log", range=ends, tickvals=ticks, ticktext=[f"{tick:g}" for tick in ticks])


def padded(values: np.ndarray, share: float = 0.1) -> list[float]:
    """An axis range set by the data, which a wild curve then cannot flatten."""
    finite = np.asarray(values)[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    margin = share * (high - low) or 1.0
    return [low - margin, high + margin]


def line(
    x: Any, y: Any, name: str = "", colour: str = ORANGE, dash: str = "solid", width: float = 2.5, **more: Any
) -> Spec:
    style = {"color": colour, "dash": dash, "width": width}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "name": name,
        "showlegend": bool(name),
        "line": style,
    } | more


def points(
    x: Any,
    y: Any,
    name: str = "",
    colour: str = BLUE,
    symbol: str = "circle",
    size: int = 0,
    crowd: int = 0,
    **more: Any,
) -> Spec:
    """`crowd` counts the points of the whole chart, where there are other traces."""
    crowded = not size and max(len(x), crowd) > 100
    marker = {"color": colour, "symbol": symbol, "size": size or (5 if crowded else 7)}
    if crowded:
        marker["opacity"] = 0.6
    if size:
        marker["line"] = {"color": colour, "width": 2}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "name": name,
        "showlegend": bool(name),
        "marker": marker,
    } | more


def data_points(x: np.ndarray, y: np.ndarray, *style: Any, **more: Any) -> Spec:
    """Rows of a table, which lie under every curve."""
    return points(labels(x), y, *style, zorder=-1, **more)


def series(number: int, x: Any, y: Any, name: str, **more: Any) -> Spec:
    """The nth line of several."""
    return line(x, y, name, COLOURS[number % len(COLOURS)], DASHES[number % len(DASHES)], **more)


def band(x: np.ndarray, low: np.ndarray, high: np.ndarray, name: str, colour: str, **more: Any) -> Spec:
    outline = np.concatenate([x, x[::-1]]), np.concatenate([high, low[::-1]])
    return line(*outline, name, width=0, fill="toself", fillcolor=colour, hoverinfo="skip", **more)


def segments(x: np.ndarray, start: np.ndarray, end: np.ndarray, name: str = "", **more: Any) -> Spec:
    """Upright strokes, as one trace."""
    heights = np.column_stack([start, end, np.full(len(x), np.nan)]).ravel()
    return line(labels(np.repeat(x, 3)), heights, name, RED, width=1.2, hoverinfo="skip", **more)


def click_targets(x: Any, y: Any, **more: Any) -> Spec:
    """Streamlit reports clicks on markers only, so invisible ones lie over contours and cells."""
    hidden = {"marker": {"opacity": 0}}
    return points(x, y, marker={"size": 14, "opacity": 0}, selected=hidden, unselected=hidden, **more)


def note(words: str) -> list[Spec]:
    """A remark in the chart's lower right corner."""
    corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "xanchor": "right", "yanchor": "bottom"}
    return [corner | {"text": words, "showarrow": False, "font": {"size": 11, "color": GREY}}] if words else []
