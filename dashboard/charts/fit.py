"""The data with its curve."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from core import Fit, Model
from core.explain.diagnostics import Diagnostics
from core.explain.panels import Panel
from core.explain.section import Section
from core.model.intervals import LEVEL, bands
from core.support.arrays import Floats
from dashboard.charts.base import (
    COLOURS,
    GREY,
    ORANGE,
    RED,
    SYMBOLS,
    Figure,
    Spec,
    axis,
    band,
    figure,
    labels,
    line,
    note,
    padded,
    points,
    series,
    text,
)

PANEL_POINTS = 200
_CONFIDENCE, _PREDICTION = "rgba(232,113,10,0.25)", "rgba(135,145,160,0.16)"


def on_data(section: Section, traces: list[Spec], colour_by: str = "", height: int = 340, **more: Any) -> Figure:
    """Any curves over the section's points, on axes that the points set. The curves are the first traces."""
    dataset, (x, y) = section.problem.dataset, section.points(section.rows)
    frame, positions = dataset.columns.frame, section.rows.positions
    rows = frame.index[positions].to_numpy()
    dots = [points(labels(x), y, customdata=rows, hoverinfo="x+y", zorder=-1)]
    if colour_by:
        codes, levels = pd.factorize(frame[colour_by].iloc[positions].astype(object).fillna("(missing)"), sort=True)
        dots = [
            points(
                labels(x[codes == code]),
                y[codes == code],
                text(level),
                COLOURS[code % len(COLOURS)],
                SYMBOLS[code % len(SYMBOLS)],
                customdata=rows[codes == code],
                zorder=-1,
            )
            for code, level in enumerate(levels)
        ]
    if len(dataset.test):
        test_x, test_y = section.points(section.test_rows)
        test_rows = frame.index[section.test_rows.positions].to_numpy()
        dots.append(points(labels(test_x), test_y, "test set", GREY, "diamond-open", customdata=test_rows))
        y = np.concatenate([y, test_y])
    target = dataset.settings.target + (", other features held" if section.held else "")
    return figure(
        [*traces, *dots],
        feature_axis(section),
        axis(target, range=padded(y)),
        height,
        **{"annotations": sample_note(section)} | more,
    )


def feature_axis(section: Section, **more: Any) -> Spec:
    kind = {"number": "linear", "date": "date", "category": "category"}[section.feature.kind]
    return axis(section.feature.name, type=kind, **more)


def sample_note(section: Section) -> list[Spec]:
    shown, total = len(section.rows), len(section.problem.dataset.training)
    return note(f"{shown:,} of {total:,} rows drawn, extremes included" if shown < total else "")


def fitted_curve(
    fit: Fit,
    section: Section,
    colour_by: str = "",
    with_bands: bool = False,
    truth: Callable[[Floats], Floats] | None = None,
) -> Figure:
    x, traces = labels(section.axis), []
    levels = ("",) if section.split is None else fit.dataset.features[section.split].levels
    for number, level in enumerate(levels if fit.model else ()):
        grid = section.grid(number)
        y = fit.problem.predict(fit.run.theta, grid)
        if fit.model and with_bands and not section.feature.is_category:
            inputs = [fit.dataset.features.index(feature) for feature in fit.model.features]
            traces += _bands(fit.model, section.axis, grid[inputs], y, showlegend=number == 0)
        traces.append(series(number, x, y, f"fit: {text(level)}") if level else line(x, y, "fitted curve"))
    if truth:
        traces.append(line(x, truth(section.axis), "true curve", GREY, "dash", 1.8))
    return on_data(section, traces, colour_by)


def _bands(model: Model, x: np.ndarray, grid: Floats, y: Floats, level: float = LEVEL, **more: Any) -> list[Spec]:
    widths = bands(model, grid, level)
    return [
        band(x, y - width, y + width, f"{level:.0%} {name}", colour, **more)
        for name, width, colour in (
            ("prediction", widths.prediction, _PREDICTION),
            ("confidence", widths.confidence, _CONFIDENCE),
        )
        if width is not None
    ]


def predicted_against_actual(fit: Fit, section: Section) -> Figure:
    actual, predicted = section.rows.y, fit.problem.predict(fit.run.theta, section.rows.x)
    ends = padded(actual, 0.02)
    traces = [points(actual, predicted), line(ends, ends, "a perfect prediction", ORANGE, "dash", 2)]
    target = fit.settings.target
    return figure(traces, axis(f"actual {target}"), axis(f"predicted {target}"), annotations=sample_note(section))


def panel_chart(panel: Panel, along: str) -> Figure:
    section = Section.of(panel.problem, along, most_points=PANEL_POINTS)
    curve = panel.problem.predict(panel.problem.optimum, section.grid())
    above = [each | {"y": 1} for each in sample_note(section)]  # a small chart has no free corner
    return on_data(section, [line(labels(section.axis), curve)], height=240, showlegend=False, annotations=above)


def with_exclusions(fit: Fit, section: Section, excluded: pd.DataFrame, by_box: bool) -> Figure:
    """Points as they stand in the table, to select from."""
    frame, (name, target) = fit.dataset.columns.frame, (section.feature.name, fit.settings.target)
    shown = frame.iloc[np.concatenate([section.rows.positions, section.test_rows.positions])]
    traces = [
        points(labels(np.asarray(rows[name])), rows[target].to_numpy(), label, *style, customdata=rows.index.to_numpy())
        for rows, label, style in ((shown, "in the fit", ()), (excluded, "excluded", (RED, "x")))
    ]
    if fit.model:
        traces.append(
            line(
                labels(section.axis),
                fit.problem.predict(fit.run.theta, section.grid()),
                "fitted curve",
                hoverinfo="skip",
            )
        )
    heights = pd.concat([shown[target], excluded[target]]).to_numpy()
    return figure(
        traces,
        feature_axis(section),
        axis(target, range=padded(heights)),
        400,
        annotations=sample_note(section),
        dragmode="select" if by_box else "pan",
    )


def model_curve(model: Model, at: Floats, level: float) -> Figure:
    """The model by itself, along its first numeric feature through the point `at`."""
    along = next((index for index, feature in enumerate(model.features) if not feature.is_category), 0)
    feature, here = model.features[along], at[along]
    values = np.linspace(min(feature.low, *here), max(feature.high, *here), 160)
    values = np.arange(len(feature.levels), dtype=float) if feature.is_category else values
    grid = np.repeat(at[:, :1], len(values), axis=1)
    grid[along] = values
    x, y = feature.decode(values), model.evaluate(grid)
    traces = [] if feature.is_category else _bands(model, x, grid, y, level)
    traces += [
        line(labels(x), y, "model"),
        points(labels(feature.decode(here)), model.evaluate(at), "your value", size=11),
    ]
    return figure(traces, axis(feature.name), axis(model.target))


def residual_chart(diagnostics: Diagnostics, lines: np.ndarray, total: int) -> Figure:
    swaying, traces = diagnostics.influential & ~diagnostics.outlying, []
    marked = swaying | diagnostics.outlying
    for which, name, style in (
        (~marked, "", ()),
        (swaying, "influential", (ORANGE, "diamond")),
        (diagnostics.outlying, "outlier", (RED, "x")),
    ):
        where = {"customdata": lines[which], "hovertemplate": "line %{customdata}: %{y:.4g}<extra></extra>"}
        traces.append(points(diagnostics.fitted[which], diagnostics.residuals[which], name, *style, **where))
    traces.append(line(padded(diagnostics.fitted, 0.02), [0, 0], "", GREY, "dash", 1.5))
    remark = note(f"{len(marked):,} of {total:,} rows drawn, extremes included" if len(marked) < total else "")
    return figure(traces, axis("fitted value"), axis("residual"), 300, annotations=remark)


def quantile_chart(diagnostics: Diagnostics) -> Figure:
    ends = padded(diagnostics.normal_quantiles, 0.02)
    traces = [
        points(diagnostics.normal_quantiles, diagnostics.residual_quantiles),
        line(ends, ends, "normal errors", GREY, "dash", 1.5),
    ]
    return figure(traces, axis("normal quantile"), axis("residual, in standard deviations"), 300)


def correlation_chart(correlations: pd.DataFrame) -> Figure:
    names, places = [text(name) for name in correlations], list(range(len(correlations)))
    cells = {
        "type": "heatmap",
        "z": correlations.to_numpy(),
        "zmin": -1,
        "zmax": 1,
        "texttemplate": "%{z:.2f}",
        "colorscale": [[0, "#e8a15c"], [0.5, "#f3f4f6"], [1, "#6ba8ea"]],
        "textfont": {"color": "#1b2430"},
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 2,
        "ygap": 2,
    }
    ticks = {"tickvals": places, "ticktext": names, "showgrid": False}
    return figure([cells], axis("", **ticks), axis("", autorange="reversed", **ticks), 140 + 32 * len(names))
