"""Charts of the textbook's plain functions and lines."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.explain.lessons import Function
from core.optimizers.descent.loop import History
from core.support.arrays import Floats
from dashboard.charts.base import (
    BLUE,
    COLOURS,
    DASHES,
    GREEN,
    RED,
    Figure,
    axis,
    data_points,
    figure,
    line,
    padded,
    points,
    segments,
    series,
)
from dashboard.charts.descent import contours


def line_with_errors(x: Floats, y: Floats, predicted: Floats, marked: np.ndarray) -> Figure:
    order = np.argsort(x)
    errors = segments(x[marked], y[marked], predicted[marked], "error", line={"color": RED, "width": 2, "dash": "dot"})
    traces = [errors, line(x[order], predicted[order], "your line"), data_points(x, y, "data")]
    return figure(traces, axis("size"), axis("price", range=padded(np.append(y, 0), 0.15)))


def forecasts(x: Floats, y: Floats, grid: Floats, curves: Mapping[int, Floats]) -> Figure:
    """Each degree's curve, with its last value marked."""
    traces = [data_points(x, y, "data")]
    for number, (degree, curve) in enumerate(curves.items(), 1):
        traces.append(series(number, grid, curve, f"degree {degree}"))
        label = {"mode": "markers+text", "text": [f"{curve[-1]:.1f}"], "textposition": "middle right"}
        traces.append(points(grid[-1:], curve[-1:], "", COLOURS[number], "circle-open", 9) | label)
    return figure(traces, axis("x", range=[grid[0] - 0.2, grid[-1] + 0.6]), axis("y"))


def walk_on_curve(function: Function, history: History, tangent_at: float, reach: float = 3.0) -> Figure:
    theta, values = function.curve(reach)
    traces = [
        line(theta, values, "J", BLUE),
        line(*function.tangent(tangent_at), "tangent", GREEN, "dash"),
        line(history.thetas[:, 0], history.costs, "steps", width=1.5, mode="lines+markers", marker={"size": 9}),
    ]
    return figure(traces, axis("x", range=[-reach, reach]), axis("J", range=padded(values)))


def walks_on_surface(function: Function, histories: Sequence[History], reach: float) -> Figure:
    grid, values = function.surface(reach)
    traces = [contours(grid, grid, values)]
    for number, history in enumerate(histories, 1):
        style = COLOURS[1 + (number - 1) % (len(COLOURS) - 1)], DASHES[(number - 1) % len(DASHES)], 1.6
        name = f"ends at J = {history.costs[-1]:.3g}"
        traces.append(
            line(history.thetas[:, 0], history.thetas[:, 1], name, *style, mode="lines+markers", marker={"size": 5})
        )
    limits = {"range": [-reach, reach], "showgrid": False, "constrain": "domain"}
    return figure(traces, axis("θ₀", **limits), axis("θ₁", scaleanchor="x", **limits), 400, legend={})
