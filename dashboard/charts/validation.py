"""Held-out error, and how a fit responds to its settings."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.explain.section import Section
from core.explain.studies import LearningCurve
from core.support.arrays import Floats
from core.support.wording import figure as written
from core.validation.search import Candidate, Search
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
    log_axis,
    points,
    series,
    text,
)
from dashboard.charts.fit import on_data
from dashboard.charts.scrubber import scrubber

_MARKS = {
    "lowest error": (GREEN, "star-open", 18),
    "recommended": (PURPLE, "square-open", 24),
    "in use": (GREY, "circle-open", 32),
}


def _marked(search: Search, in_use: Candidate | None) -> dict[str, Candidate]:
    candidates = {"lowest error": search.best, "recommended": search.chosen, "in use": in_use}
    return {name: candidate for name, candidate in candidates.items() if candidate and candidate.scored}


def _error_axis(errors: Floats, ceiling: float) -> Spec:
    """Logarithmic, and cut off where one wild candidate would squeeze the rest."""
    top = min(float(np.nanmax(errors)), ceiling) or 1.0
    bottom = min(max(float(np.nanmin(errors)), top * 1e-6), top)
    return log_axis("mean squared error", bottom / 1.1, top * 1.1)


def error_by_degree(search: Search, in_use: Candidate) -> Figure:
    column, degrees = search.lambdas.index(in_use.lambda_), list(search.degrees)
    train, validation = search.train_mse[:, column], search.validation_mse[:, column]
    spread = {"type": "data", "array": search.validation_se[:, column], "thickness": 1.2}
    traces = [
        line(degrees, train, "training", BLUE, "dash", 2, mode="lines+markers"),
        line(degrees, validation, "validation ± standard error", mode="lines+markers", error_y=spread),
        line([degrees[0], degrees[-1]], [search.baseline_mse] * 2, "predicting the mean", GREY, "dot", 1.5),
    ]
    for name, each in _marked(search, in_use).items():
        label = name + (f" (λ = {each.lambda_:g})" if each.lambda_ != in_use.lambda_ else "")
        traces.append(points([each.degree], [each.validation_mse], label, *_MARKS[name]))
    heights = _error_axis(np.concatenate([train, validation, [search.baseline_mse]]), 5 * search.baseline_mse)
    return figure(
        traces,
        axis("degree", dtick=1),
        heights,
        380,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemsizing": "constant"},
    )


def heat_map(search: Search, in_use: Candidate | None) -> Figure:
    """Cells stand at (place among the lambdas, degree)."""
    rmse, places = np.sqrt(search.validation_mse), np.arange(len(search.lambdas))
    best = np.sqrt(search.best.validation_mse) or 1.0
    # Shades follow the logarithm of the excess over the best, since the contest is among the close ones.
    cells = {
        "type": "heatmap",
        "x": places,
        "y": list(search.degrees),
        "z": np.log10(np.clip(rmse / best - 1, 0.003, 3)),
        "zmin": -2.5,
        "zmax": 0.5,
        "colorscale": [[0, "#eaf3fd"], [1, "#1d4f8a"]],
        "hoverinfo": "skip",
        "xgap": 1,
        "ygap": 1,
        "colorbar": {
            "tickvals": [-2.5, -2, -1, 0],
            "ticktext": ["best", "+1%", "+10%", "+100%"],
            "thickness": 12,
            "title": {"text": "RMSE"},
        },
    }
    across, up = np.meshgrid(places, search.degrees)
    hints = [
        f"degree {degree}, λ = {lambda_:g}<br>RMSE {written(rmse[row, column])}"
        for row, degree in enumerate(search.degrees)
        for column, lambda_ in enumerate(search.lambdas)
    ]
    traces = [cells, click_targets(across.ravel(), up.ravel(), text=hints, hoverinfo="text")]
    for name, each in _marked(search, in_use).items():
        colour, symbol, size = _MARKS[name]
        traces.append(
            points(
                [search.lambdas.index(each.lambda_)],
                [each.degree],
                name,
                colour,
                symbol,
                size * 2 // 3,
                hoverinfo="skip",
            )
        )
    ticks = {"tickvals": places[::2], "ticktext": [f"{value:g}" for value in search.lambdas[::2]], "showgrid": False}
    return figure(
        traces, axis("λ", range=[-0.5, len(places) - 0.5], **ticks), axis("degree", dtick=1, showgrid=False), 440
    )


def morph(section: Section, curves: Floats, names: Sequence[str], active: int, prefix: str) -> Figure:
    frames = [{"name": str(number), "data": [{"type": "scatter", "y": curve}]} for number, curve in enumerate(curves)]
    first = line(labels(section.axis), curves[active])
    return on_data(section, [first], height=420, frames=frames, sliders=[scrubber(names, active, prefix)])


def path_chart(path: pd.DataFrame, lambda_: float) -> Figure:
    lambdas, values = path.index.to_numpy(), path.to_numpy()
    traces = [series(number, lambdas, values[:, number], text(name), width=2) for number, name in enumerate(path)]
    if lambda_:
        traces.append(line([lambda_] * 2, [np.nanmin(values), np.nanmax(values)], "λ in use", GREY, "dot", 1.5))
    return figure(traces, log_axis("λ", lambdas[0], lambdas[-1]), axis("coefficient θ", zeroline=True), 400, legend={})


def learning_chart(curve: LearningCurve, baseline: float) -> Figure:
    traces = [
        line(curve.rows, curve.train_mse, "training", BLUE, "dash", 2, mode="lines+markers"),
        line(curve.rows, curve.validation_mse, "validation", mode="lines+markers"),
    ]
    errors = np.concatenate([curve.train_mse, curve.validation_mse, [baseline]])
    return figure(
        traces, log_axis("training rows", curve.rows[0], curve.rows[-1]), _error_axis(errors, 5 * baseline), 380
    )


def fold_map(roles: Floats, feature: str, total: int) -> Figure:
    cells = {
        "type": "heatmap",
        "z": roles,
        "y0": 1,
        "x0": 1,
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "hoverinfo": "skip",
        "ygap": 1,
        "colorscale": [[0, "rgba(135,145,160,0.25)"], [1, ORANGE]],
    }
    key = [
        points([None], [None], name, colour, "square", 9)
        for name, colour in (("held out", ORANGE), ("trained on", "#d5d9de"))
    ]
    rows = f"{roles.shape[1]:,} of {total:,} rows" if roles.shape[1] < total else "rows"
    across = axis(f"{rows}, in order of {feature}", showgrid=False)
    return figure([cells, *key], across, axis("fold", autorange="reversed", showgrid=False, tickformat="d"))


def fold_curves(section: Section, curves: Sequence[Floats]) -> Figure:
    x = labels(section.axis)
    traces = [
        line(x, curve, "" if number else "one fold's curve", width=1, opacity=0.6, hoverinfo="skip")
        for number, curve in enumerate(curves)
    ]
    return on_data(section, traces)
