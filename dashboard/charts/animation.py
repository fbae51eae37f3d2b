"""The path, the curve and the cost, moving together on frames."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from core.explain import Backdrop, Landscape, Progress
from core.support.arrays import Floats, Indices
from core.support.wording import figure as written
from dashboard.charts.base import (
    LEGEND,
    ORANGE,
    Figure,
    Spec,
    axis,
    click_targets,
    figure,
    line,
    log_axis,
    padded,
    points,
    segments,
)
from dashboard.charts.descent import bowl, cost_traces, theta_axes
from dashboard.charts.fit import curve_traces, dot_traces, feature_axis, sample_note, target_axis
from dashboard.charts.scrubber import player

_LOG_STEPS_FROM = 1_000

_ON_CURVE: Spec = {"xaxis": "x2", "yaxis": "y2", "hoverinfo": "skip", "showlegend": False}
_ON_COST: Spec = {"xaxis": "x3", "yaxis": "y3", "hoverinfo": "skip"}


class Scene(NamedTuple):
    """The model on its rows."""

    x: Spec
    y: Spec
    still: list[Spec]
    moving: list[list[Spec]]  # for each frame; only their y or z may differ
    notes: Sequence[Spec] = ()


class Walk(NamedTuple):
    land: Landscape
    path: Floats  # (frames, 2)
    heights: Floats | None  # the path's on the landscape, which is then drawn as a surface


class _Place(NamedTuple):
    x: tuple[float, float]
    y: tuple[float, float]


# Where the landscape, the curve and the cost stand.
_SIDE_BY_SIDE = _Place((0, 0.5), (0, 1)), _Place((0.6, 1), (0.52, 1)), _Place((0.6, 1), (0, 0.3))
_STACKED = _Place((0, 1), (0.66, 1)), _Place((0, 1), (0.33, 0.57)), _Place((0, 1), (0, 0.17))
_NO_LANDSCAPE = _Place((0, 1), (0, 1)), _Place((0, 1), (0.52, 1)), _Place((0, 1), (0, 0.3))


def curve_scene(backdrop: Backdrop, curves: Mapping[str, Floats], fitted: Floats) -> Scene:
    """Each curve is (frames, points), and `fitted` is (frames, rows)."""
    dots, moving = backdrop.training, []
    for frame, predicted in enumerate(fitted):
        now = {level: curve[frame] for level, curve in curves.items()}
        moving.append([segments(dots.x, dots.y, predicted), *curve_traces(backdrop, now)])
    first = None if backdrop.log_y else fitted[0].clip(*padded(dots.y, 1))
    return Scene(
        feature_axis(backdrop), target_axis(backdrop, first), dot_traces(backdrop), moving, sample_note(backdrop)
    )


def animation(progress: Progress, shown: Indices, scene: Scene, walk: Walk | None, *, narrow: bool) -> Figure:
    """`shown` are the frames' places in the progress. With one coefficient there is no landscape to walk on."""
    steps, costs = progress.iterations, progress.costs

    def moving(frame: int) -> list[Spec]:
        now = shown[frame : frame + 1]
        traces = [each | _ON_CURVE for each in scene.moving[frame]]
        traces.append(points(steps[now], costs[now], "", ORANGE, size=9, **_ON_COST))
        return traces + ([_path(walk, frame)] if walk else [])

    frames = [{"name": str(frame), "data": [_changing(each) for each in moving(frame)]} for frame in range(len(shown))]
    traces = [
        *moving(len(shown) - 1),
        *(each | _ON_CURVE for each in scene.still),
        *(each | _ON_COST for each in cost_traces(progress)),
    ]
    of_land, of_curve, of_cost = _NO_LANDSCAPE if walk is None else _STACKED if narrow else _SIDE_BY_SIDE
    step_axis = axis("iteration", range=padded(steps, 0.03))
    if steps[-1] > _LOG_STEPS_FROM:
        step_axis = log_axis("iteration", 1, steps[-1])
    cost_axis = log_axis("cost J", max(progress.optimum, 1e-9 * costs[0]), np.nanmax(costs), most_ticks=4)
    layout: Spec = {
        "xaxis2": scene.x | {"domain": of_curve.x, "anchor": "y2"},
        "yaxis2": scene.y | {"domain": of_curve.y, "anchor": "x2"},
        "xaxis3": step_axis | {"domain": of_cost.x, "anchor": "y3"},
        "yaxis3": cost_axis | {"domain": of_cost.y, "anchor": "x3"},
        "legend": LEGEND | {"x": of_cost.x[0], "y": of_cost.y[1], "yref": "paper", "yanchor": "bottom"},
        "annotations": [each | {"y": of_curve.y[0]} for each in scene.notes],
    }
    across: Spec = {"visible": False}
    up: Spec = {"visible": False}
    if walk and walk.heights is not None:
        traces.append(_surface(walk.land))
        layout["scene"] = _surface_axes(walk.land, of_land)
    elif walk:
        targets = np.meshgrid(walk.land.across[1::2], walk.land.up[1::2])
        hint = "start at (%{x:.3g}, %{y:.3g})<extra></extra>"
        traces += [*bowl(walk.land), click_targets(*(each.ravel() for each in targets), hovertemplate=hint)]
        across, up = (each | {"domain": span} for each, span in zip(theta_axes(walk.land), of_land, strict=True))
    names = [f"{steps[place]:,}, J = {written(costs[place], 6)}" for place in shown]
    layout |= player(names, "step ", narrow=narrow)
    return figure(traces, across, up, 980 if narrow else 580, frames, **layout)


def _changing(trace: Spec) -> Spec:
    is_in_scene = trace.get("xaxis") == _ON_CURVE["xaxis"]
    keys = ["type", "z" if "z" in trace else "y"] if is_in_scene else ["type", "x", "y", "z"]
    return {key: trace[key] for key in keys if key in trace}


def _path(walk: Walk, frame: int) -> Spec:
    across, up = walk.path[: frame + 1].T
    path = line(across, up, width=2 if walk.heights is None else 5, mode="lines+markers", hoverinfo="skip")
    if walk.heights is None:
        return path | {"marker": {"size": 6}, "unselected": {"marker": {"opacity": 1}}}
    return path | {"type": "scatter3d", "z": walk.heights[: frame + 1], "marker": {"size": 3}}


def _surface(land: Landscape) -> Spec:
    shades = [[0, "#bcd8f7"], [1, "#2468b4"]]
    heights = {"type": "surface", "x": land.across, "y": land.up, "z": land.costs}
    return heights | {"colorscale": shades, "opacity": 0.55, "showscale": False, "hoverinfo": "skip"}


def _surface_axes(land: Landscape, place: _Place) -> Spec:
    return {
        "domain": place._asdict(),
        "xaxis": {"title": {"text": land.names[0]}, "range": land.across[[0, -1]]},
        "yaxis": {"title": {"text": land.names[1]}, "range": land.up[[0, -1]]},
        "zaxis": {"title": {"text": "J"}, "range": [0, float(np.nanmax(land.costs))]},
        "aspectmode": "manual",
        "aspectratio": {"x": 1, "y": 1, "z": 0.7},
        "camera": {"eye": {"x": -1.1, "y": -1.4, "z": 1.15}, "center": {"z": -0.15}},
    }
