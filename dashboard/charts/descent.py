"""The descent: its cost, its path, and races."""

from collections.abc import Sequence

import numpy as np

from core.explain import Landscape, Progress, Runner
from core.support.arrays import Floats
from core.support.wording import figure as written
from dashboard.charts.base import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    Figure,
    Spec,
    axis,
    figure,
    line,
    log_axis,
    padded,
    points,
    series,
)

_WILD_STEPS_DRAWN = 25
_RINGS = [[0, "rgba(57,135,221,0.9)"], [1, "rgba(57,135,221,0.3)"]]


def cost_chart(progress: Progress, log: bool = False) -> Figure:
    costs, others = progress.costs, [] if progress.on_test is None else [progress.on_test]
    heights = axis("cost J", range=padded(np.concatenate([costs, [progress.optimum], *others]), 0.05))
    if log:
        heights = log_axis("cost J", max(progress.optimum, costs.min() / 1e3, costs[0] / 1e18), costs.max())
    return figure(cost_traces(progress), axis("iteration"), heights)


def cost_traces(progress: Progress) -> list[Spec]:
    steps, costs, floor = progress.iterations, progress.costs, progress.optimum
    traces = [
        line(steps, costs, "cost", BLUE, mode="lines+markers" if steps[-1] < 30 else "lines"),
        # A logarithmic axis has no step 0, so the line has a point at the next one too.
        line(steps[[0, min(len(steps) - 1, 1), -1]], [floor] * 3, f"optimum: {written(floor)}", GREEN, "dash", 1.5),
    ]
    if progress.without_penalty is not None:
        traces.append(line(steps, progress.without_penalty, "training, no penalty", GREY, "dashdot", 2))
    if progress.on_test is not None:
        traces.append(line(steps, progress.on_test, "test set", PURPLE, "dot", 2))
    if progress.is_finished_by_solver:
        drop = steps[[-1, -1]], [costs[-1], floor]
        traces.append(line(*drop, "finished by the exact solver", ORANGE, "dot", mode="lines+markers"))
    return traces


def contours(across: Floats, up: Floats, costs: Floats) -> Spec:
    # Even steps in the root of the excess give evenly spaced rings on a bowl.
    return {
        "type": "contour",
        "x": across,
        "y": up,
        "z": np.sqrt(costs - np.nanmin(costs)),
        "colorscale": _RINGS,
        "showscale": False,
        "ncontours": 14,
        "hoverinfo": "skip",
        "contours": {"coloring": "lines"},
        "line": {"width": 1.2},
    }


def theta_axes(land: Landscape) -> list[Spec]:
    return [
        axis(f"{name} ({term})", range=[values[0], values[-1]], showgrid=False)
        for name, term, values in zip(land.names, land.terms, (land.across, land.up), strict=True)
    ]


def bowl(land: Landscape) -> list[Spec]:
    best = land.optimum
    return [
        contours(land.across, land.up, land.costs),
        points(best[:1], best[1:], "", GREEN, "star", 11, hoverinfo="skip"),
    ]


def race_costs(runners: Sequence[Runner], by: str = "iteration", log_x: bool = False) -> Figure:
    first = int(log_x)  # a logarithm has no place for step 0
    places = [(each.epochs if by == "epoch" else each.run.history.iterations)[first:] for each in runners]
    gaps = [each.gaps for each in runners]
    traces = [series(number, places[number], gaps[number][first:], each.name) for number, each in enumerate(runners)]
    start, every_place = max(each[0] for each in gaps), np.concatenate([*places, [1]])
    lowest, highest = min(each.min() for each in gaps), max(each.max() for each in gaps)
    heights = log_axis("cost above the optimum", max(lowest, start / 1e8), min(highest, 100 * start))
    return figure(traces, log_axis(by, every_place.min(), every_place.max()) if log_x else axis(by), heights, 400)


def race_paths(runners: Sequence[Runner], land: Landscape) -> Figure:
    """Paths that bounce are cut short and lie underneath, or they would paint over the rest."""
    paths = []
    for number, runner in enumerate(runners):
        bounces = runner.run.rate.initial > runner.run.stable_rate / 2
        across, up = runner.run.history.thetas[: _WILD_STEPS_DRAWN if bounces else None, land.pair].T
        paths.append(series(number, across, up, runner.name, width=1.2 if bounces else 3, legendrank=number))
    across_axis, up_axis = theta_axes(land)
    return figure([*bowl(land), *reversed(paths)], across_axis, up_axis, 400)
