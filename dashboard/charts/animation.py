"""The path, the curve and the cost, moving together on frames."""

from typing import NamedTuple

import numpy as np

from core import Fit
from core.explain.landscape import Landscape, key_frames, on_slice, theta_names
from core.explain.section import Section
from core.optimizers.problem import Problem
from core.support.arrays import Floats
from core.support.wording import figure as written
from dashboard.charts.base import (
    ORANGE,
    Figure,
    Spec,
    axis,
    click_targets,
    data_points,
    figure,
    labels,
    line,
    log_axis,
    padded,
    points,
    segments,
)
from dashboard.charts.descent import bowl, cost_traces, theta_axes
from dashboard.charts.fit import feature_axis, sample_note
from dashboard.charts.scrubber import player

ANIMATED_POINTS = 150
_LOG_STEPS_FROM = 1_000

_ON_CURVE: Spec = {"xaxis": "x2", "yaxis": "y2", "hoverinfo": "skip"}
_ON_COST: Spec = {"xaxis": "x3", "yaxis": "y3", "hoverinfo": "skip"}


class _Place(NamedTuple):
    x: tuple[float, float]
    y: tuple[float, float]


# Where the landscape, the curve and the cost stand.
_SIDE_BY_SIDE = _Place((0, 0.5), (0, 1)), _Place((0.6, 1), (0.5, 1)), _Place((0.6, 1), (0, 0.33))
_STACKED = _Place((0, 1), (0.62, 1)), _Place((0, 1), (0.28, 0.52)), _Place((0, 1), (0, 0.17))
_NO_LANDSCAPE = _Place((0, 1), (0, 1)), _Place((0, 1), (0.5, 1)), _Place((0, 1), (0, 0.33))


def animation(fit: Fit, section: Section, land: Landscape | None, *, surface: bool, stacked: bool) -> Figure:
    """With one coefficient there is no landscape."""
    problem, history = fit.problem, fit.run.history
    x, y = section.points(section.rows)
    shown = key_frames(history)
    thetas = history.thetas[shown]
    curves = problem.predict(thetas, section.grid()[:, ::2] if not section.feature.is_category else section.grid())
    along = labels(section.axis if section.feature.is_category else section.axis[::2])
    fitted = problem.predict(thetas, section.moved(section.rows.x))

    def moving(frame: int) -> list[Spec]:
        step = shown[frame : frame + 1]
        traces = [
            segments(x, y, fitted[frame]) | _ON_CURVE,
            line(along, curves[frame], **_ON_CURVE),
            points(history.iterations[step], history.costs[step], "", ORANGE, size=9, **_ON_COST),
        ]
        return traces + ([_path(problem, land, thetas[: frame + 1], surface)] if land else [])

    frames = [{"name": str(frame), "data": [_changing(each) for each in moving(frame)]} for frame in range(len(shown))]
    traces = [
        *moving(len(shown) - 1),
        data_points(x, y, **_ON_CURVE),
        *(each | _ON_COST for each in cost_traces(fit)),
    ]
    of_land, of_curve, of_cost = _NO_LANDSCAPE if land is None else _STACKED if stacked else _SIDE_BY_SIDE
    steps = axis("iteration", range=padded(history.iterations, 0.03))
    if history.steps > _LOG_STEPS_FROM:
        steps = log_axis("iteration", 1, history.steps)
    heights = padded(np.append(y, fitted[0].clip(*padded(y, 1))))
    floor = max(problem.optimum_cost, 1e-9 * history.costs[0])
    layout: Spec = {
        "xaxis2": feature_axis(section, domain=of_curve.x, anchor="y2"),
        "yaxis2": axis(fit.settings.target, range=heights, domain=of_curve.y, anchor="x2"),
        "xaxis3": steps | {"domain": of_cost.x, "anchor": "y3"},
        "yaxis3": log_axis("cost J", floor, history.costs.max(), most_ticks=4) | {"domain": of_cost.y, "anchor": "x3"},
        "legend": {"orientation": "h", "x": of_cost.x[0], "y": of_cost.y[1], "yanchor": "bottom"},
        "annotations": [each | {"y": of_curve.y[0]} for each in sample_note(section)],
    }
    across: Spec = {"visible": False}
    up: Spec = {"visible": False}
    if land and surface:
        traces.append(_surface(land))
        layout["scene"] = _scene(problem, land, of_land)
    elif land:
        targets = np.meshgrid(land.across[1::2], land.up[1::2])
        hint = "start at (%{x:.3g}, %{y:.3g})<extra></extra>"
        traces += [*bowl(problem, land), click_targets(*(each.ravel() for each in targets), hovertemplate=hint)]
        across, up = (each | {"domain": span} for each, span in zip(theta_axes(problem, land), of_land, strict=True))
    names = [f"{history.iterations[step]:,}, J = {written(history.costs[step], 6)}" for step in shown]
    layout |= player(names, "step ", narrow=stacked)
    return figure(traces, across, up, 940 if stacked else 560, frames, **layout)


def _changing(trace: Spec) -> Spec:
    return {key: value for key, value in trace.items() if key in ("type", "x", "y", "z")}


def _path(problem: Problem, land: Landscape, thetas: Floats, surface: bool) -> Spec:
    pair = thetas[:, land.pair]
    path = line(pair[:, 0], pair[:, 1], width=5 if surface else 2, mode="lines+markers", hoverinfo="skip")
    if surface:
        return path | {"type": "scatter3d", "z": on_slice(problem, land.pair, pair), "marker": {"size": 3}}
    return path | {"marker": {"size": 6}, "unselected": {"marker": {"opacity": 1}}}


def _surface(land: Landscape) -> Spec:
    shades = [[0, "#bcd8f7"], [1, "#2468b4"]]
    heights = {"type": "surface", "x": land.across, "y": land.up, "z": land.costs}
    return heights | {"colorscale": shades, "opacity": 0.55, "showscale": False, "hoverinfo": "skip"}


def _scene(problem: Problem, land: Landscape, place: _Place) -> Spec:
    across, up = (theta_names(problem)[index] for index in land.pair)
    return {
        "domain": place._asdict(),
        "xaxis": {"title": {"text": across}, "range": land.across[[0, -1]]},
        "yaxis": {"title": {"text": up}, "range": land.up[[0, -1]]},
        "zaxis": {"title": {"text": "J"}, "range": [0, float(land.costs.max())]},
        "aspectmode": "manual",
        "aspectratio": {"x": 1, "y": 1, "z": 0.7},
        "camera": {"eye": {"x": -1.1, "y": -1.4, "z": 1.15}, "center": {"z": -0.15}},
    }
