"""The descent: its cost, its path, and races."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core import Fit
from core.arrays import Floats
from core.descent.landscape import Landscape, cost_history, key_frames, on_slice, theta_names
from core.descent.races import Runner
from core.problem import Problem
from core.section import Section
from core.wording import figure as written
from dashboard.charts.base import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    Figure,
    Spec,
    axis,
    click_targets,
    figure,
    labels,
    line,
    padded,
    points,
    scrubber,
    segments,
    series,
)
from dashboard.charts.fit import feature_axis, sample_note

ANIMATED_POINTS = 60
_VISIBLE_FINISH = 1e-6
_RINGS = [[0, "rgba(57,135,221,0.9)"], [1, "rgba(57,135,221,0.3)"]]


def cost_chart(fit: Fit, log: bool = False) -> Figure:
    return figure(_cost_traces(fit), axis("iteration"), axis("cost J", type="log" if log else "linear"))


def _cost_traces(fit: Fit) -> list[Spec]:
    history, floor = fit.run.history, fit.problem.optimum_cost
    traces = [
        line(history.iterations, history.costs, "cost", BLUE, mode="lines+markers" if history.steps < 30 else "lines"),
        line([0, history.steps], [floor, floor], f"optimum: {written(floor)}", GREEN, "dash", 1.5),
    ]
    costs = cost_history(fit.problem, history)
    if "test_cost" in costs:
        if fit.problem.lambda_:
            traces.append(
                line(history.iterations, costs.training_cost.to_numpy(), "training, no penalty", GREY, "dashdot", 2)
            )
        traces.append(line(history.iterations, costs.test_cost.to_numpy(), "test set", PURPLE, "dot", 2))
    if fit.run.solver_share > _VISIBLE_FINISH:
        drop = [history.steps] * 2, [history.costs[-1], floor]
        traces.append(line(*drop, "finished by the exact solver", ORANGE, "dot", mode="lines+markers"))
    return traces


def contours(across: Floats, up: Floats, costs: Floats) -> Spec:
    # Even steps in the root of the excess give evenly spaced rings on a bowl.
    return {
        "type": "contour",
        "x": across,
        "y": up,
        "z": np.sqrt(costs - costs.min()),
        "colorscale": _RINGS,
        "showscale": False,
        "ncontours": 14,
        "hoverinfo": "skip",
        "contours": {"coloring": "lines"},
        "line": {"width": 1.2},
    }


def _theta_axes(problem: Problem, land: Landscape) -> list[Spec]:
    names = theta_names(problem)
    return [
        axis(f"{names[place]} ({problem.term_names[place]})", range=[values[0], values[-1]], showgrid=False)
        for place, values in zip(land.pair, (land.across, land.up), strict=True)
    ]


def _bowl(problem: Problem, land: Landscape) -> list[Spec]:
    best = problem.optimum[list(land.pair)]
    return [
        contours(land.across, land.up, land.costs),
        points(best[:1], best[1:], "", GREEN, "star", 11, hoverinfo="skip"),
    ]


def animation(fit: Fit, section: Section, land: Landscape | None, *, surface: bool, stacked: bool) -> Figure:
    """Path, curve and cost, moving together on frames. With one coefficient there is no landscape."""
    problem, history = fit.problem, fit.run.history
    surface = surface and land is not None
    on_curve: Spec = {"xaxis": "x2", "yaxis": "y2"}
    on_cost: Spec = {"xaxis": "x3", "yaxis": "y3"}
    x, y = section.points(section.rows)
    shown = key_frames(history)
    curves = problem.predict(history.thetas[shown], section.grid())
    fitted = problem.predict(history.thetas[shown], section.moved(section.rows.x))
    thetas = history.thetas[shown]

    def moving(frame: int) -> list[Spec]:
        step = shown[frame : frame + 1]
        traces = [
            segments(x, y, fitted[frame], **on_curve),
            line(labels(section.axis), curves[frame], hoverinfo="skip", **on_curve),
            points(history.iterations[step], history.costs[step], "", ORANGE, size=9, hoverinfo="skip", **on_cost),
        ]
        return traces + ([_path(problem, land, thetas[: frame + 1], surface)] if land else [])

    frames = [{"name": str(frame), "data": [_changing(each) for each in moving(frame)]} for frame in range(len(shown))]
    traces = [*moving(len(shown) - 1), points(labels(x), y, hoverinfo="skip", **on_curve)]
    traces += [each | on_cost | {"hoverinfo": "skip"} for each in _cost_traces(fit)]
    wide, top = [0.0, 1.0], [0.42, 1.0]
    places = [([0.0, 0.46], top), ([0.55, 1.0], top), (wide, [0.0, 0.27])]
    if stacked:
        places = [(wide, [0.68, 1.0]), (wide, [0.3, 0.58]), (wide, [0.0, 0.2])]
    positive = bool(problem.optimum_cost > 1e-12 * history.costs[0])
    layout: Spec = {
        "xaxis2": feature_axis(section, domain=places[1][0] if land else wide, anchor="y2"),
        "yaxis2": axis(
            fit.settings.target,
            range=padded(np.append(y, fitted[0].clip(*padded(y, 1)))),
            domain=places[1][1],
            anchor="x2",
        ),
        "xaxis3": axis("iteration", domain=places[2][0], anchor="y3", range=padded(history.iterations, 0.02)),
        "yaxis3": axis("cost J", domain=places[2][1], anchor="x3", type="log" if positive else "linear"),
        "legend": {
            "orientation": "h",
            "x": 1,
            "xanchor": "right",
            "y": places[2][1][1],
            "yanchor": "top",
            "bgcolor": "rgba(0,0,0,0)",
        },
        "annotations": [each | {"y": 1, "yanchor": "bottom"} for each in sample_note(section)],
    }
    across: Spec = {"visible": False}
    up: Spec = {"visible": False}
    if land and surface:
        traces.append(_surface(land))
        titles = [
            {"title": {"text": each["title"]["text"]}, "range": each["range"]} for each in _theta_axes(problem, land)
        ]
        layout["scene"] = {
            "domain": dict(zip("xy", places[0], strict=True)),
            "xaxis": titles[0],
            "yaxis": titles[1],
            "zaxis": {"title": {"text": "J"}, "range": [0, float(land.costs.max())]},
            "aspectmode": "cube",
            "camera": {"eye": {"x": -1.4, "y": -1.6, "z": 1.0}},
        }
    elif land:
        targets = np.meshgrid(land.across[1::2], land.up[1::2])
        hint = "start at (%{x:.3g}, %{y:.3g})<extra></extra>"
        traces += [*_bowl(problem, land), click_targets(*(each.ravel() for each in targets), hovertemplate=hint)]
        across, up = (
            each | {"domain": place} for each, place in zip(_theta_axes(problem, land), places[0], strict=True)
        )
    names = [f"{history.iterations[step]:,}, J = {written(history.costs[step], 6)}" for step in shown]
    layout |= scrubber(names, len(shown) - 1, "step ", redraw=surface, player=True)
    return figure(traces, across, up, 900 if stacked else 560, frames, **layout)


def _changing(trace: Spec) -> Spec:
    return {key: value for key, value in trace.items() if key in ("type", "x", "y", "z")}


def _path(problem: Problem, land: Landscape, thetas: Floats, surface: bool) -> Spec:
    pair = thetas[:, land.pair]
    steady = {"marker": {"opacity": 1}}
    path = line(
        pair[:, 0], pair[:, 1], width=2, mode="lines+markers", marker={"size": 3 if surface else 6}, hoverinfo="skip"
    )
    return path | (
        {"type": "scatter3d", "z": on_slice(problem, land.pair, pair)} if surface else {"unselected": steady}
    )


def _surface(land: Landscape) -> Spec:
    shades = [[0, "#bcd8f7"], [1, "#2468b4"]]
    heights = {"type": "surface", "x": land.across, "y": land.up, "z": land.costs}
    return heights | {"colorscale": shades, "opacity": 0.65, "showscale": False, "hoverinfo": "skip"}


def race_costs(runners: Sequence[Runner], by: str = "iteration", log_x: bool = False) -> Figure:
    traces = [
        series(number, runner.epochs if by == "epoch" else runner.run.history.iterations, runner.gaps, runner.name)
        for number, runner in enumerate(runners)
    ]
    start: Any = np.log10(max(trace["y"][0] for trace in traces) or 1.0)
    if log_x:
        traces = [trace | {"x": trace["x"][1:], "y": trace["y"][1:]} for trace in traces]  # it has no place for 0
    heights = axis("cost above the optimum", type="log", range=[start - 8, start + 2])
    return figure(traces, axis(by, type="log" if log_x else "linear"), heights, 400)


def race_paths(runners: Sequence[Runner], land: Landscape) -> Figure:
    problem = runners[0].problem
    traces = _bowl(problem, land) + [
        series(
            number,
            runner.run.history.thetas[:, land.pair[0]],
            runner.run.history.thetas[:, land.pair[1]],
            runner.name,
            width=1.6,
            mode="lines+markers",
            marker={"size": 4},
        )
        for number, runner in enumerate(runners)
    ]
    across, up = _theta_axes(problem, land)
    return figure(traces, across, up, 400)
