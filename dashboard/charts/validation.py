"""Held-out error, and how a fit responds to its settings."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.explain import Backdrop, LearningCurve, Loss, Scored, Search, Sweep
from core.support.arrays import Floats
from core.support.wording import figure as written
from dashboard.charts.base import (
    BLUE,
    GREEN,
    GREY,
    LEGEND,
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
    shortened,
)
from dashboard.charts.fit import on_data
from dashboard.charts.scrubber import scrubber

_MARKS = {
    "lowest error": (GREEN, "star-open", 18),
    "recommended": (PURPLE, "square-open", 24),
    "in use": (GREY, "circle-open", 32),
}
_MARKS_LEGEND = LEGEND | {"itemsizing": "constant", "maxheight": 0.4}


def _marked(search: Search, in_use: Scored | None) -> dict[str, Scored]:
    candidates = {"lowest error": search.best, "recommended": search.chosen, "in use": in_use}
    return {name: scored for name, scored in candidates.items() if scored and scored.is_scored}


def _error_axis(loss: Loss, errors: Floats, baseline: float) -> Spec:
    """Logarithmic, and cut off where one wild candidate would squeeze the rest."""
    errors = np.append(errors[np.isfinite(errors)], baseline)
    top = min(float(errors.max()), 5 * baseline) or 1.0
    bottom = min(max(float(errors.min()), top * 1e-6), top)
    return log_axis(loss.error_name, float(loss.readable(bottom)) / 1.05, float(loss.readable(top)) * 1.05)


def _error_bars(loss: Loss, errors: Floats, standard_errors: Floats) -> Spec:
    low, middle, high = (loss.readable((errors + side * standard_errors).clip(min=0)) for side in (-1, 0, 1))
    return {"type": "data", "array": high - middle, "arrayminus": middle - low, "thickness": 1.2}


def error_by_degree(sweep: Sweep, in_use: Scored | None) -> Figure:
    loss, degrees, lambda_ = sweep.loss, list(sweep.degrees), (in_use or sweep.chosen).candidate.asked_lambda
    train, validation, standard_errors = (
        sweep.grid(each)[:, sweep.lambdas.index(lambda_)]
        for each in (sweep.train_errors, sweep.validation_errors, sweep.validation_se)
    )
    bars, baseline = _error_bars(loss, validation, standard_errors), loss.readable(sweep.baseline_error)
    traces = [
        line(degrees, loss.readable(train), "training", BLUE, "dash", 2, mode="lines+markers"),
        line(degrees, loss.readable(validation), "validation ± standard error", mode="lines+markers", error_y=bars),
        line([degrees[0], degrees[-1]], [baseline] * 2, f"predicting {sweep.baseline_name}", GREY, "dot", 1.5),
    ]
    for name, each in _marked(sweep, in_use).items():
        label = name + (f" (λ = {each.lambda_:g})" if each.lambda_ != lambda_ else "")
        traces.append(points([each.degree], [loss.readable(each.validation_error)], label, *_MARKS[name]))
    heights = _error_axis(loss, np.concatenate([train, validation]), sweep.baseline_error)
    return figure(traces, axis("degree", dtick=1), heights, 400, legend=_MARKS_LEGEND)


def error_by_candidate(search: Search, shown: Sequence[Scored], in_use: Scored | None) -> Figure:
    """A line for each, under its label: beside the lines, long labels would leave them no room."""
    loss, places = search.loss, np.arange(len(shown))
    train, validation = np.array([(each.train_error, each.validation_error) for each in shown]).T
    bars = _error_bars(loss, validation, search.standard_error(np.array([each.fold_errors for each in shown])))
    baseline = [loss.readable(search.baseline_error)] * 2
    traces = [
        points(loss.readable(train), places, "training", BLUE, "diamond-open", hoverinfo="x"),
        points(loss.readable(validation), places, "validation ± standard error", ORANGE, error_x=bars, hoverinfo="x"),
        line(baseline, [-1, len(shown)], search.baseline_name, GREY, "dot", 1.5, hoverinfo="x"),
    ]
    for name, each in _marked(search, in_use).items():
        if each in shown:
            colour, symbol, size = _MARKS[name]
            at = [loss.readable(each.validation_error)], [shown.index(each)]
            traces.append(points(*at, name, colour, symbol, size * 2 // 3, hoverinfo="skip"))
    left = {"xref": "paper", "x": 0, "xanchor": "left", "yanchor": "bottom", "yshift": 11, "showarrow": False}
    names = [left | {"y": place, "text": shortened(each.label, 60)} for place, each in enumerate(shown)]
    across = _error_axis(loss, np.concatenate([train, validation]), search.baseline_error)
    up = axis("", range=[len(shown) - 0.6, -0.8], tickvals=places, ticktext=[""] * len(shown))
    return figure(traces, across, up, 150 + 48 * len(shown), annotations=names, legend=_MARKS_LEGEND)


def heat_map(search: Sweep, in_use: Scored | None) -> Figure:
    """Cells stand at (place among the lambdas, degree)."""
    loss, places = search.loss, np.arange(len(search.lambdas))
    errors = np.asarray(loss.readable(search.grid(search.validation_errors)))
    best = loss.readable(search.best.validation_error) or 1.0
    # Shades follow the logarithm of the excess over the best, since the contest is among the close ones.
    cells = {
        "type": "heatmap",
        "x": places,
        "y": list(search.degrees),
        "z": np.log10(np.clip(errors / best - 1, 0.003, 3)),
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
            "title": {"text": "error"},
        },
    }
    across, up = np.meshgrid(places, search.degrees)
    hints = [
        f"degree {degree}, λ = {lambda_:g}<br>{loss.error_name} {written(errors[row, column])}"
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


def morph(backdrop: Backdrop, curves: Sequence[Floats], names: Sequence[str], active: int, prefix: str) -> Figure:
    frames = [{"name": str(number), "data": [{"type": "scatter", "y": curve}]} for number, curve in enumerate(curves)]
    first = line(labels(backdrop.axis), curves[active])
    return on_data(backdrop, [first], height=420, frames=frames, sliders=[scrubber(names, active, prefix)])


def path_chart(path: pd.DataFrame, lambda_: float) -> Figure:
    lambdas, values = path.index.to_numpy(), path.to_numpy()
    traces = [series(number, lambdas, values[:, number], shortened(name), width=2) for number, name in enumerate(path)]
    if lambda_:
        traces.append(line([lambda_] * 2, [np.nanmin(values), np.nanmax(values)], "λ in use", GREY, "dot", 1.5))
    return figure(traces, log_axis("λ", lambdas[0], lambdas[-1]), axis("coefficient θ", zeroline=True), 440)


def learning_chart(curve: LearningCurve, loss: Loss, baseline: float) -> Figure:
    traces = [
        line(curve.rows, loss.readable(curve.train_errors), "training", BLUE, "dash", 2, mode="lines+markers"),
        line(curve.rows, loss.readable(curve.validation_errors), "validation", mode="lines+markers"),
    ]
    errors = np.concatenate([curve.train_errors, curve.validation_errors])
    return figure(
        traces, log_axis("training rows", curve.rows[0], curve.rows[-1]), _error_axis(loss, errors, baseline), 380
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
    across = axis(f"{rows}, by {feature}", showgrid=False)
    return figure([cells, *key], across, axis("fold", autorange="reversed", showgrid=False, tickformat="d"))


def fold_curves(backdrop: Backdrop, curves: Sequence[Floats]) -> Figure:
    x = labels(backdrop.axis)
    traces = [
        line(x, curve, "" if number else "one fold's curve", width=1, opacity=0.6, hoverinfo="skip")
        for number, curve in enumerate(curves)
    ]
    return on_data(backdrop, traces)
