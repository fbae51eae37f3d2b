"""The descent: its cost, its path, and races."""

from collections.abc import Sequence

import numpy as np

from core import Fit
from core.explain.landscape import Landscape, cost_history, theta_names
from core.explain.races import Runner
from core.optimizers.problem import Problem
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
    points,
    series,
)

_WILD_STEPS_DRAWN = 25
_VISIBLE_FINISH = 1e-6
_RINGS = [[0, "rgba(57,135,221,0.9)"], [1, "rgba(57,135,221,0.3)"]]


def cost_chart(fit: Fit, log: bool = False) -> Figure:
    costs = fit.run.history.costs
    heights = log_axis("cost J", max(fit.problem.optimum_cost, costs.min() / 1e3, costs[0] / 1e18), costs.max())
    return figure(cost_traces(fit), axis("iteration"), heights if log else axis("cost J"))


def cost_traces(fit: Fit) -> list[Spec]:
    history, floor = fit.run.history, fit.problem.optimum_cost
    traces = [
        line(history.iterations, history.costs, "cost", BLUE, mode="lines+markers" if history.steps < 30 else "lines"),
        line(
            history.iterations[[0, min(len(history.costs) - 1, 1), -1]],
            [floor] * 3,
            f"optimum: {written(floor)}",
            GREEN,
            "dash",
            1.5,
        ),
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


def theta_axes(problem: Problem, land: Landscape) -> list[Spec]:
    names = theta_names(problem)
    return [
        axis(f"{names[place]} ({problem.term_names[place]})", range=[values[0], values[-1]], showgrid=False)
        for place, values in zip(land.pair, (land.across, land.up), strict=True)
    ]


def bowl(problem: Problem, land: Landscape) -> list[Spec]:
    best = problem.optimum[list(land.pair)]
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
    problem, paths = runners[0].problem, []
    for number, runner in enumerate(runners):
        bounces = runner.run.rate.initial > runner.run.stable_rate / 2
        across, up = runner.run.history.thetas[: _WILD_STEPS_DRAWN if bounces else None, land.pair].T
        paths.append(series(number, across, up, runner.name, width=1.2 if bounces else 3, legendrank=number))
    across_axis, up_axis = theta_axes(problem, land)
    return figure([*bowl(problem, land), *reversed(paths)], across_axis, up_axis, 400)
